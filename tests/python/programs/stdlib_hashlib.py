"""What `hashlib` and `hmac` get from OpenSSL."""

import array
import hashlib
import hmac
import io
from collections.abc import Callable


def attempt(work: Callable[..., object], *args: object, **options: object) -> None:
    try:
        print(work(*args, **options))
    except (ValueError, TypeError, OverflowError) as error:
        print(type(error).__name__)


data = bytes(range(251)) * 5000
aliases = ["SHA-256", "Sha3-256", "RIPEMD160", "sha512-256", "BLAKE2b512", "rmd160", "SHA2-512/224"]
for name in sorted(hashlib.algorithms_available - {"shake_128", "shake_256"}) + aliases:
    first = hashlib.new(name, b"a", usedforsecurity=False)
    second = first.copy()
    second.update(memoryview(data)[1:])
    second.update(array.array("H", [1, 2]))
    print(name, first.name, first.digest_size, first.block_size, first.hexdigest()[:16])
    print(second.hexdigest()[:16], hashlib.file_digest(io.BytesIO(data), name).hexdigest()[:16])
    print(hmac.new(b"k" * 200, b"m", name).hexdigest()[:16], hmac.digest(b"k", b"m", name)[:8])
    print(hashlib.pbkdf2_hmac(name, b"p" * 150, bytearray(b"salt"), 50, 70).hex()[-24:])

print(hashlib.pbkdf2_hmac(hash_name="sha1", password=b"", salt=b"", iterations=4096).hex())
print(hashlib.scrypt(b"password", salt=b"NaCl", n=1024, r=8, p=2).hex())
print(hashlib.scrypt(b"", salt=b"", n=16, r=1, p=1, dklen=5).hex())
attempt(hashlib.new, "nothing")
attempt(hashlib.new, "sm3", "text")
attempt(hashlib.pbkdf2_hmac, "nothing", b"", b"", 1)
attempt(hashlib.pbkdf2_hmac, "sha1", "text", b"", 1)
for rounds, length in (0, 1), (1, 0), (1.5, 1), (2**40, 1):
    attempt(hashlib.pbkdf2_hmac, "sha1", b"", b"", rounds, length)
for change in (
    {"n": 3},
    {"n": 2**20},
    {"r": 0},
    {"p": -1},
    {"maxmem": 100},
    {"dklen": 0},
    {"n": 2.0},
):
    attempt(hashlib.scrypt, b"", salt=b"", **{"n": 16, "r": 8, "p": 1} | change)
