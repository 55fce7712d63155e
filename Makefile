# Needs Rust 1.95, Python 3.11 or later with pip and venv, and Node 20 or later with npm.

CELLKEEP := target/release/cellkeep
TOOLS := target/tools
MATURIN := target/maturin
NPM_CI := npm ci --silent --no-audit --no-fund --ignore-scripts

.PHONY: build toolbox demo report lending test lint docs bench soak wheel dist test-install test-upgrade test-disks test-hosts test-integers test-packages

# Tests use the release profile too, so that wasmtime is compiled only once.
build:
	cargo build --release --locked

# The shell and its commands. This gets Rust's WASI target by itself.
toolbox:
	.ci/toolbox build --release --locked

demo: build
	$(CELLKEEP) setup python javascript
	python3 examples/demo.py $(CELLKEEP)

# From a messy workbook and a PDF to a Word report, a deck, a PDF and a notebook, in target/report.
report: build toolbox
	$(CELLKEEP) setup python bash
	python3 examples/report.py target/report $(CELLKEEP)

# Joins an MCP server's rows with a web API's across a restart. Both are on this machine.
lending: build
	$(CELLKEEP) setup python
	python3 examples/join_rows.py $(CELLKEEP)

test: build toolbox $(TOOLS)/installed tests/interop/node_modules/.package-lock.json
	cargo test --release --locked
	$(TOOLS)/bin/python -m pytest -q tests/interop
	$(TOOLS)/bin/python -m pytest -q tests/lending

# Runs the demo from each way of installing, on Linux.
test-install: build toolbox $(TOOLS)/installed
	$(TOOLS)/bin/python -m pytest -q tests/install

# Holds today's binary to each release in tests/upgrade/releases.txt. It needs the whole git history.
test-upgrade: build toolbox $(TOOLS)/installed
	$(TOOLS)/bin/python -m pytest -q tests/upgrade

# Cuts the power under, and fills, ext4 file systems in loop devices. On Linux, as root or with sudo.
test-disks: build toolbox
	cargo test --release --locked --test integration -- --ignored durability::disks::

# Drives real hosts and frameworks with a scripted model, on Linux. `make test-hosts HOSTS="-k codex"` runs one.
test-hosts: build toolbox
	tests/hosts/run $(HOSTS)

# Slow, on x86-64 Linux. Needs micromamba, or NATIVE_PYTHON. `SWEEP="--group stats"` runs one part.
test-integers: build
	$(CELLKEEP) setup python
	PYTHONPATH=tests/python python3 -B -m sweep $(CELLKEEP) --folder target/sweep $(SWEEP)

# Slow, on Linux, with Node 20. Needs micromamba, or NATIVE_PYTHON. `PACKAGES="--only zod"` runs one.
test-packages: build toolbox
	$(CELLKEEP) setup
	PYTHONPATH=examples:tests/python python3 -B tests/packages/compare.py $(CELLKEEP) target/packages $(PACKAGES)

wheel: $(MATURIN)/installed
	$(MATURIN)/bin/python packaging/package.py wheel

dist:
	python3 packaging/package.py archive

# `cargo clippy` passes over the toolbox's ports, so our files in those are checked through the wrapper.
lint: $(TOOLS)/installed node_modules/.package-lock.json
	cargo fmt --check
	cargo clippy --locked --release --all-targets -- -D warnings
	cargo clippy --locked --manifest-path runtimes/toolbox/builder/Cargo.toml --target-dir target/toolbox/builder -- -D warnings
	for file in $$(git ls-files 'runtimes/toolbox/*.rs'); do rustfmt --edition 2024 <"$$file" | diff -u "$$file" - || exit; done
	RUSTC_WRAPPER=clippy-driver .ci/toolbox check --release --locked
	.ci/toolbox clippy --release --locked --no-deps -- -D warnings
	$(TOOLS)/bin/shellcheck --external-sources --shell bash $$(git ls-files .ci tests/hosts/run tests/shell/setup.sh | grep -v '\.toml$$')
	$(TOOLS)/bin/ruff check
	$(TOOLS)/bin/ruff format --check
	$(TOOLS)/bin/mypy
	npm run --silent lint
	npm run --silent typecheck

# On Linux, with gawk, Python 3.12 or later for the peers, and micromamba or NATIVE_PYTHON.
# `make bench BENCH="--only latency"` runs one part of the comparison with the peers.
bench: build toolbox
	$(CELLKEEP) setup
	PYTHONPATH=examples:benches:tests/python python3 -B -m peers $(CELLKEEP) target/peers $(BENCH)
	PYTHONPATH=examples python3 benches/checkpoints.py $(CELLKEEP)
	PYTHONPATH=examples python3 benches/large_states.py $(CELLKEEP) target
	PYTHONPATH=examples python3 benches/history.py $(CELLKEEP)
	PYTHONPATH=examples python3 benches/lent_calls.py $(CELLKEEP)
	PYTHONPATH=examples python3 benches/shell.py $(CELLKEEP)

# Load tests, on Linux. `make soak SOAK="mixed --scale 0.1"` runs a tenth of one scenario.
# The property tests share the runtimes, which are then set up only once.
soak: export CELLKEEP_RUNTIMES ?= $(CURDIR)/target/runtimes
soak: build toolbox
	$(CELLKEEP) setup
	cargo test --release --locked --no-run
	PYTHONPATH=examples:benches python3 -m soak $(CELLKEEP) --folder target $(SOAK)

# Writes the pages that are generated from the tool and limit definitions.
docs:
	UPDATE_DOCS=1 cargo test --release --locked --lib reference

$(TOOLS)/installed: requirements-dev.txt
$(MATURIN)/installed $(TOOLS)/installed: packaging/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check $(addprefix -r ,$^)
	touch $@

node_modules/.package-lock.json: package-lock.json
	$(NPM_CI)

tests/interop/node_modules/.package-lock.json: tests/interop/package-lock.json
	cd tests/interop && $(NPM_CI)
