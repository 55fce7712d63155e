"""The `pip` command. It installs as `install_package` does, and tells what is installed."""

import argparse
import json
import sys
from importlib import metadata
from typing import NoReturn

from packaging.utils import canonicalize_name

from .. import layout

_HARMLESS = (
    "--break-system-packages",
    "--disable-pip-version-check",
    "--no-cache-dir",
    "--no-color",
    "--no-compile",
    "--no-input",
    "--no-warn-script-location",
    "--prefer-binary",
    "--user",
)
_HARMLESS_WITH_VALUE = ("--only-binary", "--progress-bar", "--root-user-action", "--timeout")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(
            2,
            f"ERROR: {message}\nThis sandbox's pip has only `install` (with -r, -e, -U and "
            "-q), `list`, `freeze` and `show`.\n",
        )


def main(words: list[str]) -> None:
    """Do what the arguments ask."""
    sys.path[:] = [layout.BUNDLED.rstrip("/"), layout.PACKAGES]
    parser = _parser()
    options = parser.parse_args(words)
    match options.command:
        case _ if options.version:
            python = "{}.{}".format(*sys.version_info)
            print(f"pip for cellkeep from {layout.PACKAGES} (python {python})")
        case "install":
            # It needs a parser of requirements, which every image would otherwise carry.
            from .pip_install import install

            texts = [*options.packages, *(f"-e {path}" for path in options.editable)]
            install(texts, options.requirement, options.upgrade, "quiet" in options)
        case "list":
            _list(options.format)
        case "freeze":
            _list("freeze")
        case "show":
            _show(options.packages)
        case _:
            parser.print_help()


def _parser() -> argparse.ArgumentParser:
    common = _Parser(add_help=False, argument_default=argparse.SUPPRESS)
    common.add_argument("-q", "--quiet", action="store_true", help="print only errors")
    common.add_argument("-v", "--verbose", *_HARMLESS, action="count", help=argparse.SUPPRESS)
    common.add_argument(*_HARMLESS_WITH_VALUE, help=argparse.SUPPRESS)
    parser = _Parser("pip", parents=[common])
    parser.add_argument("-V", "--version", action="store_true")
    commands = parser.add_subparsers(dest="command")
    install = commands.add_parser("install", parents=[common], help="add pure Python packages")
    install.add_argument("packages", nargs="*")
    install.add_argument("-r", "--requirement", action="append", default=[], metavar="FILE")
    install.add_argument("-e", "--editable", action="append", default=[], metavar="FOLDER")
    install.add_argument("-U", "--upgrade", action="store_true")
    listing = commands.add_parser("list", parents=[common], help="list the packages")
    listing.add_argument("--format", choices=("columns", "freeze", "json"), default="columns")
    commands.add_parser("freeze", parents=[common], help="list them as requirements")
    show = commands.add_parser("show", parents=[common], help="describe packages")
    show.add_argument("packages", nargs="+")
    return parser


def distributions() -> dict[str, metadata.Distribution]:
    """What is built in or installed, by normal name and in its order."""
    found: dict[str, metadata.Distribution] = {}
    for distribution in metadata.distributions():
        found.setdefault(canonicalize_name(distribution.name), distribution)
    return dict(sorted(found.items()))


def location(distribution: metadata.Distribution) -> str:
    """The folder or the archive that holds a package."""
    return str(distribution.locate_file("")).rstrip("/")


def _list(form: str) -> None:
    rows = [(found.name, found.version) for found in distributions().values()]
    if form == "json":
        print(json.dumps([{"name": name, "version": version} for name, version in rows]))
    elif form == "freeze":
        print(*map("==".join, rows), sep="\n")
    else:
        heading = ("Package", "Version")
        left, right = (max(map(len, column)) for column in zip(heading, *rows, strict=True))
        for name, version in (heading, ("-" * left, "-" * right), *rows):
            print(name.ljust(left), version)


def _show(names: list[str]) -> None:
    from .pip_install import dependencies

    known = distributions()
    if absent := [name for name in names if canonicalize_name(name) not in known]:
        print("WARNING: Package(s) not found:", ", ".join(sorted(absent)), file=sys.stderr)
    shown = [canonicalize_name(name) for name in names if name not in absent]
    if not shown:
        raise SystemExit(1)
    needs = {name: {need.name for need in dependencies(found)} for name, found in known.items()}
    for index, name in enumerate(shown):
        users = [known[user].name for user in known if name in map(canonicalize_name, needs[user])]
        facts = known[name].metadata
        print("---\n" if index else "", end="")
        for field in ("Name", "Version", "Summary", "Home-page", "Author", "Author-email"):
            print(f"{field}: {facts.get(field, '')}")
        licence = "License-Expression" if "License-Expression" in facts else "License"
        print(f"{licence}: {facts.get(licence, '')}")
        print("Location:", location(known[name]))
        print("Requires:", ", ".join(sorted(needs[name], key=str.lower)))
        print("Required-by:", ", ".join(users))
