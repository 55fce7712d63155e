"""Gives urllib3's connections, which requests uses, a `Wire` in place of a socket."""

from functools import partial
from typing import Any

from urllib3 import exceptions

from ..patching import Function, replace, wrap
from ..services import ServiceError
from . import trust, wire
from .exchange import INVALID, REFUSED, as_socket_error, message


def install(urllib3: Any) -> None:
    """Change the package once it has loaded."""
    connections = urllib3.connection
    replace(connections.HTTPConnection, "connect", lambda self: _connect(self, "http"))
    replace(connections.HTTPSConnection, "connect", lambda self: _connect(self, "https"))
    # It asks whether the server has hung up on an idle connection.
    connections.wait_for_read = lambda *_, **__: False
    wrap(urllib3.Retry, "increment", _retry_unless_refused)


def _connect(connection: Any, scheme: str) -> None:
    try:
        wire.check_route(connection)
        if scheme == "https":
            _check_trust(connection)
    except ServiceError as error:
        raise _translate(connection, error) from None
    # urllib3 sets the timeout for reading only after it has written the request.
    connection.sock = wire.Wire(connection, scheme, partial(_translate, connection), is_lazy=True)
    connection.is_verified = scheme == "https"


def _check_trust(connection: Any) -> None:
    if connection.assert_fingerprint:
        trust.refuse("assert_fingerprint")
    for setting in ("server_hostname", "assert_hostname"):
        if getattr(connection, setting) not in (None, False, connection.host):
            trust.refuse(setting)
    roots = connection.ca_certs, connection.ca_cert_dir, connection.ca_cert_data
    trust.check(connection.ssl_context, roots, connection.cert_file)


def _translate(connection: Any, error: ServiceError) -> Exception:
    """What urllib3 would have made of the failure while it connected."""
    failure: Exception
    if error.code == "ENOTFOUND":
        cause: Any = as_socket_error(error)
        failure = exceptions.NameResolutionError(connection.host, connection, cause)
    elif error.code == "ERR_CONNECT_TIMEOUT":
        text = f"Connection to {connection.host} timed out. ({error})"
        failure = exceptions.ConnectTimeoutError(connection, text)
    elif error.code in ("ECONNREFUSED", *REFUSED, *INVALID):
        text = f"Failed to establish a new connection: {message(error)}"
        failure = exceptions.NewConnectionError(connection, text)
    else:
        failure = wire.socket_error(error)
    vars(failure)["_is_final"] = error.code in (*REFUSED, *INVALID)
    return failure


def _retry_unless_refused(increment: Function, retry: Any, *args: Any, **kwargs: Any) -> Any:
    error = kwargs.get("error")
    # urllib3 wraps the refusal of a proxy.
    error = getattr(error, "original_error", error)
    if getattr(error, "_is_final", False) and retry.total is not False:
        retry = retry.new(total=0)
    return increment(retry, *args, **kwargs)
