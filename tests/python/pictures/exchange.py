"""Saves pictures in each mode and compression, and describes saved ones. Runs natively too.

Usage: python exchange.py save|describe FOLDER
"""

import hashlib
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image

SIZE = (45, 37)
LOSSLESS = ("tiff_lzw", "tiff_adobe_deflate", "packbits", "lzma", "zstd")
FAXES = ("group3", "group4", "tiff_ccitt")
MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "YCbCr", "I;16", "I;16B", "I", "F")
PREDICTOR = 317
FILL_ORDER = 266


def picture(mode: str, size: tuple[int, int] = SIZE) -> Image.Image:
    """Noise with runs in it, from the same bytes on every machine."""
    length = len(Image.new(mode, size).tobytes())
    choose = random.Random(mode)
    data = bytearray()
    while len(data) < length:
        data += choose.randbytes(choose.randrange(9))
        data += choose.choice([b"\0", b"\xff", b"\x41"]) * choose.randrange(len(mode) * 9)
    if mode == "F":
        return Image.frombytes("I", size, data).convert("F")
    image = Image.frombytes(mode, size, data)
    if mode == "P":
        image.putpalette(choose.randbytes(768))
    return image


def cases() -> Iterator[tuple[str, Image.Image, dict[str, Any]]]:
    """A file's name, its picture and the options to save it with."""
    for mode in MODES:
        for compression in LOSSLESS + (FAXES if mode == "1" else ()):
            options = {"compression": compression, "strip_size": 700, "dpi": (300, 150)}
            yield f"{mode}-{compression}.tif", picture(mode), options
    for mode, predictor in ("RGB", 2), ("I;16", 2), ("I", 2), ("F", 3):
        options = {"compression": "tiff_lzw", "tiffinfo": {PREDICTOR: predictor}}
        yield f"{mode}-predicted.tif", picture(mode), options
    for mode in "L", "RGB", "CMYK", "YCbCr":
        options = {"compression": "jpeg", "quality": 80, "strip_size": 700}
        yield f"{mode}-jpeg.tif", picture(mode), options
    # Its runs are longer than the longest code.
    wide = picture("1", (9, 5)).resize((9000, 5))
    for compression in FAXES:
        options = {"compression": compression, "tiffinfo": {FILL_ORDER: 2}}
        yield f"wide-{compression}.tif", wide, options
    # Its strip fills LZW's table several times.
    options = {"compression": "tiff_lzw", "strip_size": 1 << 20, "description": "é and text"}
    yield "long.tif", picture("L", (300, 300)), options
    pages = [picture("1"), picture("RGBA", (20, 50))]
    yield "pages.tif", picture("L"), {"compression": "tiff_lzw", "append_images": pages}
    for mode in "L", "LA", "RGB", "RGBA", "CMYK", "YCbCr", "I;16":
        yield f"{mode}.jp2", picture(mode), {}
    yield "tiles.j2k", picture("RGB"), {"tile_size": (16, 16), "mct": 1}


def save(folder: str) -> None:
    """Write every case."""
    Path(folder).mkdir(exist_ok=True)
    for name, image, options in cases():
        image.save(Path(folder, name.replace(";", "")), **options)


def describe(folder: str) -> None:
    """Print a line for each page of each file."""
    for name in sorted(path.name for path in Path(folder).iterdir()):
        with Image.open(Path(folder, name)) as image:
            for page in range(getattr(image, "n_frames", 1)):
                image.seek(page)
                colours = image.convert("RGB") if image.mode == "P" else image
                pixels = hashlib.sha256(colours.tobytes()).hexdigest()[:16]
                tags = getattr(image, "tag_v2", {})
                chosen = [tags.get(tag) for tag in (259, 266, 270, 278, 282, 283, 317)]
                print(name, image.mode, image.size, pixels, chosen)


if __name__ == "__main__":
    {"save": save, "describe": describe}[sys.argv[1]](sys.argv[2])
