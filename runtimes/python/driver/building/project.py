"""An unpacked source release, and what its `pyproject.toml` says of how to build it."""

import os
import tarfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

_LEGACY_BACKEND = "setuptools.build_meta:__legacy__"
_LEGACY_REQUIRES = ["setuptools>=40.8.0"]


class BuildError(Exception):
    """There will be no wheel. The text is what the user is told."""


@dataclass
class Project:
    """A project's folder, and its `[build-system]` with the defaults of PEP 517."""

    folder: Path
    requires: list[str]
    backend: str
    backend_path: list[str]


def unpack(archive: Path, folder: Path) -> None:
    """Extract a zip or tar archive. No member may lead out of `folder`."""
    try:
        if tarfile.is_tarfile(archive):
            with tarfile.open(archive) as tar:
                tar.extractall(folder, filter=_safe_and_new)
        else:
            with zipfile.ZipFile(archive) as zip_file:
                zip_file.extractall(folder)
    except (tarfile.TarError, zipfile.BadZipFile, EOFError, OSError) as error:
        raise BuildError(f"its archive cannot be unpacked: {error}") from None


def read(unpacked: Path) -> Project:
    """The project in `unpacked`, or in a folder directly below it."""
    candidates = [unpacked, *sorted(unpacked.glob("*/"))]
    folder = next(filter(is_project, candidates), None)
    if folder is None:
        raise BuildError("it has neither a pyproject.toml nor a setup.py")
    system = _build_system(folder / "pyproject.toml")
    requires = system.get("requires", _LEGACY_REQUIRES)
    backend = system.get("build-backend", _LEGACY_BACKEND)
    paths = system.get("backend-path", [])
    if not isinstance(backend, str):
        raise BuildError("the build-backend in its pyproject.toml is not a string")
    requires = strings(requires, "build-system.requires in its pyproject.toml")
    if "build-backend" not in system:
        requires = list(dict.fromkeys(requires + _LEGACY_REQUIRES))
    paths = strings(paths, "backend-path in its pyproject.toml")
    return Project(folder, requires, backend, [os.path.normpath(folder / path) for path in paths])


def is_project(folder: Path) -> bool:
    """Whether pip would try to build what is in a folder."""
    return (folder / "pyproject.toml").is_file() or (folder / "setup.py").is_file()


def strings(value: object, what: str) -> list[str]:
    """`value`, if it is a list of strings."""
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise BuildError(f"{what} is not a list of strings")
    return value


def _safe_and_new(member: tarfile.TarInfo, folder: str) -> tarfile.TarInfo:
    """Some archives date their files in 1970, which a wheel cannot record."""
    safe: Any = tarfile.data_filter(member, folder)
    return cast(tarfile.TarInfo, safe.replace(mtime=None))


def _build_system(file: Path) -> dict[str, object]:
    try:
        system = tomllib.loads(file.read_text("utf-8-sig")).get("build-system", {})
    except FileNotFoundError:
        return {}
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise BuildError(f"its pyproject.toml cannot be read: {error}") from None
    if not isinstance(system, dict):
        raise BuildError("build-system in its pyproject.toml is not a table")
    return system
