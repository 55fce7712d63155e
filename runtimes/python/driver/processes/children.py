"""The functions of `os` that start, signal and wait for processes."""

import errno
import operator
import os
import posix
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from signal import SIGKILL
from typing import Any, NoReturn

from .. import current, services, streams
from . import descriptors, identity, signals
from .calls import FOLDER_CODE, as_system_error, ask

SHELL = "/bin/sh"
WNOHANG = 1

_GRACE_SECONDS = 0.5
"""As long as the host gives the processes that a cell leaves."""
_SIGNAL_BITS = 0x7F

_running: dict[int, str] = {}
"""The program of each child that has not been waited for."""
_statuses: dict[int, int] = {}
"""How this cell's other children ended."""

# Bound now, since a cell may mock them.
_environment, _folder, _monotonic = vars(posix)["_create_environ"], os.getcwdb, time.monotonic


def install() -> None:
    """Add the functions to `os`, whose own code builds the other forms of `exec` on them."""
    for function in (system, execv, execve, waitpid, wait, waitstatus_to_exitcode, kill):
        setattr(os, function.__name__, function)
    vars(os).update(
        getpid=lambda: identity.pid,
        getppid=lambda: identity.parent,
        # A signal that ends a process ends all that it started, as if each led a group.
        getpgrp=lambda: identity.pid,
        getpgid=lambda pid: pid or identity.pid,
        getsid=lambda pid, /: pid or identity.pid,
        killpg=kill,
        setsid=lead_group,
        setpgrp=lead_group,
        WNOHANG=WNOHANG,
        WUNTRACED=2,
        WIFEXITED=lambda status: not status & _SIGNAL_BITS,
        WEXITSTATUS=lambda status: status >> 8 & 0xFF,
        WIFSIGNALED=lambda status: bool(status & _SIGNAL_BITS),
        WTERMSIG=lambda status: status & _SIGNAL_BITS,
        WIFSTOPPED=lambda status: False,
        WSTOPSIG=lambda status: status >> 8 & 0xFF,
        WIFCONTINUED=lambda status: False,
        WCOREDUMP=lambda status: False,
    )
    vars(sys).update(executable=identity.EXECUTABLE, _base_executable=identity.EXECUTABLE)


def lead_group() -> None:
    """Every process leads a group of its own already."""


def start(
    program: Any,
    arguments: Sequence[Any],
    fds: Mapping[int, int],
    environment: Mapping[Any, Any] | None = None,
    folder: Any = None,
) -> int:
    """Start a program. `fds` maps each of its descriptors to one of ours."""
    variables = _variables(_environment() if environment is None else environment)
    where = b"" if folder is None else os.fsencode(folder)
    if not where.startswith(b"/"):
        where = os.path.join(_folder(), where) if where else _folder()
    strings = [os.fsencode(program), where, *map(os.fsencode, arguments), *variables]
    if any(b"\0" in string for string in strings):
        raise ValueError("embedded null byte")
    header = {"args": len(arguments), "fds": list(fds.items())}
    if not identity.is_program:
        streams.flush()
    current.sync_files()
    try:
        pid: int = services.call("process_start", header, b"\0".join(strings), b"\0").header
    except services.ServiceError as error:
        failure = as_system_error(error, folder if error.code.startswith(FOLDER_CODE) else program)
        if error.code == "ENOENT" and b"/" not in os.fsencode(program):
            current.absent_command = os.fsdecode(program)
        raise failure from None
    _running[pid] = os.path.basename(os.fsdecode(program))
    return pid


def inherited(numbers: Iterable[int] = descriptors.inheritable) -> dict[int, int]:
    """Those of the descriptors that are open, each under its own number."""
    return {fd: fd for fd in numbers if descriptors.is_open(fd)}


def _variables(environment: Mapping[Any, Any]) -> list[bytes]:
    pairs = [(os.fsencode(name), os.fsencode(value)) for name, value in environment.items()]
    if any(b"=" in name for name, _ in pairs):
        raise ValueError("illegal environment variable name")
    return [b"=".join(pair) for pair in pairs]


def system(command: Any) -> int:
    """Run a command in the shell, and give its wait status."""
    sys.audit("os.system", command)
    return waitpid(start(SHELL, ["sh", "-c", command], inherited()), 0)[1]


def execv(path: Any, argv: Sequence[Any], /) -> NoReturn:
    """Run a program in place of this one."""
    execve(path, argv, None)


def execve(path: Any, argv: Sequence[Any], env: Mapping[Any, Any] | None) -> NoReturn:
    """Run a program in place of this one. It is a child, whose end is ours or the cell's."""
    if not argv:
        raise ValueError("execv() arg 2 must not be empty")
    is_bare = b"/" not in os.fsencode(path)
    pid = start(os.path.join(b".", os.fsencode(path)) if is_bare else path, argv, inherited(), env)
    if identity.is_program:
        # The other end of a pipe must see the program close it.
        for fd in inherited():
            os.close(fd)
    code = waitstatus_to_exitcode(waitpid(pid, 0)[1])
    if not identity.is_program:
        raise SystemExit(code if code >= 0 else 128 - code)
    if code < 0:
        signals.die_of(-code)
    os._exit(code)


def waitpid(pid: int, options: int, /) -> tuple[int, int]:
    """Wait for a child, and give its number and its wait status."""
    child = None if pid in (0, -1) else abs(operator.index(pid))
    while True:
        try:
            return _reap(child, 0 if options & WNOHANG else None)
        except InterruptedError:
            signals.deliver()


def wait() -> tuple[int, int]:
    """Wait for any child, and give its number and its wait status."""
    return waitpid(-1, 0)


def _reap(child: int | None, timeout: float | None) -> tuple[int, int]:
    ended = ask("process_wait", {"pid": child, "timeout": timeout})
    if ended is None:
        return 0, 0
    pid = ended["pid"]
    status = _statuses[pid] = ended.get("signal") or (ended["code"] & 0xFF) << 8
    _running.pop(pid, None)
    current.children_ended += 1
    current.sync_files()
    return pid, status


def has_ended(pid: int, timeout: float) -> bool:
    """Wait until a child has ended, and leave its status to be collected."""
    deadline = _monotonic() + timeout
    while True:
        left = max(0, deadline - _monotonic())
        with suppress(InterruptedError):
            if ask("process_poll", {"read": [], "write": [], "exit": [pid], "timeout": left})[
                "exit"
            ]:
                return True
        if not left:
            return False
        signals.deliver()


def waitstatus_to_exitcode(status: int) -> int:
    """The exit code in a wait status, or the negative of its signal."""
    return -(status & _SIGNAL_BITS) or status >> 8 & 0xFF


def kill(pid: int, signal: int, /) -> None:
    """Send a signal to a process."""
    pid, signal = abs(operator.index(pid)) or identity.pid, operator.index(signal)
    if not 0 <= signal <= 64:
        raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
    if pid != identity.pid:
        ask("process_kill", {"pid": pid, "signal": signal})
    elif signal:
        signals.send_to_self(signal)


def has_started_any() -> bool:
    """Whether this cell has had children."""
    return bool(_running or _statuses)


def end_all() -> dict[int, int]:
    """End the cell's children as the host would next, and give the wait status of each.

    A later cell could not ask the host, which forgets them.
    """
    deadline = _monotonic() + _GRACE_SECONDS
    for pid in list(_running):
        with suppress(OSError):
            _reap(pid, max(0, deadline - _monotonic()))
    killed = []
    for pid, program in list(_running.items()):
        _statuses[pid] = SIGKILL
        with suppress(OSError):
            ask("process_kill", {"pid": pid, "signal": SIGKILL})
            if _reap(pid, _GRACE_SECONDS)[1] == SIGKILL:
                killed.append(program)
    if killed:
        current.notify(
            "Processes end with their cell, so those still running were killed "
            f"({', '.join(sorted(set(killed)))}): wait for them in the same cell."
        )
    statuses = _statuses.copy()
    _running.clear()
    _statuses.clear()
    return statuses
