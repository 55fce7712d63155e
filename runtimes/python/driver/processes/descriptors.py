"""Pipes, copies of descriptors, and which descriptors a child inherits."""

import errno
import operator
import os
import stat
from contextlib import suppress

from ..patching import replace
from .calls import ask

STANDARD = (0, 1, 2)

inheritable = set(STANDARD)
"""WASI has no flag for this. A number stays here when it is closed, since C code closes unseen."""

# Bound now, since a cell may mock it.
_fstat = os.fstat


def install() -> None:
    """Add the functions to `os`."""
    for function in (pipe, pipe2, dup, dup2, get_inheritable, set_inheritable):
        setattr(os, function.__name__, function)
    replace(os, "fstat", fstat)


def fstat(fd: int) -> os.stat_result:
    """WASI has no type for a pipe, so the host calls it a socket, of which there are none."""
    status = _fstat(fd)
    if not stat.S_ISSOCK(status.st_mode):
        return status
    return os.stat_result((stat.S_IFIFO | stat.S_IMODE(status.st_mode), *status[1:]))


def is_open(fd: int) -> bool:
    """Whether a descriptor can be given to a child."""
    with suppress(OSError):
        _fstat(fd)
        return True
    return False


def pipe() -> tuple[int, int]:
    """Make a pipe, and give its reading and its writing descriptor."""
    reader, writer = ask("pipe", None)
    inheritable.difference_update((reader, writer))
    return reader, writer


def pipe2(flags: int, /) -> tuple[int, int]:
    """Make a pipe. `O_CLOEXEC` is zero here, and always applies."""
    ends = pipe()
    if flags & os.O_NONBLOCK:
        for end in ends:
            os.set_blocking(end, False)
    return ends


def dup(fd: int, /) -> int:
    """Give a copy of a descriptor."""
    copy: int = ask("dup", {"fd": checked(fd)})
    inheritable.discard(copy)
    return copy


def dup2(fd: int, fd2: int, inheritable: bool = True) -> int:
    """Make `fd2` a copy of `fd`."""
    copy: int = ask("dup", {"fd": checked(fd), "to": checked(fd2)})
    set_inheritable(copy, inheritable)
    return copy


def get_inheritable(fd: int, /) -> bool:
    """Whether a program that keeps its parent's descriptors would get this one."""
    _fstat(fd)
    return fd in inheritable


def set_inheritable(fd: int, flag: bool, /) -> None:
    """Say whether a program that keeps its parent's descriptors gets this one."""
    _fstat(fd)
    (inheritable.add if flag else inheritable.discard)(fd)


def checked(fd: int) -> int:
    """A descriptor as the host takes it."""
    if (number := operator.index(fd)) < 0:
        raise OSError(errno.EBADF, os.strerror(errno.EBADF))
    return number
