"""The ciphers that protect PDFs, which run in the host."""

from .. import services

BLOCK = 16


def aes_cbc_encrypt(key: bytes, iv: bytes, data: bytes) -> bytes:
    """Encrypt whole blocks, and add no padding."""
    return _call("aes_cbc", data, key=list(key), iv=list(iv), encrypt=True)


def aes_cbc_decrypt(key: bytes, iv: bytes, data: bytes) -> bytes:
    """Decrypt whole blocks, and remove no padding."""
    return _call("aes_cbc", data, key=list(key), iv=list(iv), encrypt=False)


def rc4(key: bytes, data: bytes) -> bytes:
    """Encrypt or decrypt, which in RC4 are the same."""
    return _call("rc4", data, key=list(key))


def _call(service: str, data: bytes, **header: object) -> bytes:
    try:
        return bytes(services.call(service, header, data).body)
    except services.ServiceError as error:
        kind = MemoryError if error.code == "ERR_OUT_OF_MEMORY" else ValueError
        raise kind(f"cannot apply the PDF's cipher: {error}") from None
