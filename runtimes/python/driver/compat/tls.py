"""`ssl` imports, though the host does all TLS. The modules that found it absent get its classes.

It is left out of the image, and so `http.client`, `urllib` and `asyncio` were loaded without it.
"""

import asyncio.base_events
import asyncio.selector_events
import asyncio.sslproto
import http.client
import urllib.request
from typing import Any

from .. import standard
from ..patching import when_imported
from . import web


def _default_context() -> Any:
    import ssl

    return ssl.create_default_context()


class HTTPSConnection(http.client.HTTPConnection):
    """A connection whose requests the host sends over TLS."""

    __module__ = "http.client"
    default_port = http.client.HTTPS_PORT

    def __init__(
        self, host: str, port: int | None = None, *, context: Any = None, **options: Any
    ) -> None:
        super().__init__(host, port, **options)
        self._context = context or _default_context()

    def connect(self) -> None:
        """Get ready to send."""
        web.connect(self, self._context)


class HTTPSHandler(urllib.request.AbstractHTTPHandler):
    """Opens `https` URLs."""

    __module__ = "urllib.request"
    https_request = urllib.request.AbstractHTTPHandler.do_request_

    def __init__(
        self, debuglevel: int | None = None, context: Any = None, check_hostname: bool | None = None
    ) -> None:
        super().__init__(debuglevel or 0)
        self._context = context or _default_context()
        if check_hostname is not None:
            self._context.check_hostname = check_hostname

    def https_open(self, request: Any) -> Any:
        """Send a request."""
        kind: Any = vars(http.client)["HTTPSConnection"]
        return self.do_open(kind, request, context=self._context)


def _share(ssl: Any) -> None:
    for module in (asyncio.base_events, asyncio.selector_events, asyncio.sslproto, http.client):
        vars(module)["ssl"] = ssl
    vars(asyncio.sslproto)["SSLAgainErrors"] = (ssl.SSLWantReadError, ssl.SSLSyscallError)


def install() -> None:
    """Add the two classes now, and the rest when `ssl` is imported."""
    for module, added in ((http.client, HTTPSConnection), (urllib.request, HTTPSHandler)):
        vars(module)[added.__name__] = added
        vars(module)["__all__"].append(added.__name__)
    standard.provide("_ssl", "ssl")
    when_imported("ssl", _share)
