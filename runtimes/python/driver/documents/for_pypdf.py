"""Gives pypdf its ciphers. Without `cryptography` it has no AES, and only a slow RC4."""

import logging
import os
from types import ModuleType

from ..patching import when_imported
from . import ciphers
from .ciphers import BLOCK

_ZEROS = bytes(BLOCK)


def install() -> None:
    """Replace the provider that pypdf has fallen back on."""
    when_imported("pypdf._crypt_providers", _provide)


def _provide(providers: ModuleType) -> None:
    vars(providers).update(
        crypt_provider=("cellkeep", "1"),
        CryptAES=Aes,
        CryptRC4=Rc4,
        aes_cbc_encrypt=ciphers.aes_cbc_encrypt,
        aes_cbc_decrypt=ciphers.aes_cbc_decrypt,
        # pypdf asks for ECB only of one block, where that is the same as CBC from zeros.
        aes_ecb_encrypt=lambda key, block: ciphers.aes_cbc_encrypt(key, _ZEROS, block),
        aes_ecb_decrypt=lambda key, block: ciphers.aes_cbc_decrypt(key, _ZEROS, block),
        rc4_encrypt=ciphers.rc4,
        rc4_decrypt=ciphers.rc4,
    )


class Rc4:
    """Encrypts a PDF's strings and streams with RC4."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    def encrypt(self, data: bytes) -> bytes:
        return ciphers.rc4(self._key, data)

    def decrypt(self, data: bytes, *, strict: bool = True) -> bytes:
        return ciphers.rc4(self._key, data)


class Aes:
    """Encrypts them with AES. Each is a random IV and then the padded data."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    def encrypt(self, data: bytes) -> bytes:
        iv = os.urandom(BLOCK)
        return iv + ciphers.aes_cbc_encrypt(self._key, iv, _padded(data))

    def decrypt(self, data: bytes, *, strict: bool = True) -> bytes:
        iv, data = data[:BLOCK], data[BLOCK:]
        if not data:
            return b""
        if len(data) % BLOCK:
            _report("The encrypted data is not a whole number of blocks.", strict)
            data = _padded(data)
        plain = ciphers.aes_cbc_decrypt(self._key, iv, data)
        count = plain[-1]
        if not 0 < count <= BLOCK or not plain.endswith(bytes([count]) * count):
            _report("Invalid padding bytes.", strict)
        return plain[:-count]


def _padded(data: bytes) -> bytes:
    count = BLOCK - len(data) % BLOCK
    return data + bytes([count]) * count


def _report(damage: str, strict: bool) -> None:
    """Only a strict reader stops at damage. Any other warns, and reads what it can."""
    from pypdf.errors import PdfStreamError

    if strict:
        raise PdfStreamError(damage)
    logging.getLogger("pypdf").warning(damage)
