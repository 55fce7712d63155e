"""WASI has no permissions, so `os.chmod` did nothing and new files ignored their mode.

The host takes a mode as a kind of advice about an open file.
"""

import contextlib
import operator
import os
import stat
from typing import Any

from .. import current
from ..patching import replace
from . import system

_PERMISSIONS_ADVICE = 255
_USUAL_MASK = 0o022

_open, _mkdir = os.open, os.mkdir
_reported_mask = _USUAL_MASK


def install() -> None:
    """Give effect to `chmod`, `fchmod` and the `mode` of `open` and `mkdir`."""
    for name, function in (("open", _open_file), ("mkdir", _make_folder), ("chmod", _chmod)):
        replace(os, name, function)
        function.__module__ = "os"  # Where pickle will find it.
        os.supports_dir_fd.add(function)
    os.supports_fd.add(_chmod)
    vars(os)["fchmod"] = fchmod


def report_mask() -> None:
    """Say so once if a cell leaves a mask that the built-in `open` will not obey."""
    global _reported_mask
    mask = system.mask
    if mask not in (_USUAL_MASK, _reported_mask):
        current.notify(
            f"The umask is {mask:03o}, but here it applies only to os.open and os.mkdir: "
            "use os.chmod on a file that open() makes."
        )
    _reported_mask = mask


def fchmod(fd: int, mode: int) -> None:
    """Change the permissions of an open file."""
    os.posix_fadvise(fd, operator.index(mode) & 0o7777, 0, _PERMISSIONS_ADVICE)


def _chmod(
    path: Any, mode: int, *, dir_fd: int | None = None, follow_symlinks: bool = True
) -> None:
    if isinstance(path, int):
        return fchmod(path, mode)
    if not follow_symlinks and stat.S_ISLNK(os.lstat(path, dir_fd=dir_fd).st_mode):
        raise NotImplementedError("chmod: follow_symlinks unavailable on this platform")
    fd = _open(path, os.O_RDONLY, dir_fd=dir_fd)
    try:
        fchmod(fd, mode)
    except OSError as error:
        error.filename = os.fspath(path)
        raise
    finally:
        os.close(fd)


def _open_file(path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> int:
    # Natively `O_RDONLY` is zero, so code leaves it out.
    if not flags & os.O_ACCMODE:
        flags |= os.O_RDONLY
    is_new = flags & os.O_CREAT and (
        flags & os.O_EXCL or not os.access(path, os.F_OK, dir_fd=dir_fd)
    )
    fd = _open(path, flags, mode, dir_fd=dir_fd)
    if is_new:
        # A file system that has no permissions ignores a new file's mode.
        with contextlib.suppress(OSError):
            made = stat.S_IMODE(os.fstat(fd).st_mode)
            # The host's own mask still holds: only those who may read the file may run it.
            wanted = (made | (made & 0o444) >> 2) & mode & ~system.mask
            if wanted != made:
                fchmod(fd, wanted)
    return fd


def _make_folder(path: Any, mode: int = 0o777, *, dir_fd: int | None = None) -> None:
    _mkdir(path, mode, dir_fd=dir_fd)
    if mode != 0o777 or system.mask != _USUAL_MASK:
        with contextlib.suppress(OSError):
            made = stat.S_IMODE(os.stat(path, dir_fd=dir_fd).st_mode)
            _chmod(path, made & mode & ~system.mask, dir_fd=dir_fd)
