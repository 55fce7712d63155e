"""The parts of `os` that WASI lacks and that ordinary packages call without looking."""

import errno
import os
import shutil
from typing import NoReturn

from .refusals import FORKS

_FORKING = ("fork", "posix_spawn", "spawn")
"""How the names begin of the functions that start a process in other ways than `subprocess`."""
_UNKNOWN = {"fstatvfs", "getloadavg", "statvfs"}
"""These would tell of the host's disks and processors."""

_USER = 0
"""The owner that WASI reports for every file. pytest checks that it owns its temporary folder."""

mask = 0o022


def install() -> None:
    """Add a user and owners, which affect nothing, and a file mode mask."""
    identities = dict.fromkeys(("getuid", "geteuid", "getgid", "getegid"), lambda: _USER)
    vars(os).update(identities, umask=_umask, getlogin=lambda: os.environ.get("USER", "user"))
    # `tarfile` restores owners when it believes that it is root.
    vars(os)["chown"] = lambda *_, **__: None
    vars(os)["__getattr__"] = _explain_absence
    vars(shutil)["disk_usage"] = _refuse_disk_usage


def _umask(new: int, /) -> int:
    global mask
    previous, mask = mask, new & 0o777
    return previous


def _refuse_disk_usage(_path: object) -> NoReturn:
    raise OSError(errno.ENOTSUP, "The size of the disk is not available in this sandbox.")


def _explain_absence(name: str) -> NoReturn:
    """These stay absent, since libraries take the presence of `os.fork` to mean that it works."""
    reason = f". {FORKS}" if name.startswith(_FORKING) else ""
    if name in _UNKNOWN:
        reason = ". It is not available in this sandbox."
    raise AttributeError(f"module 'os' has no attribute {name!r}{reason}", name=name, obj=os)
