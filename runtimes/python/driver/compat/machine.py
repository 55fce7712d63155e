"""Questions about the machine and the process, which this build cannot answer or gets wrong."""

import _thread
import errno
import locale
import os
import pathlib
import platform
import signal
import socket
import sys
import threading
from typing import Any, NoReturn

from ..patching import Function, replace, wrap
from .refusals import refuse_network

_LOOPBACK = "127.0.0.1"


def install() -> None:
    """Answer as a machine with one core, no terminal and no network would."""
    wrap(platform, "libc_ver", _libc_version)
    # The interpreter started before `LANG` was set.
    locale.setlocale(locale.LC_CTYPE, "C.UTF-8")
    vars(os).update(
        getgroups=list,
        sched_getaffinity=lambda _pid, /: {0},
        getrandom=lambda size, flags=0: os.urandom(size),
        get_terminal_size=_refuse_terminal,
    )
    vars(_thread)["get_native_id"] = _thread.get_ident
    vars(threading)["get_native_id"] = threading.get_ident
    threading.Thread.native_id = threading.Thread.ident  # type: ignore[method-assign]
    wrap(os, "sysconf", _system_setting)
    replace(pathlib.Path, "owner", _owner)
    replace(pathlib.Path, "group", _owner)
    vars(signal)["valid_signals"] = lambda: set(signal.Signals)
    vars(socket).update(
        gethostbyname=_address_of, gethostbyname_ex=_look_up, gethostbyaddr=_look_up
    )


def _libc_version(
    original: Function,
    executable: Any = None,
    lib: str = "",
    version: str = "",
    chunksize: int = 16384,
) -> Any:
    """It would search the interpreter's file, which is only a name, for glibc or musl."""
    if executable in (None, sys.executable):
        return lib, version
    return original(executable, lib, version, chunksize)


def _system_setting(original: Function, name: str | int, /) -> Any:
    """For the amount of memory, the C library gives a meaningless negative number."""
    for about_memory in ("SC_PHYS_PAGES", "SC_AVPHYS_PAGES"):
        if name in (about_memory, os.sysconf_names[about_memory]):
            raise OSError(errno.ENOTSUP, f"{about_memory} is not available in this sandbox.")
    return original(name)


def _owner(path: pathlib.Path, *, follow_symlinks: bool = True) -> str:
    """The one user owns every file, and has a group of the same name."""
    path.stat(follow_symlinks=follow_symlinks)
    return os.getlogin()


def _refuse_terminal(_descriptor: int = 1, /) -> NoReturn:
    raise OSError(errno.ENOTTY, os.strerror(errno.ENOTTY))


def _look_up(host: str, /) -> tuple[str, list[str], list[str]]:
    """Only this machine's own names are known."""
    if host not in ("localhost", _LOOPBACK, socket.gethostname()):
        refuse_network()
    return "localhost", [], [_LOOPBACK]


def _address_of(host: str, /) -> str:
    return _look_up(host)[2][0]
