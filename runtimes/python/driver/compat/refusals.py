"""What cannot work in the sandbox fails at once, and says what to do instead."""

import errno
import multiprocessing.process
import socket
from typing import NoReturn

from .. import services
from ..patching import replace

_NETWORK = (
    "The network is not available in this sandbox. Put the data in the workspace with "
    "session_write_file, or ask the user to mount its folder."
)
_MOST_ORIGINS = 10
FORKS = (
    "Forking is not available in this sandbox. Start a program with subprocess, or use a Pool or "
    "an executor, which run inline."
)


def lent(kind: str) -> list[str]:
    """The `servers` or the `origins` that the operator lends."""
    try:
        names: list[str] = services.call("access", {}).header[kind]
    except services.ServiceError:
        # The image is built without that service.
        return []
    return names


def no_network() -> str:
    """Why a connection cannot be opened, and what code can do instead."""
    if origins := lent("origins"):
        listed = ", ".join(origins[:_MOST_ORIGINS]) + (", ..." if origins[_MOST_ORIGINS:] else "")
        return (
            "Sockets are not available in this sandbox. requests, httpx and urllib.request can "
            f"reach these origins: {listed}"
        )
    if lent("servers"):
        return f"{_NETWORK} `from cellkeep import tools` has the tools that code may call."
    return _NETWORK


def refuse_network(*_args: object, **_kwargs: object) -> NoReturn:
    """Stands in for anything that opens a connection."""
    raise OSError(errno.ENOTSUP, no_network())


def _refuse_fork(*_args: object, **_kwargs: object) -> NoReturn:
    raise OSError(errno.ENOTSUP, FORKS)


def install() -> None:
    """Replace the errors of this build, which say only "Not supported"."""
    vars(socket).update(getaddrinfo=refuse_network, create_connection=refuse_network)
    replace(socket.socket, "__init__", lambda *_, **__: refuse_network())

    replace(multiprocessing.process.BaseProcess, "start", lambda _: _refuse_fork())
