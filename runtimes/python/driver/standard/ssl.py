"""Stands in for `_ssl`. A context can be made and set up, but only the host speaks TLS."""

import errno
import os
from typing import Any, NoReturn, Self

from ..compat.refusals import no_network, refuse_network
from . import ssl_constants as constants

globals().update({name: value for name, value in vars(constants).items() if name[0] != "_"})

# Packages refuse to load with an old version, or with another library.
OPENSSL_VERSION = "OpenSSL 3.5.0 (a stand-in without TLS)"
OPENSSL_VERSION_NUMBER = 0x30500000
OPENSSL_VERSION_INFO = _OPENSSL_API_VERSION = (3, 5, 0, 0, 0)
_DEFAULT_CIPHERS = (
    "@SECLEVEL=2:ECDH+AESGCM:ECDH+CHACHA20:ECDH+AES:DHE+AES:!aNULL:!eNULL:!aDSS:!SHA1:!AESCCM"
)

_PURPOSES = (
    (129, "serverAuth", "TLS Web Server Authentication", "1.3.6.1.5.5.7.3.1"),
    (130, "clientAuth", "TLS Web Client Authentication", "1.3.6.1.5.5.7.3.2"),
)
_PROTOCOLS = {value for name, value in vars(constants).items() if name.startswith("PROTOCOL_")}
_VERSIONS = {value for name, value in vars(constants).items() if name.startswith("PROTO_")}


class SSLError(OSError):
    """An error occurred in the SSL implementation."""

    __module__ = "ssl"

    def __str__(self) -> str:
        return self.strerror if isinstance(self.strerror, str) else str(self.args)


def _error(name: str, *bases: type) -> type:
    return type(name, (SSLError, *bases), {"__module__": "ssl"})


SSLCertVerificationError = _error("SSLCertVerificationError", ValueError)
SSLEOFError = _error("SSLEOFError")
SSLSyscallError = _error("SSLSyscallError")
SSLWantReadError = _error("SSLWantReadError")
SSLWantWriteError = _error("SSLWantWriteError")
SSLZeroReturnError = _error("SSLZeroReturnError")


def _needs_openssl(*_args: object, **_kwargs: object) -> NoReturn:
    """For a question that only OpenSSL could answer."""
    raise OSError(errno.ENOTSUP, f"ssl here knows no certificates or ciphers. {no_network()}")


def _for_a_connection(*_args: object, **_kwargs: object) -> None:
    """For a setting that only a connection would use."""


def _expect_pem(path: Any, complaint: str) -> None:
    with open(os.fspath(path), "rb") as file:
        if b"-----BEGIN " not in file.read():
            raise SSLError(constants.SSL_ERROR_SSL, complaint)


class _Setting:
    """An attribute that is a descriptor, since `ssl` reaches it with `super().name.__set__`."""

    def __init__(self, default: object, allowed: set[int] | None = None) -> None:
        self._default, self._allowed = default, allowed

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name = name

    def __get__(self, context: Any, _owner: type | None = None) -> Any:
        return self if context is None else context._settings.get(self._name, self._default)

    def __set__(self, context: Any, value: Any) -> None:
        if self._allowed and value not in self._allowed:
            raise ValueError(f"invalid value for {self._name}")
        context._settings[self._name] = value


class _SSLContext:
    _settings: dict[str, Any]

    options = _Setting(
        constants.OP_ALL
        | constants.OP_NO_SSLv3
        | constants.OP_NO_COMPRESSION
        | constants.OP_CIPHER_SERVER_PREFERENCE
        | constants.OP_ENABLE_MIDDLEBOX_COMPAT
    )
    minimum_version = _Setting(constants.PROTO_TLSv1_2, _VERSIONS)
    maximum_version = _Setting(constants.PROTO_MAXIMUM_SUPPORTED, _VERSIONS)
    verify_flags = _Setting(constants.VERIFY_X509_TRUSTED_FIRST)
    _host_flags = _Setting(constants.HOSTFLAG_NO_PARTIAL_WILDCARDS)
    _msg_callback = _Setting(None)
    keylog_filename = _Setting(None)
    num_tickets = _Setting(2)
    post_handshake_auth = _Setting(default=False)
    protocol = _Setting(None)
    security_level = 2
    sni_callback = _Setting(None)

    def __new__(cls, protocol: int) -> Self:
        if protocol not in _PROTOCOLS:
            raise ValueError(f"invalid or unsupported protocol version {protocol}")
        context = super().__new__(cls)
        is_client = protocol == constants.PROTOCOL_TLS_CLIENT
        mode = constants.CERT_REQUIRED if is_client else constants.CERT_NONE
        context._settings = {"protocol": protocol, "check_hostname": is_client, "verify_mode": mode}
        return context

    @property
    def check_hostname(self) -> bool:
        return bool(self._settings["check_hostname"])

    @check_hostname.setter
    def check_hostname(self, wanted: bool) -> None:
        self._settings["check_hostname"] = bool(wanted)
        if wanted and self._settings["verify_mode"] == constants.CERT_NONE:
            self._settings["verify_mode"] = constants.CERT_REQUIRED

    @property
    def verify_mode(self) -> int:
        return int(self._settings["verify_mode"])

    @verify_mode.setter
    def verify_mode(self, mode: int) -> None:
        if mode not in (constants.CERT_NONE, constants.CERT_OPTIONAL, constants.CERT_REQUIRED):
            raise ValueError("invalid value for verify_mode")
        if mode == constants.CERT_NONE and self._settings["check_hostname"]:
            raise ValueError("Cannot set verify_mode to CERT_NONE when check_hostname is enabled.")
        self._settings["verify_mode"] = mode

    def load_verify_locations(
        self, cafile: Any = None, capath: Any = None, cadata: Any = None
    ) -> None:
        if cafile is None and capath is None and cadata is None:
            raise TypeError("cafile, capath and cadata cannot be all omitted")
        if cafile is not None:
            _expect_pem(cafile, "[X509: NO_CERTIFICATE_OR_CRL_FOUND] no certificate or crl found")
        # `lending/trust.py` reads what has been loaded.
        roots = (cafile and os.fspath(cafile), capath, bool(cadata))
        self._settings["roots"] = {*self._settings.get("roots", ()), *roots}

    def set_default_verify_paths(self) -> None:
        self._settings["has_default_roots"] = True

    def load_cert_chain(self, certfile: Any, keyfile: Any = None, password: Any = None) -> None:
        del password
        for path in (certfile, keyfile or certfile):
            _expect_pem(path, "[SSL] PEM lib")
        self._settings["has_certificate"] = True

    def load_dh_params(self, path: Any, /) -> None:
        _expect_pem(path, "[PEM: NO_START_LINE] no start line")

    _wrap_socket = _wrap_bio = refuse_network
    cert_store_stats = get_ca_certs = get_ciphers = get_groups = session_stats = _needs_openssl
    _set_alpn_protocols = set_ecdh_curve = _for_a_connection
    set_ciphers = set_ciphersuites = set_groups = _for_a_connection
    set_client_sigalgs = set_server_sigalgs = _for_a_connection
    set_psk_client_callback = set_psk_server_callback = _for_a_connection


class MemoryBIO:
    """A queue of bytes."""

    def __init__(self) -> None:
        self._bytes = bytearray()
        self._is_ended = False

    @property
    def pending(self) -> int:
        """How many bytes wait."""
        return len(self._bytes)

    @property
    def eof(self) -> bool:
        """Whether all that will be written has been read."""
        return self._is_ended and not self._bytes

    def read(self, size: int = -1, /) -> bytes:
        """Take bytes from the front."""
        taken = bytes(self._bytes if size < 0 else self._bytes[:size])
        del self._bytes[: len(taken)]
        return taken

    def write(self, data: Any, /) -> int:
        """Add bytes at the end."""
        if self._is_ended:
            raise SSLError(constants.SSL_ERROR_SSL, "cannot write() after write_eof()")
        self._bytes += memoryview(data)
        return memoryview(data).nbytes

    def write_eof(self) -> None:
        """Say that no more will be written."""
        self._is_ended = True


class SSLSession:
    """Only a connection makes one."""


def txt2obj(txt: object, name: bool = False) -> tuple[int, str, str, str]:
    """One of `ssl.Purpose`, by its identifier, or by its name if that is allowed."""
    for purpose in _PURPOSES:
        if txt in (purpose if name else purpose[-1:]):
            return purpose
    _needs_openssl()


def nid2obj(nid: int, /) -> tuple[int, str, str, str]:
    """One of `ssl.Purpose`, by OpenSSL's number."""
    return txt2obj(nid, name=True)


def get_default_verify_paths() -> tuple[str, str, str, str]:
    """Where OpenSSL would look for certificates."""
    return "SSL_CERT_FILE", "/etc/ssl/cert.pem", "SSL_CERT_DIR", "/etc/ssl/certs"


get_sigalgs = _test_decode_cert = _needs_openssl
RAND_add = _for_a_connection
RAND_bytes = os.urandom
RAND_status = lambda: True  # noqa: E731 - a `def` could not have this name.
