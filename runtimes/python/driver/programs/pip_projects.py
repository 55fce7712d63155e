"""`pip install` of a project's folder, a wheel or a source archive among the session's files.

The host is sent a copy, and builds it as it builds any source release.
"""

import io
import os
import re
import tarfile
from pathlib import Path
from typing import NamedTuple

from ..building.project import is_project

WITHOUT_INSTALL = "Pure Python can be imported with no install: put its folder on PYTHONPATH."

_ARCHIVES = (".whl", ".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_LINE = re.compile(r"(?P<editable>-e\s*|--editable[\s=]+)?(?P<path>.+?)(?P<extras>\[[^\[\]/]*\])?")
_URL = re.compile(r"[\w+.-]+:|[\w.\[\], -]+@\s*[\w+.-]+:|-")
_NEVER_BUILT = {".git", ".hg", ".mypy_cache", ".nox", ".tox", "__pycache__", "node_modules"}


class Project(NamedTuple):
    """Something to install that is named by its path."""

    path: str
    extras: list[str]
    is_editable: bool


def parse(line: str) -> Project | None:
    """The project that a requirement names. As for pip, a bare word is not a path."""
    parts = _LINE.fullmatch(line.strip())
    if not parts or _URL.match(path := parts["path"]):
        return None
    is_path = "/" in path.partition(";")[0] or path.startswith(".") or path.endswith(_ARCHIVES)
    if not is_path and not parts["editable"]:
        return None
    return Project(path, re.findall(r"[\w.-]+", parts["extras"] or ""), bool(parts["editable"]))


def request(project: Project) -> tuple[dict[str, object], bytes]:
    """The header and the body that ask the host to install it."""
    path = Path(project.path)
    try:
        if path.is_dir():
            body = _pack(path)
        elif project.is_editable and path.exists():
            raise SystemExit(f"ERROR: -e takes a project's folder, and {project.path} is a file.")
        else:
            body = path.read_bytes()
    except OSError as error:
        raise SystemExit(f"ERROR: Cannot install {project.path!r}: {error}") from None
    options = {
        "editable_at": str(path.resolve()) if project.is_editable else None,
        # A build may read its version or its options from these.
        "variables": {name: text for name, text in os.environ.items() if text.isprintable()},
    }
    described = {
        "label": project.path,
        "is_wheel": path.is_file() and path.suffix == ".whl",
        "extras": project.extras,
        "options": options,
    }
    return {"packages": [], "project": described}, body


def _pack(folder: Path) -> bytes:
    if not is_project(folder):
        raise SystemExit(
            f"ERROR: Directory {str(folder)!r} is not installable. Neither 'setup.py' nor "
            f"'pyproject.toml' found. {WITHOUT_INSTALL}"
        )

    def if_needed(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        path = folder / Path(member.name).relative_to("project")
        is_environment = member.isdir() and (path / "pyvenv.cfg").exists()
        return None if path != folder and (path.name in _NEVER_BUILT or is_environment) else member

    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", dereference=True) as archive:
        archive.add(folder, "project", filter=if_needed)
    return packed.getvalue()
