"""Turns the YCbCr samples of a TIFF into RGB."""

from typing import Any

import numpy as np
from PIL import TiffImagePlugin as tiff

_COEFFICIENTS = 529
_DEFAULT_COEFFICIENTS = (0.299, 0.587, 0.114)
_DEFAULT_RANGES = (0, 255, 128, 255, 128, 255)
# Sums are in whole numbers with this many bits of fraction, which rounds as native Pillow does.
_FRACTION = 16


def cell_of(tags: Any) -> tuple[int, int]:
    """How many pixels across and down share one colour."""
    across, down = tags.get(tiff.YCBCRSUBSAMPLING, (2, 2))
    if not {across, down} <= {1, 2, 4}:
        raise ValueError(f"YCbCr cannot be subsampled by {across} and {down}")
    return across, down


def to_rgb(block: bytes, width: int, tags: Any) -> bytes:
    """In the block, each cell has the brightness of its pixels and then its two colour samples."""
    across, down = cell_of(tags)
    columns = -(-width // across)
    cells = np.frombuffer(block, np.uint8).reshape(-1, columns, across * down + 2)
    brightness = cells[..., :-2].reshape(-1, columns, down, across).swapaxes(1, 2)
    brightness = brightness.reshape(-1, columns * across)[:, :width]
    colour = cells[..., -2:].repeat(down, axis=0).repeat(across, axis=1)[:, :width]

    ranges = [float(value) for value in tags.get(tiff.REFERENCEBLACKWHITE, _DEFAULT_RANGES)]
    y = _levels(*ranges[0:2], top=255)[brightness]
    cb = _levels(*ranges[2:4], top=127)[colour[..., 0]]
    cr = _levels(*ranges[4:6], top=127)[colour[..., 1]]
    red, green, blue = map(float, tags.get(_COEFFICIENTS, _DEFAULT_COEFFICIENTS))
    to_red, to_blue = 2 - 2 * red, 2 - 2 * blue
    changes = (
        _fixed(to_red) * cr,
        -_fixed(red * to_red / green) * cr - _fixed(blue * to_blue / green) * cb,
        _fixed(to_blue) * cb,
    )
    half = 1 << (_FRACTION - 1)
    channels = [(y + ((change + half) >> _FRACTION)).clip(0, 255) for change in changes]
    return bytes(np.stack(channels, axis=-1).astype(np.uint8).tobytes())


def _levels(zero: float, full: float, *, top: int) -> Any:
    """What each byte stands for, on a scale where `zero` is 0 and `full` is `top`."""
    levels = (np.arange(256) - int(zero)) * top / (full - zero or 1)
    return levels.clip(-4096, 4096).astype(np.int32)


def _fixed(factor: float) -> int:
    return round(min(max(factor, 0), 2) * (1 << _FRACTION))
