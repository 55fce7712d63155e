"""Checks with native pyarrow and Pillow the files that the sandbox wrote into a folder."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import samples
from PIL import Image

folder = Path(sys.argv[1])
for name, table in samples.tables().items():
    ours = pd.read_parquet(folder / f"{name}.parquet")
    table.to_parquet(folder / "native.parquet")
    theirs = pd.read_parquet(folder / "native.parquet")
    pd.testing.assert_frame_equal(ours, theirs, obj=name)
    assert ours.attrs == theirs.attrs, name
for codec in ("none", "gzip", "brotli", "lz4", "zstd"):
    assert pd.read_parquet(folder / f"{codec}.parquet").n.sum() == 4_999_950_000, codec

picture = samples.picture()
for name, mode, tolerance in [
    ("rgb.jpg", "RGB", 2),
    ("grey.jpg", "L", 2),
    ("rgba.webp", "RGBA", 0),
]:
    with Image.open(folder / name) as image:
        assert (image.mode, image.getexif()[0x0112]) == (mode, 6), name
        assert np.abs(np.asarray(image, int) - picture.convert(mode)).mean() <= tolerance, name
print("all read back")
