"""What pdfminer uses in place of `cryptography`, its own slow RC4, and a folder of CMaps.

`add_wheels.py` points it here. There is only as much as pdfminer uses.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace
from zipimport import zipimporter

from . import ciphers

algorithms = SimpleNamespace(AES=bytes)
modes = SimpleNamespace(CBC=bytes)


def open_cmap(path: str, archive: zipimporter) -> BytesIO | None:
    """A CMap of the user's, or one in the archive. As files, those would slow a server's start."""
    for read in (Path(path).read_bytes, partial(archive.get_data, path)):
        with suppress(OSError):
            return BytesIO(read())
    return None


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
