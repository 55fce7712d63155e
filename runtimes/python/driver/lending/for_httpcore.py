"""Has the host send what reaches httpcore's pools, which httpx uses.

A `Wire` would not do, since it cannot be awaited.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ..patching import replace
from ..services import Answer, ServiceError
from . import calls, trust
from .exchange import (
    INVALID,
    NOT_CONNECTED,
    REFUSED,
    Call,
    Exchange,
    Head,
    block_on,
    blocking_call,
    message,
    origin,
)

_FIRST_BACKOFF = 0.5
_ERRORS = {
    **dict.fromkeys((*NOT_CONNECTED, *REFUSED, "ERR_TLS"), "ConnectError"),
    **dict.fromkeys(INVALID, "LocalProtocolError"),
    "ERR_CONNECT_TIMEOUT": "ConnectTimeout",
    "ETIMEDOUT": "ReadTimeout",
    "ECONNRESET": "RemoteProtocolError",
    "ERR_HTTP": "RemoteProtocolError",
}


def install(core: Any) -> None:
    """Change the package once it has loaded."""

    def handle_request(self: Any, request: Any) -> Any:
        with _Transfer(core, request).guarded() as transfer:
            transfer.begin(self, blocking_call, _blocking_sleep)
            for piece in request.stream:
                block_on(transfer.write(piece))
            return block_on(transfer.finish(_BlockingBody))

    async def handle_async_request(self: Any, request: Any) -> Any:
        async with calls.semaphore(self, self._max_connections):
            with _Transfer(core, request).guarded() as transfer:
                transfer.begin(self, calls.submit, asyncio.sleep)
                async for piece in request.stream:
                    await transfer.write(piece)
                return await transfer.finish(_AwaitedBody)

    async def aclose(self: Any) -> None:
        """The pool has no connections, and the original would need anyio."""

    replace(core.ConnectionPool, "handle_request", handle_request)
    replace(core.AsyncConnectionPool, "handle_async_request", handle_async_request)
    replace(core.AsyncConnectionPool, "aclose", aclose)


class _Transfer:
    """An exchange, with httpcore's timeouts and errors."""

    def __init__(self, core: Any, request: Any) -> None:
        self._core, self._request = core, request
        self._timeouts = request.extensions.get("timeout", {})
        self._exchange: Any = None

    @contextmanager
    def guarded(self, timeout: str = "ReadTimeout") -> Iterator["_Transfer"]:
        """Ends the exchange on any failure, and raises the host's as httpcore's."""
        try:
            yield self
        except BaseException as error:
            self.close()
            if not isinstance(error, ServiceError):
                raise
            name = timeout if error.code == "ETIMEDOUT" else _ERRORS.get(error.code, "ReadError")
            raise getattr(self._core, name)(message(error)) from None

    def begin(self, pool: Any, call: Call, sleep: Callable[[float], Awaitable[None]]) -> None:
        request, url = self._request, self._request.url
        scheme = url.scheme.decode()
        if scheme not in ("http", "https"):
            raise self._core.UnsupportedProtocol(
                f"Request URL has an unsupported protocol '{scheme}://'."
                if scheme
                else "Request URL is missing an 'http://' or 'https://' protocol."
            )
        _check_route(pool, request)
        if scheme == "https":
            trust.check(pool._ssl_context)
        if not url.target.startswith(b"/"):
            trust.refuse("A target that is not a path")
        self._exchange = Exchange(
            partial(_with_retries, call, sleep, pool._retries),
            request.method.decode(),
            origin(scheme, url.host.decode(), url.port) + url.target.decode(),
            [(name.decode("latin-1"), value.decode("latin-1")) for name, value in request.headers],
            self._timeouts.get("connect"),
        )

    async def write(self, piece: bytes) -> None:
        with self.guarded("WriteTimeout"):
            await self._exchange.write(piece, self._timeouts.get("write"))

    async def finish(self, body: Callable[["_Transfer"], object]) -> Any:
        head: Head = await self._exchange.finish(self._timeouts.get("read"))
        headers = [(name.encode(), value.encode("latin-1")) for name, value in head.headers]
        extensions = {
            "http_version": head.version.replace("2.0", "2").encode(),
            "reason_phrase": head.reason.encode("latin-1", "replace"),
        }
        return self._core.Response(
            head.status, headers=headers, content=body(self), extensions=extensions
        )

    async def read(self) -> bytes:
        with self.guarded():
            return bytes(await self._exchange.read(self._timeouts.get("read")))

    def close(self) -> None:
        if self._exchange:
            self._exchange.close()


class _BlockingBody:
    def __init__(self, transfer: _Transfer) -> None:
        self._transfer = transfer

    def __iter__(self) -> Iterator[bytes]:
        while piece := block_on(self._transfer.read()):
            yield piece

    def close(self) -> None:
        self._transfer.close()


class _AwaitedBody:
    def __init__(self, transfer: _Transfer) -> None:
        self._transfer = transfer

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while piece := await self._transfer.read():
            yield piece

    async def aclose(self) -> None:
        self._transfer.close()


def _check_route(pool: Any, request: Any) -> None:
    if pool._proxy or hasattr(pool, "_proxy_url"):
        trust.refuse_proxy()
    settings = {
        "uds": pool._uds,
        "local_address": pool._local_address,
        "network_backend": type(pool._network_backend).__name__
        not in ("SyncBackend", "AutoBackend"),
        "sni_hostname": request.extensions.get("sni_hostname"),
    }
    for name, value in settings.items():
        if value:
            trust.refuse(name)


async def _with_retries(
    call: Call, sleep: Callable[[float], Awaitable[None]], retries: int, service: str, *rest: Any
) -> Answer:
    """As httpcore's `retries`, which repeats only a request that could not connect."""
    for attempt in range(retries if service in ("http_request", "http_open") else 0):
        try:
            return await call(service, *rest)
        except ServiceError as error:
            if error.code not in NOT_CONNECTED:
                raise
        await sleep(_FIRST_BACKOFF * 2 ** (attempt - 1) if attempt else 0)
    return await call(service, *rest)


async def _blocking_sleep(seconds: float) -> None:
    time.sleep(seconds)  # noqa: ASYNC251 - `block_on` runs it, and no loop.
