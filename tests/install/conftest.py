"""Builds each package from a copy of the project, and deletes the copy before any test runs."""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from newcomer import Newcomer

ROOT = Path(__file__).parents[2]


@dataclass
class Built:
    from_path: Path
    from_git: Path
    wheel: Path
    archive: Path


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def copy_project(to):
    """Commit the working tree's files to a new repository, so that changes are tested too."""
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (to / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, to / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
        run(*git, *arguments, cwd=to)
    # With the dependencies as they are built here, only our own crate compiles.
    if (ROOT / "target/release").is_dir():
        ours = shutil.ignore_patterns("*cellkeep*", "integration-*", "incremental", "examples")
        shutil.copytree(ROOT / "target/release", to / "target/release", ignore=ours)


@pytest.fixture(scope="session")
def scratch():
    """A folder outside the project, which other users can enter."""
    with tempfile.TemporaryDirectory(prefix="cellkeep-install-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder).resolve()


@pytest.fixture(scope="session")
def built(scratch):
    checkout = scratch / "checkout"
    copy_project(checkout)
    variables = {"CELLKEEP_RUNTIMES": str(ROOT / "target/runtimes"), **os.environ}
    variables["CARGO_TARGET_DIR"] = str(checkout / "target")

    def package(kind):
        # The toolbox takes minutes to build, and `make test` has built it here.
        arguments = [kind, f"--toolbox-from={ROOT}"]
        path = run(sys.executable, checkout / "packaging/package.py", *arguments, env=variables)
        return Path(shutil.move(path.strip(), scratch))

    def install(name, *options):
        root = scratch / name
        run("cargo", "install", "--locked", "--root", root, *options, cwd=scratch, env=variables)
        return root / "bin/cellkeep"

    made = Built(
        from_path=install("from-path", "--path", checkout),
        archive=package("archive"),
        wheel=package("wheel"),
        # cargo compiles its own clone afresh, which optimisation would make four times as slow.
        from_git=install(
            "from-git",
            f"--git={checkout.as_uri()}",
            "cellkeep",
            "--config=profile.release.package.cellkeep.opt-level=0",
        ),
    )
    shutil.rmtree(checkout)
    # cargo keeps its clone, where a program that read its sources would still find them.
    cargo_home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    commit = run("cargo", "install", "--list", "--root", scratch / "from-git")
    commit = commit.partition("#")[2][:7]
    (clone,) = cargo_home.glob(f"git/checkouts/checkout-*/{commit}")
    shutil.rmtree(clone.parent)
    shutil.rmtree(cargo_home / "git/db" / clone.parent.name)
    return made


@pytest.fixture
def newcomer(scratch):
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        os.chmod(folder, 0o755)
        shutil.copytree(ROOT / "examples", Path(folder, "examples"))
        yield Newcomer(Path(folder))
