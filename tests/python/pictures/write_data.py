"""Writes into data/ the files that Pillow cannot, with libtiff's `tiffcp` and native Pillow."""

import subprocess
import tempfile
from pathlib import Path

from exchange import picture

DATA = Path(__file__).parent / "data"
TILES = "-t -w 16 -l 32"
# Each name begins with the mode of the `picture` that it holds.
LAYOUTS = {
    "1-group3-2d": "-c g3:2d -r 99",
    "1-group3-2d-filled-reversed": "-c g3:2d:fill -f lsb2msb -r 8",
    "1-group4-tiles": f"-c g4 {TILES}",
    "L-packbits-bigtiff": "-c packbits -8",
    "RGB-lzw-predicted-planes": "-c lzw:2 -p separate -r 8",
    "RGBA-deflate-tiles-planes": f"-c zip -p separate {TILES}",
    "I;16-lzw-predicted-big-endian": "-c lzw:2 -B",
    "F-deflate-predicted-tiles": f"-c zip:3 {TILES}",
    "F-lzw-big-endian": "-c lzw -B",
}

with tempfile.TemporaryDirectory() as folder:
    source = Path(folder, "source.tif")
    for name, options in LAYOUTS.items():
        picture(name.split("-")[0]).save(source)
        target = DATA / f"{name.replace(';', '')}.tif"
        subprocess.run(["tiffcp", *options.split(), source, target], check=True)
    picture("RGB").save(source)
    subsampled = DATA / "lossy-subsampled-jpeg.tif"
    subprocess.run(["tiffcp", "-c", "jpeg", "-r", "16", source, subsampled], check=True)
picture("RGB").save(DATA / "lossy-wavelet.jp2", irreversible=True, mct=1, quality_layers=[9, 3])
