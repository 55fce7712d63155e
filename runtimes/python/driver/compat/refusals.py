"""What cannot work in the sandbox fails at once, and says what to do instead."""

import errno
import multiprocessing.process
import socket
from typing import NoReturn

from ..patching import replace

NETWORK = (
    "The network is not available in this sandbox. Put the data in the workspace with "
    "session_write_file, or ask the user to mount its folder."
)
FORKS = (
    "Forking is not available in this sandbox. Start a program with subprocess, or use a Pool or "
    "an executor, which run inline."
)


def refuse_network(*_args: object, **_kwargs: object) -> NoReturn:
    """Stands in for anything that opens a connection."""
    raise OSError(errno.ENOTSUP, NETWORK)


def _refuse_fork(*_args: object, **_kwargs: object) -> NoReturn:
    raise OSError(errno.ENOTSUP, FORKS)


def install() -> None:
    """Replace the errors of this build, which say only "Not supported"."""
    vars(socket).update(getaddrinfo=refuse_network, create_connection=refuse_network)
    replace(socket.socket, "__init__", lambda *_, **__: refuse_network())

    replace(multiprocessing.process.BaseProcess, "start", lambda _: _refuse_fork())
