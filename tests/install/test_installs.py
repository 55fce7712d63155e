"""Each way of installing runs the demo from an empty home folder. These tests need Linux."""

import os
import re
import subprocess
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest
from newcomer import tool

NOBODY = 65534
ROOT = Path(__file__).parents[2]
# The terms of what crates embed: fonts, character maps, locale data and a JPEG transform.
EMBEDDED = ["PDFium Authors", "Adobe", "CLDR", "based in part on the work of the Independent JPEG"]


def test_the_archive_with_no_network_no_root_and_then_read_only_runtimes(built, newcomer):
    offline = without_network_or_root(newcomer)
    newcomer.run(tool("tar"), "-xf", built.archive, f"-I{tool('gzip')}", "-C", newcomer.folder)
    (program,) = newcomer.folder.glob("cellkeep-*/cellkeep")
    link = newcomer.bin / "cellkeep"
    link.symlink_to(program)
    # The state folder is then the default one, in a home that this user owns.
    cellkeep = [*offline, tool("env"), "-u", "CELLKEEP_STATE", link]
    newcomer.runs_the_demo(*cellkeep)
    newcomer.runs_a_pipeline(*cellkeep)

    newcomer.run(
        tool("rm"), "-r", newcomer.runtimes.with_name("state"), program.parent / "packages"
    )
    newcomer.run(tool("chmod"), "-R", "a-w", newcomer.runtimes)
    assert newcomer.run(*offline, tool("touch"), newcomer.runtimes / "x", check=False).returncode
    newcomer.runs_the_demo(*cellkeep)
    newcomer.runs_a_pipeline(*cellkeep)
    said = newcomer.run(*cellkeep, "setup").stderr
    assert {"python", "javascript", "bash"} <= set(re.findall(r"(\w+): .*already set up", said))


def without_network_or_root(newcomer):
    """The start of a command that runs in an empty network namespace, as a plain user."""
    if os.geteuid() == 0:
        os.chown(newcomer.home, NOBODY, NOBODY)
        user = [f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        start = [tool("unshare"), "--net", tool("setpriv"), *user]
    else:
        start = [tool("unshare"), "--net", "--map-current-user"]
    devices = newcomer.run(*start, tool("cat"), "/proc/self/net/dev", check=False)
    if devices.returncode != 0:
        pytest.skip(f"this machine allows no network namespace: {devices.stderr}")
    routes = newcomer.run(*start, tool("cat"), "/proc/self/net/route").stdout
    assert len(routes.splitlines()) <= 1 and newcomer.run(*start, tool("id"), "-u").stdout != "0\n"
    return start


def test_pipx_with_nothing_on_the_path_and_no_setup(built, newcomer):
    newcomer.run(tool("pipx"), "install", "--backend=pip", built.wheel)
    newcomer.runs_the_demo(newcomer.home / ".local/bin/cellkeep")
    newcomer.runs_a_pipeline(newcomer.home / ".local/bin/cellkeep")


def test_uvx_with_nothing_on_the_path_and_no_setup(built, newcomer):
    newcomer.runs_the_demo(tool("uvx"), "--from", built.wheel, "cellkeep")


def test_cargo_install_from_a_path(built, newcomer):
    newcomer.give("pip", "node", "npm")
    newcomer.run(built.from_path, "setup")
    newcomer.runs_the_demo(built.from_path)


def test_cargo_install_from_git_with_uv_but_no_pip_and_at_first_no_npm(built, newcomer):
    newcomer.give("uv")
    # Settings for the user's own projects, each of which would break uv's pip.
    (newcomer.home / "constraints.txt").write_text("pip<9")
    newcomer.variables |= {
        "UV_CONSTRAINT": str(newcomer.home / "constraints.txt"),
        "UV_ENV_FILE": ".env",
        "UV_RESOLUTION": "lowest",
        "UV_WORKING_DIR": str(newcomer.home),
    }
    setup = newcomer.run(built.from_git, "setup", check=False)
    assert setup.returncode == 1 and "python: ready" in setup.stderr
    assert re.search("javascript could not be set up.*npm was not found.*Node.js", setup.stderr)
    assert newcomer.reply(built.from_git, "python3", "6 * 7")["result"] == "42"
    assert "npm was not found" in newcomer.reply(built.from_git, "node", "6 * 7")["error"]
    newcomer.give("node", "npm")
    newcomer.runs_the_demo(built.from_git)


def linked_crates(cargo):
    """The name and version of each crate in a workspace's programs, except its own."""
    tree = [cargo, "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none"]

    def listed(*options):
        lines = subprocess.check_output([*tree, *options], cwd=ROOT, text=True).splitlines()
        return {" ".join(line.split()[:2]).replace(" v", " ") for line in lines}

    return listed() - listed("--depth=0")


def pinned(runtimes):
    """The files that are pinned for the runtimes that match a pattern."""
    lists = (
        tomllib.loads(path.read_text()) for path in ROOT.glob(f"runtimes/{runtimes}/pins.toml")
    )
    return {pin["file"] for pins in lists for pin in pins["package"]}


def pinned_fonts():
    fonts = tomllib.loads((ROOT / "runtimes/fonts.toml").read_text())["font"]
    return {font["package"]["file"] for font in fonts}


def test_the_packages_carry_a_licence_for_all_that_is_in_them(built):
    crates = {
        "rust-crates.txt": linked_crates("cargo"),
        "toolbox-crates.txt": linked_crates(ROOT / ".ci/toolbox"),
    }
    everything = pinned("*") | pinned_fonts()
    with tarfile.open(built.archive) as archive, zipfile.ZipFile(built.wheel) as wheel:
        kinds = [
            (archive.getnames(), lambda name: archive.extractfile(name).read(), everything),
            (wheel.namelist(), wheel.read, pinned("javascript")),
        ]
        for names, read, expected in kinds:
            packages = [Path(name) for name in names if "/packages/" in name]
            assert packages and {package.name for package in packages} == expected
            for package in packages:
                assert any(f"/licences/{package.stem}/" in name for name in names), package
            assert {"LICENSE-MIT", "LICENSE-APACHE"} <= {Path(name).name for name in names}
            for file, linked in crates.items():
                (notices,) = (read(name).decode() for name in names if name.endswith(file))
                assert linked and [crate for crate in linked if f"\n{crate} (" not in notices] == []
                if file == "toolbox-crates.txt":
                    assert [words for words in EMBEDDED if words not in notices] == []
