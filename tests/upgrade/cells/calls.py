"""Uses each codec of the host, and the calls of WASI. It prints only what is the same each time."""

import datetime
import decimal
import errno
import io
import os
import select
import sqlite3
import sys
import time

import matplotlib.pyplot as plt
import pandas as pd
from PIL import Image


def failure(work):
    try:
        work()
    except OSError as error:
        return errno.errorcode.get(error.errno, "OSError")


table = pd.DataFrame(
    {
        "count": [1, 2**40],
        "share": [0.5, None],
        "name": ["Åse", None],
        "kind": pd.Categorical(["a", "b"]),
        "when": pd.to_datetime(["2024-02-29 12:00", "1969-12-31 23:59"], utc=True),
        "day": [datetime.date(2024, 2, 29), None],
        "price": [decimal.Decimal("1.25"), decimal.Decimal("-3.50")],
        "tags": [["x", "y"], []],
    }
)
for compression in None, "snappy", "gzip", "brotli", "lz4", "zstd":
    table.to_parquet("table.parquet", compression=compression)
    back = pd.read_parquet("table.parquet")
    print(compression, back.to_dict("list"), [str(kind) for kind in back.dtypes])
print(pd.read_parquet("table.parquet", columns=["name"]).shape)
print(failure(lambda: pd.read_parquet(io.BytesIO(b"PAR1 not a table PAR1"))))

for name, mode in ("photo.jpg", "RGB"), ("grey.jpg", "L"), ("photo.webp", "RGBA"):
    Image.new("RGB", (40, 24), (240, 144, 48)).convert(mode).save(name)
    with Image.open(name) as photo:
        colour = [level // 32 for level in photo.convert("RGB").getpixel((5, 5))]
        print(photo.format, photo.mode, photo.size, colour)

plt.figure(figsize=(2, 1)).gca().plot([1, 3, 2])
plt.show()

os.makedirs("folder/inner")
fd = os.open("folder/file", os.O_RDWR | os.O_CREAT | os.O_EXCL)
print(os.write(fd, b"abcdef"), os.lseek(fd, 2, os.SEEK_SET), os.read(fd, 2), os.lseek(fd, 0, 1))
print(os.pwrite(fd, b"Z", 0), os.pread(fd, 3, 0), os.isatty(fd))
os.ftruncate(fd, 4)
os.fsync(fd)
print(os.fstat(fd).st_size, select.select([fd], [], [], 0)[0] == [fd])
os.close(fd)
with open("folder/file", "ab") as appended:
    appended.write(b"!")
os.utime("folder/file", (1_000_000_000, 1_500_000_000))
os.rename("folder/file", "folder/moved")
print(os.stat("folder/moved").st_mtime, os.lstat("folder/moved").st_size)
print(sorted((entry.name, entry.is_dir()) for entry in os.scandir("folder")))
print(failure(lambda: os.rmdir("folder")), failure(lambda: os.mkdir("folder")))
print(failure(lambda: os.stat("missing")), failure(lambda: os.readlink("folder/moved")))
print(failure(lambda: os.rename("folder/moved", "/tmp/moved")), failure(lambda: os.read(fd, 1)))
print(failure(lambda: os.mkdir("/packages/x")), failure(lambda: os.symlink("folder", "link")))
os.unlink("folder/moved")
os.rmdir("folder/inner")
print(os.listdir("folder"))

with sqlite3.connect("locks.db") as db:
    db.execute("create table t as select 42")
print(db.execute("select * from t").fetchall())

began = time.monotonic()
time.sleep(0.01)
print(time.monotonic() - began >= 0.01, time.time() > 1.7e9, time.process_time() >= 0)
print(os.urandom(16) != os.urandom(16), input())
print("to standard error", file=sys.stderr)
