"""What `hashlib` gets from OpenSSL: key derivation, more digests, and other names for the rest."""

import hashlib
from typing import Any

from ..patching import Function, wrap


def pbkdf2_hmac(
    hash_name: str, password: Any, salt: Any, iterations: int, dklen: int | None = None
) -> bytes:
    """Password based key derivation function 2 (PKCS #5 v2.0) with HMAC."""
    from ..standard import openssl

    return openssl.pbkdf2_hmac(hash_name, password, salt, iterations, dklen)


def scrypt(
    password: Any, *, salt: Any, n: int, r: int, p: int, maxmem: int = 0, dklen: int = 64
) -> bytes:
    """The scrypt password-based key derivation function."""
    from ..standard import openssl

    return openssl.scrypt(password, salt, (n, r, p), maxmem, dklen)


def _find_constructor(find_built_in: Function, name: str) -> Any:
    try:
        return find_built_in(name)
    except ValueError:
        pass
    from ..standard import openssl

    return openssl.constructor(name)


def install() -> None:
    """Add them to `hashlib`, where `hmac` and `file_digest` find them too."""
    names = vars(hashlib)
    names.update(pbkdf2_hmac=pbkdf2_hmac, scrypt=scrypt)
    names["__all__"] += ("pbkdf2_hmac", "scrypt")
    names["algorithms_available"] |= {"md5-sha1", "ripemd160", "sha512_224", "sha512_256", "sm3"}
    wrap(hashlib, "__get_builtin_constructor", _find_constructor)
