"""What cannot work in the sandbox fails at once, and says what to do instead."""

import errno
import http.client
import multiprocessing.process
import socket
import urllib.request
from typing import Any, NoReturn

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


class HTTPSConnection(http.client.HTTPConnection):
    """Absent without `ssl`, though packages import it whether or not they connect."""

    default_port = http.client.HTTPS_PORT

    def __init__(self, host: str, port: int | None = None, **_options: object) -> None:
        super().__init__(host, port)


class HTTPSHandler(urllib.request.BaseHandler):
    """Absent without `ssl`, though packages import it whether or not they connect."""

    def __init__(self, *_args: object, **_kwargs: object) -> None:
        """Takes the arguments of the real one, and needs none of them."""

    def https_open(self, _request: Any) -> NoReturn:
        """Refuse."""
        refuse_network()


def install() -> None:
    """Replace the errors of this build, which say only "Not supported"."""
    vars(socket).update(getaddrinfo=refuse_network, create_connection=refuse_network)
    replace(socket.socket, "__init__", lambda *_, **__: refuse_network())
    vars(http.client)["HTTPSConnection"] = HTTPSConnection
    vars(urllib.request)["HTTPSHandler"] = HTTPSHandler

    replace(multiprocessing.process.BaseProcess, "start", lambda _: _refuse_fork())
