"""Turns a project's wheel into one that leaves the code where the user edits it.

A backend's own editable wheel would name the folder of this build, and would rely on `.pth` files,
which are not run. So each top-level module gives way to a file `NAME.editable`, which holds the
path of the folder to import it from. `imports.py` follows those.
"""

import os
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from .project import BuildError

_SUFFIX = ".editable"
_OUTPUT_FOLDERS = {"build", "dist"}


def convert(wheel: Path, converted: Path, copy: Path, original: str) -> None:
    """Write `converted`. `copy` is an untouched copy of the session's folder `original`."""
    with ZipFile(wheel) as built, ZipFile(converted, "w") as result:
        modules: dict[str, dict[str, bytes]] = {}
        for name in built.namelist():
            top = name.partition("/")[0]
            if top.endswith((".dist-info", ".data")):
                result.writestr(name, built.read(name))
            elif name.endswith(".py"):
                modules.setdefault(top.removesuffix(".py"), {})[name] = built.read(name)
        for module, files in modules.items():
            folder = PurePosixPath(original, _folder_of(files, copy).relative_to(copy))
            result.writestr(module + _SUFFIX, os.fsencode(folder))


def _folder_of(files: dict[str, bytes], copy: Path) -> Path:
    """The folder nearest the project's top, such as `src`, that has all of a module's files."""
    level = [copy]
    while level:
        for folder in level:
            if all(_holds(folder / name, contents) for name, contents in files.items()):
                return folder
        below = (inner for folder in level for inner in sorted(folder.glob("*/")))
        level = [folder for folder in below if folder.name not in _OUTPUT_FOLDERS]
    raise BuildError(
        f"its build renames or generates files of {min(files).partition('/')[0]}, so they cannot "
        "be imported from the project's folder. Install it without -e"
    )


def _holds(file: Path, contents: bytes) -> bool:
    return file.is_file() and file.read_bytes() == contents
