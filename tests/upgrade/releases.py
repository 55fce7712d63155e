"""Builds released commits from git history, and keeps them under `target/upgrade`."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = ROOT / "target/upgrade"
RUNTIMES = ["python", "javascript", "ruby"]


@dataclass(frozen=True)
class Installation:
    """A binary and its runtime folder."""

    binary: Path
    runtimes: Path

    def set_up(self, state: Path, *arguments: str) -> None:
        """Run `cellkeep setup`, which may use the network."""
        folders = {"CELLKEEP_STATE": str(state), "CELLKEEP_RUNTIMES": str(self.runtimes)}
        subprocess.run([self.binary, "setup", *arguments], env=os.environ | folders, check=True)


def commits() -> list[str]:
    """The released commits."""
    lines = Path(__file__).with_name("releases.txt").read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def git(commit: str, *arguments: str) -> bytes:
    """The output of a git command that needs `commit`."""
    check = ["git", "cat-file", "-e", f"{commit}^{{commit}}"]
    if subprocess.run(check, cwd=ROOT, capture_output=True, check=False).returncode != 0:
        raise LookupError(
            f"The released commit {commit} is not in this repository. These tests need the whole"
            " history: in a shallow clone, run `git fetch --unshallow`."
        )
    return subprocess.check_output(["git", *arguments], cwd=ROOT)


def install(commit: str, today: Installation) -> Installation:
    """Build and set up a release, unless an earlier run has."""
    release = Installation(CACHE / commit / "cellkeep", CACHE / commit / "runtimes")
    if not release.binary.exists():
        build(commit, release.binary)
    # Setup checks each package against its own pin, and fetches any that is missing.
    link_missing(today.runtimes / "packages", release.runtimes / "packages")
    release.set_up(CACHE / commit / "state", *RUNTIMES)
    return release


def build(commit: str, binary: Path) -> None:
    """Compile `commit` in a target folder of its own, which is then deleted."""
    sources = git(commit, "archive", commit)
    checkout = binary.with_name("checkout")
    shutil.rmtree(checkout, ignore_errors=True)
    checkout.mkdir(parents=True)
    subprocess.run(["tar", "-x"], input=sources, cwd=checkout, check=True)
    # With a copy of today's dependencies, only those that differ are compiled. Links would not do,
    # since cargo rewrites its fingerprints in place.
    if (ROOT / "target/release").is_dir():
        ours = shutil.ignore_patterns("*cellkeep*", "integration-*", "incremental", "examples")
        shutil.copytree(ROOT / "target/release", checkout / "target/release", ignore=ours)
    # The guests are compiled by wasmtime, so the speed of our own crate hardly matters here.
    quickly = "--config=profile.release.package.cellkeep.opt-level=1"
    command = ["cargo", "build", "--release", "--locked", "--target-dir=target", quickly]
    subprocess.run(command, cwd=checkout, check=True)
    (checkout / "target/release/cellkeep").rename(binary)
    shutil.rmtree(checkout)


def link_missing(source: Path, folder: Path) -> None:
    """Give `folder` the files of `source` that it lacks."""
    folder.mkdir(parents=True, exist_ok=True)
    for file in source.iterdir():
        if not (folder / file.name).exists():
            try:
                os.link(file, folder / file.name)
            except OSError:
                shutil.copy2(file, folder)
