"""The part of `subprocess.Popen` that would fork. All the rest of the module is its own."""

import errno
import os
import subprocess
import sys
from signal import SIGKILL
from typing import Any
from weakref import WeakSet

from ..patching import replace
from . import children, descriptors

_module = vars(subprocess)
_started: WeakSet[Any] = WeakSet()
"""The `Popen` objects of this cell."""


def install() -> None:
    """Undo what the module did on finding that WASI cannot fork."""
    _module["_can_fork_exec"] = True
    for name in ("waitpid", "waitstatus_to_exitcode", "WIFSTOPPED", "WSTOPSIG", "WNOHANG"):
        setattr(_module["_del_safe"], name, getattr(os, name))
    replace(subprocess.Popen, "_execute_child", _execute_child)
    replace(subprocess.Popen, "_wait_pidfd", _wait_for_exit)


def end_cell() -> None:
    """Give each `Popen` its return code, since its number means nothing to a later cell."""
    if not children.has_started_any():
        return
    statuses = children.end_all()
    # The module keeps those that were dropped while they ran.
    for process in (*_started, *_module["_active"]):
        if process.returncode is None:
            process._handle_exitstatus(statuses.get(process.pid, SIGKILL))
    _started.clear()
    _module["_active"].clear()


def _execute_child(
    self: Any,
    args: Any,
    executable: Any,
    preexec_fn: object,
    close_fds: bool,
    pass_fds: Any,
    cwd: Any,
    env: Any,
    _startupinfo: object,
    _creationflags: int,
    shell: bool,
    *rest: Any,
) -> None:
    ends, (_restore_signals, _gid, _gids, _uid, umask, _session, _group) = rest[:6], rest[6:]
    if preexec_fn not in (None, children.lead_group) or umask >= 0:
        raise OSError(errno.ENOTSUP, "preexec_fn and umask are not available in this sandbox.")
    if shell and isinstance(args, os.PathLike):
        raise TypeError("path-like args is not allowed when shell is true")
    arguments = [args] if isinstance(args, str | bytes | os.PathLike) else list(args)
    if shell:
        arguments[:0] = [executable or children.SHELL, "-c"]
    program = arguments[0] if executable is None else executable
    sys.audit("subprocess.Popen", program, arguments, cwd, env)

    fds = children.inherited(descriptors.STANDARD if close_fds else descriptors.inheritable)
    fds |= {fd: fd for fd in map(descriptors.checked, pass_fds)}
    stdin, _, _, stdout, _, stderr = ends
    fds |= {number: fd for number, fd in enumerate((stdin, stdout, stderr)) if fd != -1}
    self.pid = children.start(program, arguments, fds, env, cwd)
    self._child_created = True
    _started.add(self)
    self._close_pipe_fds(*ends)


def _wait_for_exit(self: Any, timeout: float) -> bool:
    try:
        if not children.has_ended(self.pid, timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
    except ChildProcessError:
        return False
    return True
