"""Maps of files and of memory, and the libraries that use them."""

import mmap
import os
import random
import re
import struct
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd


def attempt(work: Callable[..., object], *args: object, **options: object) -> None:
    try:
        print(work(*args, **options))
    except (ValueError, TypeError, IndexError, OSError, BufferError, OverflowError) as error:
        print(type(error).__name__, getattr(error, "strerror", error))


path = Path("lines.txt")
path.write_bytes(b"".join(b"line %d %s\n" % (n, b"x" * (n % 300)) for n in range(700)) + b"end")
with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as lines:
    print(lines, len(lines), lines.size(), lines[-1], lines[5:30:3], lines[9:2:-2], lines[7:3])
    print(sum(1 for _ in iter(lines.readline, b"")), lines.tell(), lines.find(b"line"))
    lines.seek(-3, os.SEEK_END)
    print(lines.read(), lines.rfind(b"line 29", 0), next(iter(lines)))
    print(len(re.findall(rb"line \d+7 ", lines)), struct.unpack_from("<I", lines, 5))
    draw, text = random.Random(1), path.read_bytes()
    for _ in range(100):
        start, end = sorted(draw.randrange(-2000, len(text) + 9) for _ in "se")
        wanted = text[draw.randrange(len(text)) :][: draw.randrange(1, 400)]
        assert lines.find(wanted, start, end) == text.find(wanted, start, end)
        assert lines.rfind(wanted, start, end) == text.rfind(wanted, start, end)
    attempt(lines.write, b"a")
    attempt(lines.seek, -1)
    attempt(lines.__getitem__, len(lines))
    with memoryview(lines) as view:
        attempt(lines.close)
        print(view.readonly)
    for options in {}, {"offset": 1, "access": 1}, {"offset": 4096 * 999}, {"access": 9}:
        attempt(mmap.mmap, file.fileno(), 0, **options)
    with mmap.mmap(file.fileno(), 10, access=mmap.ACCESS_COPY, offset=4096) as own:
        own[:2] = b"##"
        print(own[:], path.read_bytes()[4096:4100])
attempt(lines.read)

with mmap.mmap(-1, 12) as memory:
    memory.write(b"abcdef")
    memory[11:5:-2] = b"123"
    memory.move(1, 0, 3)
    attempt(memory.write, b"x" * 7)
    attempt(memory.__setitem__, slice(0, 2), b"x")
    print(bytes(memory))

# A shared map and its file are the same bytes, with no flush.
path.write_bytes(b"0123456789")
with path.open("r+b", buffering=0) as raw, mmap.mmap(raw.fileno(), 0) as shared:
    shared[0] = ord("a")
    with memoryview(shared) as view:
        view[1:3] = b"bc"
        print(raw.read(4), shared[:4])
        view[9:] = b"j"
        raw.write(b"EF")
        print(bytes(view), subprocess.check_output(["cat", path]))
        subprocess.run(f"printf X | dd of={path} conv=notrunc status=none", shell=True, check=True)
        print(bytes(view))
    shared.resize(12)
    shared[10:] = b"kl"
print(path.read_bytes())

array: Any = np.memmap("array.bin", np.float32, "w+", shape=(3, 4))
array[:] = np.arange(12).reshape(3, 4)
reader = np.memmap("array.bin", np.float32, "r", offset=16)
array[1, 0] = -1
print(reader, reader.flags.writeable, np.fromfile("array.bin", np.float32)[:6])
array[0] = 7
array = np.memmap("array.bin", np.float32, "w+", shape=(3, 4))
print(array.sum(), reader.sum())
array[2, 3] = 5
del array, reader
print(np.fromfile("array.bin", np.float32)[-2:])

np.save("saved.npy", np.arange(6.0))
loaded = np.load("saved.npy", mmap_mode="r")
attempt(loaded.__setitem__, 0, 1)
np.load("saved.npy", mmap_mode="c")[0] = 8
np.load("saved.npy", mmap_mode="r+")[1] = 9
print(repr(loaded), np.load("saved.npy"))
np.save("saved.npy", np.ones(6))
print(loaded)

joblib.dump({"weights": np.eye(2)}, "model.joblib")
print(joblib.load("model.joblib", mmap_mode="r"))
Path("table.csv").write_text("name,size\né,1\nb,2\n")
print(pd.read_csv("table.csv", memory_map=True).to_dict("list"))
