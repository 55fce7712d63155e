"""The files that native Pillow wrote, beside the pixels that it read from them."""

from pathlib import Path

import numpy as np
from PIL import Image

for pixels in sorted(Path("data").glob("*.png")):
    with Image.open(pixels.with_suffix("")) as image, Image.open(pixels) as expected:
        print(pixels.stem, image.format, image.mode, image.size, getattr(image, "n_frames", 1))
        difference = np.abs(np.asarray(image.convert("RGBA"), int) - expected)
        print(image.info.get("dpi"), difference.mean() < 1)
