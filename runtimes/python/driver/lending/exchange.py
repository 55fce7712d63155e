"""One HTTP request and its response, whichever library makes it.

The steps are coroutines, so that code which awaits and code which blocks share them.
"""

import errno
import socket
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar
from weakref import WeakSet

from .. import current
from ..compat.refusals import no_network
from ..services import Answer, ServiceError
from . import calls, trust

Call = Callable[..., Awaitable[Answer]]
Headers = list[tuple[str, str]]
Result = TypeVar("Result")

NOT_CONNECTED = ("ENOTFOUND", "ECONNREFUSED", "ERR_CONNECT_TIMEOUT")
REFUSED = ("ERR_NO_NETWORK", "ERR_ORIGIN_REFUSED", "ERR_NOT_HONOURED")
"""Nothing was sent, and another attempt would fare no better."""
INVALID = ("ERR_INVALID_URL", "ERR_INVALID_REQUEST")

_PIECE = 256 << 10
"""A longer body is sent in pieces. Each has the whole timeout, which must do for a slow link."""
_RESCUED_BYTES = 4 << 20
_RESCUE_SECONDS = 0.5
"""The host drops a response with its cell. This much is spent on keeping the unread ones."""


class Head(NamedTuple):
    """A response without its body."""

    version: str
    status: int
    reason: str
    headers: Headers


class Exchange:
    """Call `write` for each piece of the body, then `finish`, then `read` until it is empty."""

    def __init__(
        self, call: Call, method: str, url: str, headers: Headers, connect_timeout: float | None
    ) -> None:
        self._call = call
        self._id: str | None = None
        self._unsent = bytearray()
        self._unread: deque[memoryview] = deque()
        self._failure: ServiceError | None = None
        self._received = 0
        self._request: dict[str, Any] = {"method": method, "url": url, "headers": headers}
        self._request["connect_timeout"] = connect_timeout
        self.length = _length(headers)
        """That of the request's body, or `None` if it is sent in chunks."""

    async def write(self, data: bytes | memoryview, timeout: float | None) -> None:
        """Add to the request's body."""
        view = memoryview(data).cast("B")
        for start in range(0, len(view), _PIECE):
            self._unsent += view[start : start + _PIECE]
            if self.length is None or len(self._unsent) >= _PIECE:
                await self._flush(timeout)

    async def finish(self, timeout: float | None) -> Head:
        """End the request, and wait for the response to begin."""
        if self._id is None and self.length is not None:
            header = self._request | {"timeout": timeout}
            answer = await self._call("http_request", header, memoryview(self._unsent))
        else:
            await self._flush(timeout)
            answer = await self._call("http_finish", {"id": self._id, "timeout": timeout})
        fields = answer.header
        self._id, self._unsent = fields["id"], bytearray()
        self._keep(answer.body)
        if self._id is not None:
            _receiving.add(self)
        return Head(fields["version"], fields["status"], fields["reason"], fields["headers"])

    async def read(self, timeout: float | None) -> memoryview:
        """The next piece of the response's body, which is empty only at its end."""
        if not self._unread and not self._failure and self._id is not None:
            await self._receive(self._call, timeout)
        if self._unread:
            return self._unread.popleft()
        if self._failure:
            raise self._failure
        return memoryview(b"")

    def rescue(self, most_bytes: int, deadline: float) -> int:
        """Read ahead, for a later cell, and tell how many bytes that took."""
        before = self._received
        while self._id is not None and self._received - before < most_bytes:
            left = deadline - time.monotonic()
            try:
                block_on(self._receive(blocking_call, max(left, 0.0)))
            except ServiceError as error:
                if error.code != "ETIMEDOUT":
                    self._failure = error.with_traceback(None)
                break
            if left <= 0:
                break
        return self._received - before

    def close(self) -> None:
        """Drop what the host still holds. A later `read` is an error if some body was left."""
        _receiving.discard(self)
        if self._id is not None:
            with suppress(ServiceError):
                calls.call("http_close", {"id": self._id})

    async def _flush(self, timeout: float | None) -> None:
        if self._id is None:
            opened = await self._call("http_open", self._request | {"length": self.length})
            self._id = opened.header["id"]
        piece, self._unsent = memoryview(self._unsent), bytearray()
        if piece:
            await self._call("http_write", {"id": self._id, "timeout": timeout}, piece)

    async def _receive(self, call: Call, timeout: float | None) -> None:
        # By the offset the host can tell that the answer to a cancelled read was lost.
        header = {"id": self._id, "timeout": timeout, "offset": self._received}
        fields, piece = await call("http_read", header)
        self._keep(piece)
        if fields["done"]:
            self._id = None

    def _keep(self, piece: memoryview) -> None:
        if piece:
            self._unread.append(piece)
            self._received += len(piece)


_receiving: WeakSet[Exchange] = WeakSet()


def _rescue_unread() -> None:
    if not _receiving:
        return
    exchanges = list(_receiving)
    _receiving.clear()
    room, deadline = _RESCUED_BYTES, time.monotonic() + _RESCUE_SECONDS
    with suppress(MemoryError):
        # Each has a share, so that a large one cannot take the room of the small ones.
        for left, exchange in zip(range(len(exchanges), 0, -1), exchanges, strict=True):
            room -= exchange.rescue(max(room // left, 1), deadline)


current.cell_endings.append(_rescue_unread)


async def blocking_call(service: str, header: object, *body: memoryview) -> Answer:
    """The `call` of an exchange whose steps are given to `block_on`."""
    return calls.call(service, header, *body)


def block_on(steps: Coroutine[Any, Any, Result]) -> Result:
    """The result of a coroutine that never suspends."""
    try:
        steps.send(None)
    except StopIteration as end:
        result: Result = end.value
        return result
    raise RuntimeError("a blocking request cannot await")


def origin(scheme: str, host: str, port: int | None) -> str:
    """The start of a URL."""
    if ":" in host and not host.startswith("["):
        host = f"[{host}]"
    return f"{scheme}://{host}" if port is None else f"{scheme}://{host}:{port}"


def message(error: ServiceError) -> str:
    """The host's words, with what only Python's libraries need to be told."""
    if error.code == "ERR_NO_NETWORK":
        return no_network()
    if error.code == "ERR_TLS":
        return f"{str(error).rstrip('.')}. {trust.HOST_VERIFIES}"
    return str(error)


def as_socket_error(error: ServiceError) -> OSError:
    """What a socket would have raised."""
    text = message(error)
    match error.code:
        case "ENOTFOUND":
            return socket.gaierror(-2, text)
        case "ETIMEDOUT" | "ERR_CONNECT_TIMEOUT":
            return TimeoutError(text)
        case "ECONNREFUSED" | "ECONNRESET":
            return OSError(getattr(errno, error.code), text)
        case "ERR_ORIGIN_REFUSED":
            return PermissionError(errno.EACCES, text)
        case "ERR_NO_NETWORK" | "ERR_NOT_HONOURED":
            return OSError(errno.ENOTSUP, text)
        case "ERR_TLS":
            import ssl

            is_untrusted = "certificate" in str(error)
            kind = ssl.SSLCertVerificationError if is_untrusted else ssl.SSLError
            return kind(ssl.SSL_ERROR_SSL, text)
    return OSError(text)


def _length(headers: Headers) -> int | None:
    values = {name.lower(): value for name, value in headers}
    if "transfer-encoding" in values:
        return None
    length = values.get("content-length", "0").strip()
    if not length.isdecimal():
        raise ServiceError(f"Content-Length is {length!r}, and not a number", "ERR_INVALID_REQUEST")
    return int(length)
