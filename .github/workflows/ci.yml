name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"
  PYTHONUTF8: "1"

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      # Drivers are embedded and expected outputs compared byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          # `make test-upgrade` builds the released commits.
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v5
        with:
          node-version: "20"
      - run: >-
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          -c clippy -c rustfmt -t wasm32-wasip1
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            target/release
            target/toolbox
          key: ${{ matrix.os }}-${{ env.RUSTUP_TOOLCHAIN }}-${{ hashFiles('Cargo.lock', 'runtimes/toolbox/Cargo.lock') }}

      - name: Lint, test, and test upgrading and every way of installing
        if: runner.os == 'Linux'
        run: |
          # Ubuntu otherwise keeps a plain user from making the offline test's network namespace.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          make lint test test-disks test-upgrade test-install
      - name: Lint and test
        if: runner.os != 'Linux'
        run: |
          cargo clippy --release --locked --all-targets -- -D warnings
          .ci/toolbox build --release --locked
          cargo test --release --locked

      - name: Build the wheel and the archive
        run: |
          python -m pip install -r packaging/requirements.txt uv
          python packaging/package.py wheel
          python packaging/package.py archive
      - name: Run the demo from the wheel
        env:
          CELLKEEP_RUNTIMES: ${{ runner.temp }}/from-wheel
        run: python examples/demo.py uvx --from target/dist/*.whl cellkeep
      - name: Run the demo from the archive
        env:
          CELLKEEP_RUNTIMES: ${{ runner.temp }}/from-archive
        run: |
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile -e target/dist/*.zip target/unpacked
          else
            mkdir target/unpacked
            tar -xf target/dist/*.tar.gz -C target/unpacked
          fi
          python examples/demo.py "$PWD"/target/unpacked/*/cellkeep*
      - name: Run a pipeline from the archive
        env:
          CELLKEEP_RUNTIMES: ${{ runner.temp }}/from-archive
        run: |
          echo 'seq 3 | gzip | zcat | python3 -c "print(input())" | grep 1' > target/pipeline.sh
          target/unpacked/*/cellkeep* run target/pipeline.sh
      - uses: actions/upload-artifact@v4
        with:
          name: cellkeep-${{ runner.os }}-${{ runner.arch }}
          path: target/dist/*
          if-no-files-found: error
          compression-level: 0
