"""The digests and key derivations of `_hashlib`, on the host's services."""

import copy
import functools
import hashlib
from collections.abc import Buffer, Callable
from operator import index
from typing import Any, NamedTuple, Self

from .. import services

_LARGEST_INT = 2**31 - 1
_SCRYPT_DEFAULT_MEMORY = 32 << 20
# A call copies its body, so a long input goes in pieces.
_PIECE = 1 << 20


class UnsupportedDigestmodError(ValueError):
    """No digest has that name."""

    __module__ = "_hashlib"


class _Digest(NamedTuple):
    name: str
    on_host: str
    size: int
    block: int
    aliases: str = ""


_DIGESTS = (
    _Digest("md5", "md5", 16, 64, "ssl3-md5"),
    _Digest("md5-sha1", "md5-sha1", 36, 64),
    _Digest("sha1", "sha1", 20, 64, "sha-1 ssl3-sha1"),
    _Digest("sha224", "sha224", 28, 64, "sha-224 sha2-224"),
    _Digest("sha256", "sha256", 32, 64, "sha-256 sha2-256"),
    _Digest("sha384", "sha384", 48, 128, "sha-384 sha2-384"),
    _Digest("sha512", "sha512", 64, 128, "sha-512 sha2-512"),
    _Digest("sha512_224", "sha512-224", 28, 128, "sha-512/224 sha2-512/224"),
    _Digest("sha512_256", "sha512-256", 32, 128, "sha-512/256 sha2-512/256"),
    _Digest("sha3_224", "sha3-224", 28, 144),
    _Digest("sha3_256", "sha3-256", 32, 136),
    _Digest("sha3_384", "sha3-384", 48, 104),
    _Digest("sha3_512", "sha3-512", 64, 72),
    _Digest("shake_128", "shake128", 0, 168, "shake-128"),
    _Digest("shake_256", "shake256", 0, 136, "shake-256"),
    _Digest("blake2b", "blake2b512", 64, 128, "blake2b-512"),
    _Digest("blake2s", "blake2s256", 32, 64, "blake2s-256"),
    _Digest("ripemd160", "ripemd160", 20, 64, "ripemd ripemd-160 rmd160"),
    _Digest("sm3", "sm3", 32, 64),
)


def _find(name: str) -> _Digest | None:
    """OpenSSL's names are in any case, and Python's own are not."""
    for digest in _DIGESTS:
        if name == digest.name or name.lower() in (digest.on_host, *digest.aliases.split()):
            return digest
    return None


def _bytes_of(data: Any) -> memoryview:
    if not isinstance(data, Buffer):
        raise TypeError(f"a bytes-like object is required, not {type(data).__name__!r}")
    view = memoryview(data)
    if not view.c_contiguous:
        raise BufferError("memoryview: underlying buffer is not C-contiguous")
    return view.cast("B") if view.nbytes else memoryview(b"")


def _call(service: str, header: dict[str, object], *body: memoryview) -> services.Answer:
    try:
        return services.call(service, header, *body)
    except services.ServiceError as error:
        if error.code == "ERR_OUT_OF_MEMORY":
            raise MemoryError(f"{service}: {error}") from None
        raise


class HASH:
    """A digest under way. It holds the state that the host gave for the input so far."""

    __module__ = "_hashlib"

    def __init__(
        self, digest: _Digest, /, data: Any = b"", *, usedforsecurity: bool = True
    ) -> None:
        del usedforsecurity  # Natively it matters only in FIPS mode.
        self.name, self.digest_size, self.block_size = digest.name, digest.size, digest.block
        self._header: dict[str, object] = {"algorithm": digest.on_host, "state": ""}
        self.update(data)

    def update(self, data: Any, /) -> None:
        """Add to the input."""
        if isinstance(data, str):
            raise TypeError("Strings must be encoded before hashing")
        view = _bytes_of(data)
        for start in range(0, len(view), _PIECE):
            state = _call("absorb", self._header, view[start : start + _PIECE]).header
            self._header = self._header | {"state": state}

    def digest(self) -> bytes:
        """The digest of the input so far."""
        return bytes(_call("digest", self._header).body)

    def hexdigest(self) -> str:
        """The same in hexadecimal."""
        return self.digest().hex()

    def copy(self) -> Self:
        """One that goes on by itself from the same input."""
        return copy.copy(self)

    def __repr__(self) -> str:
        return f"<{self.name} _hashlib.HASH object @ {id(self):#x}>"


def constructor(name: str) -> Callable[..., Any]:
    """For a name that none of the built-in digests has."""
    digest = _find(name)
    if digest is None:
        raise ValueError(f"unsupported hash algorithm {name}")
    if digest.name in hashlib.algorithms_guaranteed:
        return functools.partial(hashlib.new, digest.name)
    return functools.partial(HASH, digest)


def _derive(service: str, password: Any, salt: Any, **header: object) -> bytes:
    salt = _bytes_of(salt)
    return bytes(
        _call(service, header | {"salt_length": len(salt)}, salt, _bytes_of(password)).body
    )


def _positive(number: int, subject: str) -> int:
    if index(number) < 1:
        raise ValueError(f"{subject} must be greater than 0.")
    if number > _LARGEST_INT:
        raise OverflowError(f"{subject} is too great.")
    return index(number)


def pbkdf2_hmac(name: object, password: Any, salt: Any, rounds: int, length: int | None) -> bytes:
    """As `hashlib.pbkdf2_hmac`."""
    if not isinstance(name, str):
        kind = type(name).__name__
        raise TypeError(f"pbkdf2_hmac() argument 'hash_name' must be str, not {kind}")
    digest = _find(name)
    if digest is None or not digest.size:
        raise UnsupportedDigestmodError(f"unsupported hash algorithm {name}")
    rounds = _positive(rounds, "iteration value")
    length = _positive(digest.size if length is None else length, "key length")
    return _derive("pbkdf2", password, salt, algorithm=digest.on_host, rounds=rounds, length=length)


def scrypt(
    password: Any, salt: Any, costs: tuple[int, int, int], memory: int, length: int
) -> bytes:
    """As `hashlib.scrypt`, whose `n`, `r` and `p` are the costs."""
    n, r, p, memory, length = map(index, (*costs, memory, length))
    if min(n, r, p) < 0:
        raise ValueError("Cannot convert negative int")
    if n < 2 or n.bit_count() != 1:
        raise ValueError("n must be a power of 2.")
    if not 0 <= memory <= _LARGEST_INT:
        raise ValueError(f"maxmem must be positive and at most {_LARGEST_INT}")
    if not 0 < length <= _LARGEST_INT:
        raise ValueError(f"dklen must be at least 1 and at most {_LARGEST_INT}")
    if not r or not p:
        raise ValueError("Invalid parameter combination for n, r, p and maxmem")
    if n.bit_length() > 16 * r or 128 * r * (n + 2 + p) > (memory or _SCRYPT_DEFAULT_MEMORY):
        raise ValueError("[digital envelope routines] memory limit exceeded")
    return _derive("scrypt", password, salt, n=n, r=r, p=p, length=length)
