"""Calls a process service, and raises its failure as the system call's."""

import errno
import os
from typing import Any

from .. import services

FOLDER_CODE = "ERR_FOLDER_"
"""Comes before an error's name if a new process's working folder is at fault."""

_PLAIN = {"EACCES", "EBADF", "ECHILD", "EINTR", "ENOENT", "ENOEXEC", "ENOTDIR", "ESRCH"}
"""Any other error keeps the host's sentence, which names a limit or a cause."""


def ask(service: str, header: object) -> Any:
    """Give the header of the service's answer."""
    try:
        return services.call(service, header).header
    except services.ServiceError as error:
        raise as_system_error(error) from None


def as_system_error(error: services.ServiceError, filename: object = None) -> OSError:
    """The subclass of `OSError` that goes with the error's code."""
    name = error.code.removeprefix(FOLDER_CODE)
    number = getattr(errno, name, errno.ENOTSUP)
    if name not in _PLAIN:
        return OSError(number, str(error))
    return OSError(number, os.strerror(number), *([] if filename is None else [filename]))
