"""`pip install`. The host resolves, downloads and unpacks; this reads what is asked for."""

import os
import re
import sys
from collections.abc import Iterator
from importlib import metadata
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from .. import layout, services
from .pip import location

_COMMENT = re.compile(r"(^|\s)#.*")
_INCLUDE = re.compile(r"(?:-r\s*|--requirement[\s=]+)(.+)")
_NOTHING_NEWER = "pip found no"
"""From the host's sentence for a version that does not exist."""
_ARCHIVES = (".whl", ".zip", ".tar.gz", ".tgz")


def install(texts: list[str], files: list[str], upgrades: bool, is_quiet: bool) -> None:
    """Install the requirements in the arguments and in the files."""
    if not texts and not files:
        raise SystemExit("ERROR: You must give at least one requirement to install")
    lines = [*texts, *(line for file in files for line in _lines_of(file, ()))]
    wanted = [need for need in map(_parse, lines) if not need.marker or need.marker.evaluate()]
    report: list[str] = []
    added: dict[str, str] = {}
    seen: dict[str, Requirement] = {}
    try:
        while wanted:
            seen.update({str(need): need for need in wanted})
            for release in _meet(wanted, upgrades, report):
                added[canonicalize_name(release.rpartition("-")[0])] = release
            # The host takes only names and versions, so an extra's packages are asked for next.
            wanted = [more for need in wanted for more in _of_extras(need) if str(more) not in seen]
            upgrades = False
    except services.ServiceError as error:
        raise SystemExit(f"ERROR: {error}") from None
    finally:
        report += [f"Successfully installed {' '.join(sorted(added.values()))}"] if added else []
        if report and not is_quiet:
            print(*report, sep="\n")
    # The host keeps what installed packages need, but does not remember what was asked for.
    for need in seen.values():
        found = _find(need.name) if canonicalize_name(need.name) in added else None
        if found and not need.specifier.contains(found.version, True):
            raise SystemExit(
                f"ERROR: {need} was asked for, but another requirement replaced it with "
                f"{found.version}. Name versions that agree."
            )


def dependencies(distribution: metadata.Distribution, extra: str = "") -> list[Requirement]:
    """What a package needs here, with one of its extras if that is given."""
    needs = map(Requirement, distribution.requires or ())
    return [need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})]


def _lines_of(path: str, including: tuple[str, ...]) -> Iterator[str]:
    if os.path.abspath(path) in including:
        raise SystemExit(f"ERROR: {path} includes itself")
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read()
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
    if need is None or need.url or need.name.endswith(_ARCHIVES):
        raise SystemExit(
            f"ERROR: Cannot install {text!r}. This sandbox's pip takes a name and a version, and "
            "no path, URL or option in their place. Put a folder of your own on PYTHONPATH."
        )
    return need


def _meet(wanted: list[Requirement], upgrades: bool, report: list[str]) -> list[str]:
    """Gives the releases that this added. What is there already needs no permission to install."""
    added: list[str] = []
    missing: list[dict[str, str]] = []
    for need in wanted:
        found = _find(need.name)
        if canonicalize_name(need.name) == "pip":
            report.append(f"Requirement already satisfied: {need} in /usr/bin")
        elif (
            not found or not need.specifier.contains(found.version, True) or _lacks_commands(found)
        ):
            missing.append({"name": need.name, "version": str(need.specifier)})
        elif upgrades and (newer := _upgrade(need, found)):
            added += newer
        else:
            place = f"{location(found)} ({found.version})"
            report.append(f"Requirement already satisfied: {need} in {place}")
    return added + _ask_host(missing) if missing else added


def _upgrade(need: Requirement, found: metadata.Distribution) -> list[str]:
    if location(found) != layout.PACKAGES:
        print(f"WARNING: {found.name} is built in, and cannot be upgraded.", file=sys.stderr)
        return []
    try:
        return _ask_host(
            [{"name": need.name, "version": str(need.specifier & f">{found.version}")}]
        )
    except services.ServiceError as error:
        if _NOTHING_NEWER not in str(error):
            print(f"WARNING: {found.name} stays at {found.version}. {error}", file=sys.stderr)
        return []


def _ask_host(packages: list[dict[str, str]]) -> list[str]:
    answer: Any = services.call("install", {"language": "python3", "packages": packages}).header
    for notice in answer["notices"]:
        print(f"WARNING: {notice}", file=sys.stderr)
    metadata.MetadataPathFinder.invalidate_caches()
    return [f"{release['name']}-{release['version']}" for release in answer["added"]]


def _find(name: str) -> metadata.Distribution | None:
    return next(iter(metadata.distributions(name=name)), None)


def _lacks_commands(found: metadata.Distribution) -> bool:
    """cellkeep 0.1.0 installed packages without them. Asking again adds them."""
    names = found.entry_points.select(group="console_scripts").names
    has_one = any(os.path.exists(f"{layout.COMMANDS}/{name}") for name in names)
    return bool(names) and not has_one and location(found) == layout.PACKAGES


def _of_extras(need: Requirement) -> Iterator[Requirement]:
    if not need.extras or not (found := _find(need.name)):
        return
    offered = set(map(canonicalize_name, found.metadata.get_all("Provides-Extra", [])))
    always = set(map(str, dependencies(found)))
    for extra in sorted(need.extras):
        more = [more for more in dependencies(found, extra) if str(more) not in always]
        if not more and canonicalize_name(extra) not in offered:
            print(f"WARNING: {found.name} does not provide the extra {extra!r}", file=sys.stderr)
        yield from map(_parse, map(str, more))
