"""Takes the place of the socket under `http.client`, and so under `urllib` and `requests`.

It reads the request that the library writes, has the host send that, and writes the response out
again. All that the libraries do above their sockets is therefore their own code.
"""

import http.client
import io
import socket
from collections.abc import Callable
from typing import Any

from .. import current
from ..compat.refusals import refuse_network
from ..services import ServiceError
from . import trust
from .exchange import Exchange, Head, as_socket_error, block_on, blocking_call, origin

Translate = Callable[[ServiceError], Exception]

_AFTER_SENDING = ("ETIMEDOUT", "ECONNRESET")
"""A socket would raise these when the response is read, and the rest when it connects."""
_WINDOW = 1024
"""How much is copied at a time in search of a line's end."""


def connect(connection: Any, context: Any) -> None:
    """Does the work of `HTTPConnection.connect`, or with a context that of `HTTPSConnection`."""
    try:
        check_route(connection)
        trust.check(context)
    except ServiceError as error:
        raise as_socket_error(error) from None
    connection.sock = Wire(connection, "https" if context else "http")


def check_route(connection: Any) -> None:
    """Refuse a connection that is to take a way of its own."""
    if connection._tunnel_host or getattr(connection, "proxy", None):
        trust.refuse_proxy()
    if connection.source_address:
        trust.refuse("source_address")


def socket_error(error: ServiceError) -> Exception:
    """What `http.client` would have raised before a response began."""
    if error.code == "ECONNRESET":
        return http.client.RemoteDisconnected(str(error))
    return as_socket_error(error)


class Wire:
    """Carries one request after another. It holds nothing of the host's between them."""

    _failure: ServiceError | None

    def __init__(
        self,
        connection: Any,
        scheme: str,
        translate: Translate = socket_error,
        *,
        is_lazy: bool = False,
    ) -> None:
        """A lazy one ends a request when its response is read, with the timeout set by then."""
        self._origin = origin(scheme, connection.host, connection.port)
        self._translate, self._is_lazy = translate, is_lazy
        is_given = isinstance(connection.timeout, int | float | None)
        self.settimeout(connection.timeout if is_given else socket.getdefaulttimeout())
        self._connect_timeout = self._timeout
        self._reset()

    def settimeout(self, seconds: float | None) -> None:
        """Limit each wait."""
        if seconds is not None and seconds < 0:
            raise ValueError("Timeout value out of range")
        self._timeout = None if seconds is None else float(seconds)

    def gettimeout(self) -> float | None:
        """The limit of each wait."""
        return self._timeout

    def sendall(self, data: Any) -> None:
        """Take more of the request."""
        view = memoryview(data).cast("B")
        try:
            while view and not self._failure:
                view = view[self._take(view) :]
        except ServiceError as error:
            if error.code not in _AFTER_SENDING:
                self.close()
                raise self._translate(error) from None
            self._failure = error

    def makefile(self, _mode: str) -> io.BufferedReader:
        """The response to the request that was written, which lasts beyond `close`."""
        if not self._failure and self._on_line != self._surplus:
            self._failure = _invalid("The request's body is shorter than its Content-Length.")
        reader = _Response(self, self._exchange, self._failure or self._head)
        self._reset()
        return io.BufferedReader(reader)

    def close(self) -> None:
        """Drop a request whose response has not been asked for."""
        if self._exchange:
            self._exchange.close()
        self._reset()

    def setsockopt(self, *_: object) -> None:
        """The host tunes its own sockets."""

    fileno = getsockopt = getpeername = getpeercert = recv = send = refuse_network

    def _reset(self) -> None:
        self._exchange: Any = None
        self._head: Head | None = None
        self._failure = None
        self._lines: list[str] = []
        self._line = bytearray()
        self._on_line: Callable[[str], None] = self._head_line
        self._left = 0
        """How many bytes of the body, or of its chunk, have yet to come."""

    def _take(self, view: memoryview) -> int:
        """Use the start of some data, and tell how much that was."""
        if self._left:
            piece = view[: min(self._left, len(view))]
            block_on(self._exchange.write(piece, self._timeout))
            self._left -= len(piece)
            if not self._left and self._exchange.length is not None:
                self._end_request()
            return len(piece)
        if self._on_line == self._surplus:
            self._surplus("")
        start, newline, _ = bytes(view[:_WINDOW]).partition(b"\n")
        self._line += start
        if newline:
            line, self._line = self._line.decode("latin-1").removesuffix("\r"), bytearray()
            self._on_line(line)
        return len(start) + len(newline)

    def _head_line(self, line: str) -> None:
        if line.startswith((" ", "\t")) and self._lines:
            self._lines[-1] += " " + line.strip(" \t")
        elif line:
            self._lines.append(line)
        elif self._lines:
            self._begin_request(*self._lines)

    def _begin_request(self, first: str, *lines: str) -> None:
        method, _, target = first.rpartition(" ")[0].partition(" ")
        if target.startswith(("http://", "https://")) or method == "CONNECT":
            trust.refuse_proxy()
        if not target.startswith("/"):
            raise _invalid(f"The path {target!r} must begin with a slash.")
        fields = (line.partition(":") for line in lines)
        headers = [(name, value.strip(" \t")) for name, _, value in fields]
        url = self._origin + target
        self._exchange = Exchange(blocking_call, method, url, headers, self._connect_timeout)
        if self._exchange.length is None:
            self._on_line = self._chunk_line
        elif self._exchange.length:
            self._left = self._exchange.length
        else:
            self._end_request()

    def _chunk_line(self, line: str) -> None:
        if not line:
            return
        size = line.partition(";")[0].strip()
        if not size or size.strip("0123456789abcdefABCDEF"):
            raise _invalid("The request has a Transfer-Encoding, but its body is not in chunks.")
        self._left = int(size, 16)
        if not self._left:
            self._on_line = self._last_line

    def _last_line(self, line: str) -> None:
        if line:
            raise _invalid("Headers after a request's body cannot be sent.")
        self._end_request()

    def _surplus(self, _line: str) -> None:
        raise _invalid("The request's body is longer than its Content-Length.")

    def _end_request(self) -> None:
        self._on_line = self._surplus
        if not self._is_lazy:
            self._head = block_on(self._exchange.finish(self._timeout))


class _Response(io.RawIOBase):
    """The bytes that an HTTP/1.1 server would have sent."""

    def __init__(self, wire: Wire, exchange: Any, head: Head | ServiceError | None) -> None:
        self._wire, self._exchange, self._head = wire, exchange, head
        self._has_begun = self._is_chunked = self._has_length = self._has_ended = False
        self._ready = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._ready and not self._has_ended:
            self._ready = memoryview(self._next_piece() if self._has_begun else self._begin())
        count = min(len(buffer), len(self._ready))
        buffer[:count], self._ready = self._ready[:count], self._ready[count:]
        return count

    def close(self) -> None:
        if self._exchange and not self.closed:
            self._exchange.close()
        super().close()

    def _begin(self) -> bytes:
        try:
            if isinstance(self._head, ServiceError):
                raise self._head
            head = self._head or block_on(self._exchange.finish(self._wire.gettimeout()))
        except ServiceError as error:
            self._head = error
            raise self._wire._translate(error) from None
        # The first of each name counts, as in `http.client`.
        values = dict(reversed(head.headers))
        self._is_chunked = values.get("transfer-encoding", "").lower() == "chunked"
        self._has_length = "content-length" in values and not self._is_chunked
        self._has_begun = True
        version = head.version if head.version == "HTTP/1.0" else "HTTP/1.1"
        lines = [f"{version} {head.status} {head.reason}"]
        # The host has lost the names' case. Most servers write them so.
        lines += [f"{name.title()}: {value}" for name, value in head.headers]
        return "\r\n".join([*lines, "", ""]).encode("latin-1", "replace")

    def _next_piece(self) -> bytes | memoryview:
        try:
            piece: memoryview = block_on(self._exchange.read(self._wire.gettimeout()))
        except ServiceError as error:
            if error.code != "ECONNRESET" or not (self._has_length or self._is_chunked):
                raise as_socket_error(error) from None
            # The library misses the rest, and raises its own error. `read(size)` alone does not.
            if self._has_length:
                current.notify(f"A response from {self._wire._origin} was cut short.")
            self._has_ended = True
            return b""
        self._has_ended = not piece
        return b"%x\r\n%b\r\n" % (len(piece), bytes(piece)) if self._is_chunked else piece


def _invalid(text: str) -> ServiceError:
    return ServiceError(text, "ERR_INVALID_REQUEST")
