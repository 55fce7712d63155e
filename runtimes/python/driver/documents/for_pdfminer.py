"""What `pdfminer.pdfdocument` imports in place of `cryptography` and its own slow RC4.

`add_wheels.py` points its imports here. There is only as much as that one module uses.
"""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace

from . import ciphers

algorithms = SimpleNamespace(AES=bytes)
modes = SimpleNamespace(CBC=bytes)


def default_backend() -> None:
    """There is no choice of one."""


class Cipher:
    """AES in CBC mode. pdfminer gives each encryptor or decryptor all of its data at once."""

    def __init__(self, key: bytes, iv: bytes, backend: None = None) -> None:
        self._key, self._iv = key, iv

    def encryptor(self) -> SimpleNamespace:
        return self._context(ciphers.aes_cbc_encrypt)

    def decryptor(self) -> SimpleNamespace:
        return self._context(ciphers.aes_cbc_decrypt)

    def _context(self, apply: Callable[[bytes, bytes, bytes], bytes]) -> SimpleNamespace:
        def update(data: bytes) -> bytes:
            # A damaged stream can end in part of a block, which is then left out, as natively.
            return apply(self._key, self._iv, data[: len(data) - len(data) % ciphers.BLOCK])

        return SimpleNamespace(update=update, finalize=lambda: b"")


class Arcfour:
    """RC4. pdfminer makes one for each string or stream."""

    def __init__(self, key: bytes) -> None:
        self.encrypt = self.decrypt = partial(ciphers.rc4, key)
