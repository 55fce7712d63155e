"""Runs a main program and ends it as `python` does, for `session_run` and for the command."""

import atexit
import gc
import io
import os
import sqlite3
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from zipfile import ZipFile

from . import cells, reserve, shield
from .ipython import shell

_BUFFERS = (io.BufferedWriter, io.BufferedRandom)
# `io.IOBase` itself is abstract, and so far slower to check against.
_CLOSABLE = (*io.IOBase.__bases__, ZipFile, sqlite3.Connection)


def run_file(path: str, arguments: list[str]) -> None:
    """Run a script as `python path arguments...` does."""
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec", dont_inherit=True)
    sys.argv = [path, *arguments]
    sys.path[0] = os.path.dirname(path)
    cells.namespace["__file__"] = path
    if isinstance(sys.stdout, io.TextIOWrapper):
        # As natively, a filter passes on the bytes that it could not decode.
        sys.stdout.reconfigure(errors="surrogateescape")
    run_main(exec, code, cells.namespace)


def run_main(work: Callable[..., object], *arguments: object) -> None:
    """Call the user's code, and leave the driver able to work whatever that does."""
    shell.leave_notebook()
    reserve.hold()
    try:
        work(*arguments)
    finally:
        reserve.release_if_needed()
        shield.lift()


def finish_file() -> None:
    """Do what a script can see of an interpreter's exit: exit handlers, and flushed files."""
    atexit._run_exitfuncs()
    close(open_files())


def open_files() -> list[Any]:
    """Each wrapper comes before the file under it. A collection would end them in any order."""
    files = [found for found in gc.get_objects() if issubclass(type(found), _CLOSABLE)]
    return sorted(files, key=_depth)


def close(files: list[Any]) -> None:
    """Flush and close what `open_files` gave."""
    for file in files:
        if isinstance(file, (io.TextIOWrapper, *_BUFFERS)):
            with suppress(Exception):
                file.flush()
    for file in files:
        with suppress(Exception):
            file.close()


def _depth(stream: object) -> int:
    """Text lies on top, and a raw file at the bottom. What is not named is a codec, as GzipFile."""
    layers = ((io.TextIOBase, 0), (ZipFile, 2), (_BUFFERS, 3), (io.FileIO, 4))
    return next((depth for kind, depth in layers if isinstance(stream, kind)), 1)
