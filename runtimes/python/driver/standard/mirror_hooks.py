"""Lets a read of a file see what was written to its mirrors, and those see each write to it."""

import functools
import io
import os
from typing import Any

from .. import current
from ..patching import Function, wrap
from .mirrors import Mirror, identity_of, live, mirrors_of, settle_all


def _mirrors_under(file: Any) -> list[Mirror]:
    try:
        return mirrors_of(identity_of(_number_of(file))) if live else []
    except (OSError, TypeError, ValueError):
        return []  # The call itself will say what is wrong.


def _number_of(file: Any) -> int:
    number: int = file if isinstance(file, int) else io.FileIO.fileno(file)
    return number


def _position(file: Any) -> int:
    return os.lseek(_number_of(file), 0, os.SEEK_CUR)


def _around_read(read: Function, file: Any, *args: Any) -> Any:
    for mirror in _mirrors_under(file):
        start = args[1] if len(args) > 1 else _position(file)
        wanted = args[0] if args else None
        size = wanted if wanted is None or isinstance(wanted, int) else memoryview(wanted).nbytes
        mirror.save(start, None if size is None or size < 0 else start + size)
    return read(file, *args)


def _around_write(write: Function, file: Any, *args: Any) -> Any:
    mirrors = _mirrors_under(file)
    for mirror in mirrors:
        mirror.follow_truncation()
    written = write(file, *args)
    for mirror in mirrors:
        end = args[1] + written if len(args) > 1 else _position(file)
        mirror.load(end - written, end)
    return written


def _around_truncate(truncate: Function, file: Any, *args: Any, **named: Any) -> Any:
    mirrors = _mirrors_under(file)
    for mirror in mirrors:
        mirror.follow_truncation()
        mirror.save()
    size = truncate(file, *args, **named)
    for mirror in mirrors:
        mirror.load()
    return size


def _around_exit(leave: Function, status: int) -> None:
    settle_all()
    leave(status)


@functools.cache
def install() -> None:
    """Once. Every file object reads and writes through `FileIO`."""
    current.file_syncs.append(settle_all)
    for owner, names in ((io.FileIO, "read readall readinto"), (os, "read pread readinto")):
        for name in names.split():
            wrap(owner, name, _around_read)
    for owner, name in ((io.FileIO, "write"), (os, "write"), (os, "pwrite")):
        wrap(owner, name, _around_write)
    for owner, name in ((io.FileIO, "truncate"), (os, "ftruncate")):
        wrap(owner, name, _around_truncate)
    wrap(os, "_exit", _around_exit)
