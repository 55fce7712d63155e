"""The parts of `os` that WASI lacks and that ordinary packages call without looking."""

import errno
import os
import shutil
from typing import NoReturn

from .refusals import PROCESSES

_FOR_PROCESSES = {"fork", "forkpty", "kill", "pipe", "posix_spawn", "waitpid"}
_UNKNOWN = {"fstatvfs", "getloadavg", "statvfs"}
"""These would tell of the host's disks and processors."""

_USER = 0
"""The owner that WASI reports for every file. pytest checks that it owns its temporary folder."""

mask = 0o022


def install() -> None:
    """Add a user and owners, which affect nothing, and a file mode mask."""
    identities = dict.fromkeys(("getuid", "geteuid", "getgid", "getegid"), lambda: _USER)
    vars(os).update(identities, umask=_umask, getlogin=lambda: os.environ["USER"])
    # `tarfile` restores owners when it believes that it is root.
    vars(os)["chown"] = lambda *_, **__: None
    vars(os).update(dup=_refuse_dup, dup2=_refuse_dup, __getattr__=_explain_absence)
    vars(shutil)["disk_usage"] = _refuse_disk_usage


def _umask(new: int, /) -> int:
    global mask
    previous, mask = mask, new & 0o777
    return previous


def _refuse_dup(*_args: object, **_kwargs: object) -> NoReturn:
    raise OSError(
        errno.ENOTSUP,
        "Duplicating a descriptor is not available in this sandbox. "
        "Use contextlib.redirect_stdout, or pytest's capsys.",
    )


def _refuse_disk_usage(_path: object) -> NoReturn:
    raise OSError(errno.ENOTSUP, "The size of the disk is not available in this sandbox.")


def _explain_absence(name: str) -> NoReturn:
    """These stay absent, since libraries take the presence of `os.fork` to mean that it works."""
    reason = f". {PROCESSES}" if name in _FOR_PROCESSES else ""
    if name in _UNKNOWN:
        reason = ". It is not available in this sandbox."
    raise AttributeError(f"module 'os' has no attribute {name!r}{reason}", name=name, obj=os)
