"""Builds the wheel or the offline archive for this machine, in target/dist, and prints its path."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

import licences

ROOT = Path(__file__).resolve().parents[1]
# maturin installs what it finds under `data` here into the root of the wheel's environment.
WHEEL_DATA = ROOT / "cellkeep.data"

METADATA = ["metadata", "--locked", "--format-version=1"]


@dataclass
class Toolbox:
    """The shell and its commands, which are the same on every platform."""

    modules: list[Path]
    licences: str


def output(*command: str | Path) -> str:
    """Run a command in the project's folder, and give its standard output."""
    done = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8")
    return done.stdout


def build() -> Path:
    """Build the program, and give its path."""
    flags = ["--release", "--locked", "--message-format=json-render-diagnostics"]
    messages = map(json.loads, output("cargo", "build", *flags).splitlines())
    (program,) = (message["executable"] for message in messages if message.get("executable"))
    return Path(program)


def build_toolbox(clone: Path) -> Toolbox:
    """Build the toolbox in `clone`."""
    # Left to search, Windows would find WSL's bash before Git's.
    cargo = [shutil.which("bash") or "bash", (clone / ".ci" / "toolbox").as_posix()]
    output(*cargo, "build", "--release", "--locked")
    metadata = json.loads(output(*cargo, *METADATA, "--filter-platform=wasm32-wasip1"))
    built = clone / "target" / "share" / "cellkeep" / "toolbox"
    lists = sorted(clone.glob("runtimes/toolbox/*/commands.txt"))
    return Toolbox(
        modules=[built / f"{commands.parent.name}.wasm" for commands in lists],
        licences=licences.of_crates(metadata, licences.TOOLBOX_PREFACE),
    )


def host_triple() -> str:
    """Name the platform that cargo builds for."""
    return output("rustc", "--print", "host-tuple").strip()


def gather(folder: Path, program: Path, toolbox: Toolbox, languages: list[str]) -> None:
    """Fill `folder` with the languages' verified packages, the toolbox and every licence."""
    output(program, "setup", *languages, "--download", folder / "packages")
    for package in sorted((folder / "packages").iterdir()):
        licences.unpack(package, folder / "licences")
    metadata = json.loads(output("cargo", *METADATA, f"--filter-platform={host_triple()}"))
    crates = licences.of_crates(metadata, licences.PROGRAM_PREFACE)
    (folder / "licences" / "rust-crates.txt").write_text(crates, encoding="utf-8")
    (folder / "licences" / "toolbox-crates.txt").write_text(toolbox.licences, encoding="utf-8")
    (folder / "toolbox").mkdir()
    for module in toolbox.modules:
        shutil.copy(module, folder / "toolbox")


def wheel(program: Path, toolbox: Toolbox, scratch: Path) -> Path:
    """Build the wheel. Python's packages would add over 100 MB to it, and pip can fetch them."""
    shutil.rmtree(WHEEL_DATA, ignore_errors=True)
    try:
        gather(WHEEL_DATA / "data" / "share" / "cellkeep", program, toolbox, ["javascript"])
        output(sys.executable, "-m", "maturin", "build", "--release", "--out", scratch)
    finally:
        shutil.rmtree(WHEEL_DATA, ignore_errors=True)
    (built,) = scratch.glob("*.whl")
    return built


def archive(program: Path, toolbox: Toolbox, scratch: Path) -> Path:
    """Build the archive, which holds all that every language needs."""
    version = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["package"]["version"]
    folder = scratch / f"cellkeep-{version}-{host_triple()}"
    runtimes = sorted(pins.parent.name for pins in ROOT.glob("runtimes/*/pins.toml"))
    gather(folder, program, toolbox, runtimes)
    for file in [program, ROOT / "README.md", *ROOT.glob("LICENSE-*")]:
        shutil.copy(file, folder)
    shutil.copytree(ROOT / "docs", folder / "docs")
    return write_zip(folder) if os.name == "nt" else write_tar(folder)


def write_zip(folder: Path) -> Path:
    """Pack `folder` into a zip file beside it."""
    path = folder.with_name(f"{folder.name}.zip")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
        for file in sorted(folder.rglob("*")):
            packed.write(file, file.relative_to(folder.parent))
    return path


def write_tar(folder: Path) -> Path:
    """Pack `folder` beside it, readable by every user whatever the builder's name and umask."""

    def plain(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        member.mode = 0o755 if member.mode & 0o100 else 0o644
        return member

    path = folder.with_name(f"{folder.name}.tar.gz")
    with tarfile.open(path, "w:gz", compresslevel=6) as packed:
        packed.add(folder, folder.name, filter=plain)
    return path


def main() -> None:
    """Build what the command line names."""
    kinds = {"wheel": wheel, "archive": archive}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=kinds)
    parser.add_argument(
        "--toolbox-from",
        type=Path,
        default=ROOT,
        metavar="CLONE",
        help="build the toolbox in this clone, where it may be built already",
    )
    arguments = parser.parse_args()
    toolbox = build_toolbox(arguments.toolbox_from.resolve())
    dist = ROOT / "target" / "dist"
    dist.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=dist.parent) as scratch:
        built = kinds[arguments.kind](build(), toolbox, Path(scratch))
        print(built.replace(dist / built.name))


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, licences.Unlicensed) as error:
        sys.exit(str(error))
