"""`compression.zstd`, and the archives that are built on it."""

import io
import random
import shutil
import tarfile
import zipfile
from collections.abc import Callable
from pathlib import Path

from compression import zstd

Parameter = zstd.CompressionParameter
generator = random.Random(7)
text = "".join(f"row {n},{generator.random()}\n" for n in range(60_000)).encode()


def attempt(work: Callable[[], object]) -> None:
    try:
        print(work())
    except Exception as error:  # noqa: BLE001
        print(type(error).__name__, error)


print(zstd.compress(b"").hex(), zstd.compress(b"abcd").hex())
for data in b"a", text, generator.randbytes(2_500_000), bytes(3_000_000):
    packed = zstd.compress(data)
    print(zstd.get_frame_info(packed), zstd.get_frame_size(packed + b"rest") == len(packed))
    print(zstd.decompress(packed + packed) == data + data)
sizes = [len(zstd.compress(text[:200_000], level)) for level in (-5, 1, 17)]
print(sizes == sorted(sizes, reverse=True))

# Any cutting of the input and the output gives the same data.
for _ in range(8):
    packer, unpacker = zstd.ZstdCompressor(), zstd.ZstdDecompressor()
    packed = result = b""
    source = io.BytesIO(text[:500_000])
    while piece := source.read(generator.choice([1, 999, 200_000])):
        packed += packer.compress(piece, generator.choice([packer.CONTINUE, packer.FLUSH_BLOCK]))
    source = io.BytesIO(packed + packer.flush() + b"tail")
    while not unpacker.eof:
        piece = source.read(generator.choice([3, 200_000])) if unpacker.needs_input else b""
        result += unpacker.decompress(piece, generator.choice([-1, 0, 7, 50_000]))
    print(result == text[:500_000], unpacker.unused_data + source.read(), end=" ")
attempt(lambda: unpacker.decompress(b""))

dictionary = zstd.ZstdDict(text[:5000], is_raw=True)
for given in dictionary, dictionary.as_digested_dict, dictionary.as_prefix:
    packed = zstd.compress(text[:4000], zstd_dict=given)
    print(len(packed) < 50, zstd.decompress(packed, given) == text[:4000])
attempt(lambda: zstd.decompress(packed))

options = {Parameter.checksum_flag: 1, Parameter.content_size_flag: 0, Parameter.window_log: 20}
packed = zstd.compress(text, options=options | {Parameter.strategy: zstd.Strategy.lazy})
print(zstd.get_frame_info(packed), Parameter.window_log.bounds())
attempt(lambda: zstd.decompress(packed[:-1] + bytes([packed[-1] ^ 1])))
attempt(lambda: zstd.decompress(packed[:-9]))
attempt(lambda: zstd.decompress(packed, options={zstd.DecompressionParameter.window_log_max: 10}))
attempt(lambda: zstd.decompress(b"not zstd at all"))
attempt(lambda: zstd.compress(b"", 99))
attempt(lambda: zstd.compress(b"", options={Parameter.hash_log: 99}))
attempt(lambda: zstd.ZstdDict(b"no dictionary"))
attempt(lambda: zstd.get_frame_info(b"no"))
packer = zstd.ZstdCompressor()
packer.set_pledged_input_size(3)
attempt(lambda: zstd.get_frame_info(packer.compress(b"abc") + packer.flush()))
packer.set_pledged_input_size(3)
attempt(lambda: packer.compress(b"ab") + packer.flush())

for mode in "wt", "at":
    with zstd.open("notes.zst", mode, encoding="utf-8") as notes:
        notes.write(f"é {mode}\n")
with zstd.open("notes.zst", "rt", encoding="utf-8") as notes:
    print(list(notes))

Path("folder").mkdir()
Path("folder/rows.csv").write_bytes(text)
shutil.unpack_archive(shutil.make_archive("all", "zstdtar", "folder"), "copy")
print(Path("copy/rows.csv").read_bytes() == text)
with tarfile.open("piped.tar.zst", "w|zst") as tar:
    tar.add("folder")
with tarfile.open("piped.tar.zst", "r|*") as tar:
    print([(member.name, member.size) for member in tar])
with zipfile.ZipFile("all.zip", "w", zipfile.ZIP_ZSTANDARD) as archive:
    archive.writestr("rows.csv", text)
with zipfile.ZipFile("all.zip") as archive, archive.open("rows.csv") as rows:
    print(archive.testzip(), rows.readline(), sum(1 for _ in rows))
