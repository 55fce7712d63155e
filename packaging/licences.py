"""The licence texts of what a wheel or an archive carries."""

import re
import tarfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
# Anywhere in a name, as in CGATS_LICENSE.txt and THIRD-PARTY-NOTICES.md. Or a licence's own name at
# the top of a package, as in MPL-2.0.txt.
LICENCE_NAME = re.compile(r"licen[cs]e|copying|copyright|notice|^(mpl|l?gpl)-\d", re.IGNORECASE)
# Files that hold a licence, though their names do not say so. This one has Adobe's.
OTHER_LICENCES = {"pdfminer/cmap/README.txt"}
SOURCE_SUFFIXES = {".rs", ".py", ".js", ".json", ".toml", ".yml"}
RULE = "=" * 100
PROGRAM_PREFACE = """\
The program contains Rust's standard library (MIT OR Apache-2.0) and the crates below, unchanged.
Each crate's source is published on crates.io, under the name and version given here. One that
offers the GPL or the LGPL as a choice is used under its other licence.
"""
TOOLBOX_PREFACE = """\
The modules in toolbox/ contain Rust's standard library (MIT OR Apache-2.0), wasi-libc (MIT OR
Apache-2.0, with parts of musl under MIT and of cloudlibc under BSD-2-Clause) and the crates below.
Each crate's source is published on crates.io, under the name and version given here. Those marked
as changed were adapted by the files in runtimes/toolbox/ports of cellkeep's source. One that offers
the GPL as a choice is used under its other licence.

This software is based in part on the work of the Independent JPEG Group.
"""

Crate = dict[str, Any]


class Unlicensed(Exception):
    """Something would be shipped without its licence."""


def is_licence(path: PurePosixPath | Path) -> bool:
    """Tell whether a file, by its path within its package, is a licence or a notice."""
    named = LICENCE_NAME.search(path.as_posix()) is not None or path.as_posix() in OTHER_LICENCES
    return named and path.suffix not in SOURCE_SUFFIXES


def members(package: Path) -> Iterator[tuple[PurePosixPath, bytes]]:
    """Give the licence files of a wheel or an npm tarball, by their paths below its top folder."""
    if package.suffix == ".whl":
        with zipfile.ZipFile(package) as wheel:
            for name in wheel.namelist():
                if not name.endswith("/") and is_licence(path := PurePosixPath(name)):
                    yield path, wheel.read(name)
        return
    with tarfile.open(package) as tarball:
        for member in tarball:
            if is_licence(path := PurePosixPath(member.name)) and (
                file := tarball.extractfile(member)
            ):
                yield path, file.read()


def unpack(package: Path, folder: Path) -> None:
    """Copy a pinned package's licences to a folder of its name, to be read without unpacking it."""
    found = list(members(package))
    if not found:
        raise Unlicensed(f"{package.name} holds no licence file")
    for path, text in found:
        target = folder.joinpath(package.stem, *path.parts[1:])
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(text)


def linked_crates(metadata: dict[str, Any]) -> list[Crate]:
    """Give the crates in a workspace's programs: none of its own, or that only builds or tests."""
    crates = {crate["id"]: crate for crate in metadata["packages"]}
    needs = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    ours = set(metadata["workspace_members"])
    linked, waiting = set(ours), list(ours)
    while waiting:
        for need in needs[waiting.pop()]:
            is_normal = any(kind["kind"] is None for kind in need["dep_kinds"])
            is_macro = any("proc-macro" in t["kind"] for t in crates[need["pkg"]]["targets"])
            if is_normal and not is_macro and need["pkg"] not in linked:
                linked.add(need["pkg"])
                waiting.append(need["pkg"])
    return sorted((crates[key] for key in linked - ours), key=lambda c: (c["name"], c["version"]))


def own_texts(crate: Crate) -> list[str]:
    """Give the licence files that a crate was published with, those of C code in it included."""
    folder = Path(crate["manifest_path"]).parent
    files = (file for file in sorted(folder.rglob("*")) if is_licence(file.relative_to(folder)))
    return [file.read_text("utf-8", "replace").strip() for file in files if file.is_file()]


def stand_in_texts(crate: Crate, published: list[tuple[Crate, list[str]]]) -> list[str]:
    """Give the licence of a crate that was published without the file."""
    licence = crate["license"] or ""
    peers = [(other, texts) for other, texts in published if texts and other["license"] == licence]
    for other, texts in peers:
        # This one's text names no holder, so any copy will do.
        anonymous = licence == "Apache-2.0 WITH LLVM-exception"
        if anonymous or (crate["repository"] and crate["repository"] == other["repository"]):
            return texts
    choices = re.split(r" OR |/", licence)
    if "Apache-2.0" in choices:
        return [(ROOT / "LICENSE-APACHE").read_text("utf-8").strip()]
    if "MIT" in choices:
        ours = (ROOT / "LICENSE-MIT").read_text("utf-8")
        holders = ", ".join(crate["authors"]) or f"the authors of {crate['name']}"
        return [f"Copyright (c) {holders}\n\n{ours[ours.index('Permission is hereby') :].strip()}"]
    if "BSL-1.0" in choices:
        return ["The Boost Software License 1.0 asks for no notice with a compiled program."]
    raise Unlicensed(f"the crate {crate['name']} has no licence file, and is under {licence!r}")


def of_crates(metadata: dict[str, Any], preface: str) -> str:
    """Give every linked crate's licence. Each text stands once, below the crates that have it."""
    published = [(crate, own_texts(crate)) for crate in linked_crates(metadata)]
    holders = defaultdict(list)
    for crate, texts in published:
        remark = "" if crate["source"] else "; changed"
        remark += "" if texts else "; published without the file, so this text stands in"
        for text in dict.fromkeys(texts or stand_in_texts(crate, published)):
            holders[text].append(f"{crate['name']} {crate['version']} ({crate['license']}{remark})")
    sections = ("\n".join([RULE, *names, RULE, "", text, ""]) for text, names in holders.items())
    return "\n".join([preface, *sections])
