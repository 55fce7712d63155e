"""`pip install`. The host resolves, downloads and unpacks; this reads what is asked for."""

import codecs
import os
import re
import sys
from collections.abc import Iterator
from importlib import metadata
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from .. import layout, services
from . import pip_projects
from .pip import location

_COMMENT = re.compile(r"(^|\s)#.*")
_INCLUDE = re.compile(r"(?:-r\s*|--requirement[\s=]+)(.+)")


def install(texts: list[str], files: list[str], upgrades: bool, is_quiet: bool) -> None:
    """Install the requirements in the arguments and in the files."""
    if not texts and not files:
        raise SystemExit("ERROR: You must give at least one requirement to install")
    lines = [*texts, *(line for file in files for line in _lines_of(file, ()))]
    projects = [project for project in map(pip_projects.parse, lines) if project]
    needs = [_parse(line) for line in lines if not pip_projects.parse(line)]
    wanted = [need for need in needs if not need.marker or need.marker.evaluate()]
    report = [f"Requirement already satisfied: {it} in /usr/bin" for it in wanted if _is_pip(it)]
    wanted = [need for need in wanted if not _is_pip(need)]
    added: dict[str, str] = {}
    for project in projects:
        added |= _install_project(project)
    added |= _meet(wanted, upgrades)
    for need in wanted:
        if canonicalize_name(need.name) not in added and (found := _find(need.name)):
            place = f"{location(found)} ({found.version})"
            report.append(f"Requirement already satisfied: {need} in {place}")
    if added:
        releases = sorted(f"{name}-{version}" for name, version in added.items())
        report.append(f"Successfully installed {' '.join(releases)}")
    if report and not is_quiet:
        print(*report, sep="\n")


def dependencies(distribution: metadata.Distribution, extra: str = "") -> list[Requirement]:
    """What a package needs here, with one of its extras if that is given."""
    needs = map(Requirement, distribution.requires or ())
    return [need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})]


def _lines_of(path: str, including: tuple[str, ...]) -> Iterator[str]:
    if os.path.abspath(path) in including:
        raise SystemExit(f"ERROR: {path} includes itself")
    try:
        with open(path, "rb") as file:
            data = file.read()
        # `pip freeze > requirements.txt` in Windows PowerShell writes UTF-16.
        is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig").replace("\r\n", "\n")
    except (OSError, UnicodeError) as error:
        raise SystemExit(f"ERROR: Could not open requirements file: {error}") from None
    for raw in text.replace("\\\n", "").splitlines():
        line = _COMMENT.sub("", raw).strip()
        if include := _INCLUDE.fullmatch(line):
            inner = os.path.join(os.path.dirname(path), include[1])
            yield from _lines_of(inner, (*including, os.path.abspath(path)))
        elif line:
            yield line


def _parse(text: str) -> Requirement:
    try:
        need = Requirement(text)
    except InvalidRequirement:
        need = None
    if need is None or need.url:
        raise SystemExit(
            f"ERROR: Cannot install {text!r}. This sandbox's pip takes a name and a version, or "
            "the path of a project, a wheel or a source archive. It takes no URL or option there."
        )
    return need


def _is_pip(need: Requirement) -> bool:
    return canonicalize_name(need.name) == "pip"


def _install_project(project: pip_projects.Project) -> dict[str, str]:
    try:
        return _call_host(*pip_projects.request(project))
    except services.ServiceError as error:
        raise SystemExit(f"ERROR: {error}\n{pip_projects.WITHOUT_INSTALL}") from None


def _meet(wanted: list[Requirement], upgrades: bool) -> dict[str, str]:
    """Gives the versions that this added. What is there already needs no permission to install."""
    is_met = all(_is_met(need, set()) for need in wanted)
    present = [found for need in wanted if (found := _find(need.name))] if upgrades else []
    built_in = [found for found in present if location(found) != layout.PACKAGES]
    for found in built_in:
        print(f"WARNING: {found.name} is built in, and cannot be upgraded.", file=sys.stderr)
    if is_met and len(built_in) == len(present):
        return {}
    try:
        return _ask_host(wanted, upgrades)
    except services.ServiceError as error:
        if not is_met:
            raise SystemExit(f"ERROR: {error}") from None
        print(f"WARNING: Nothing was upgraded. {error}", file=sys.stderr)
        return {}


def _is_met(need: Requirement, checked: set[str]) -> bool:
    """Whether the package is there, with what its extras need. `checked` ends a cycle of extras."""
    found = _find(need.name)
    if not found or not need.specifier.contains(found.version, True) or _lacks_commands(found):
        return False
    if not need.extras or str(need) in checked:
        return True
    checked.add(str(need))
    offered = set(map(canonicalize_name, found.metadata.get_all("Provides-Extra", [])))
    for extra in sorted(need.extras):
        if not all(_is_met(more, checked) for more in dependencies(found, extra)):
            return False
        if canonicalize_name(extra) not in offered:
            print(f"WARNING: {found.name} does not provide the extra {extra!r}", file=sys.stderr)
    return True


def _ask_host(wanted: list[Requirement], upgrades: bool) -> dict[str, str]:
    """The host is told of all the requirements, so that it meets none by breaking another."""
    packages = [
        {
            "name": need.name,
            "version": str(need.specifier),
            "extras": sorted(need.extras),
            "upgrade": upgrades,
        }
        for need in wanted
    ]
    return _call_host({"packages": packages})


def _call_host(header: dict[str, object], body: bytes = b"") -> dict[str, str]:
    answer: Any = services.call("install", {"language": "python3", **header}, body).header
    for notice in answer["notices"]:
        print(f"WARNING: {notice}", file=sys.stderr)
    metadata.MetadataPathFinder.invalidate_caches()
    return {release["name"]: release["version"] for release in answer["added"]}


def _find(name: str) -> metadata.Distribution | None:
    return next(iter(metadata.distributions(name=name)), None)


def _lacks_commands(found: metadata.Distribution) -> bool:
    """cellkeep 0.1.0 installed packages without them. Asking again adds them."""
    names = found.entry_points.select(group="console_scripts").names
    has_one = any(os.path.exists(f"{layout.COMMANDS}/{name}") for name in names)
    return bool(names) and not has_one and location(found) == layout.PACKAGES
