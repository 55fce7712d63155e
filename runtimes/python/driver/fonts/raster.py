"""Measures and draws a line of glyphs in whole pixels, where Pillow's own FreeType code would."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.ft2font import LoadFlags, RenderMode
from matplotlib.transforms import Affine2D

from . import shaping
from .shaping import Line

Pair = tuple[int, int]


class Box(NamedTuple):
    """In pixels from the start of the baseline, with y upwards."""

    left: int
    bottom: int
    right: int
    top: int

    @property
    def size(self) -> Pair:
        """Its width and height."""
        return self.right - self.left, self.top - self.bottom


def pixels(length: int) -> int:
    """Round a length in 64ths to pixels."""
    return (length + 32) >> 6


def bounds(line: Line, flags: LoadFlags) -> Box:
    """The box around the ink and the baseline."""
    left = bottom = top = 0
    right = max(0, pixels(line.advance))
    for glyph in line.glyphs:
        x, y = pixels(glyph.x), pixels(glyph.y)
        x0, y0, x1, y1 = glyph.font.load_glyph(glyph.number, flags).bbox
        left, bottom = min(left, x + (x0 >> 6)), min(bottom, y + (y0 >> 6))
        right, top = max(right, x - (-x1 >> 6)), max(top, y - (-y1 >> 6))
    return Box(left, bottom, right, top)


def corner(line: Line, flags: LoadFlags) -> Pair:
    """The left and top of the glyphs' bitmaps. Without antialiasing they lie inside `bounds`."""
    left = top = 0
    for glyph in line.glyphs:
        bitmap = _bitmap(glyph, flags)
        left, top = min(left, pixels(glyph.x) + bitmap.left), max(top, pixels(glyph.y) + bitmap.top)
    return left, top


def _bitmap(glyph: shaping.Glyph, flags: LoadFlags) -> Any:
    mode = RenderMode.MONO if flags == LoadFlags.TARGET_MONO else RenderMode.NORMAL
    return glyph.font._render_glyph(glyph.number, flags, mode)


def fill(line: Line, flags: LoadFlags, size: Pair, pen: Pair) -> Any:
    """The coverage, from 0 to 255. The baseline starts at `pen`, in 64ths from the top left."""
    mask = np.zeros(size[::-1], np.uint8)
    gain = 255 if flags == LoadFlags.TARGET_MONO else 1
    for glyph in line.glyphs:
        bitmap = _bitmap(glyph, flags)
        x, y = pixels(pen[0] + glyph.x) + bitmap.left, -pixels(pen[1] + glyph.y) - bitmap.top
        ink = bitmap.buffer[max(0, -y) :, max(0, -x) :]
        under = mask[max(0, y) :, max(0, x) :][: ink.shape[0], : ink.shape[1]]
        ink = ink[: under.shape[0], : under.shape[1]].astype(np.uint16) * gain
        under[:] = ink + (under * (255 - ink) + 127) // 255
    return mask


def stroke(line: Line, flags: LoadFlags, size: Pair, pen: Pair, width: float, filled: bool) -> Any:
    """The same for the glyphs' outlines, which reach `width` pixels to each side."""
    # At 72 dots an inch a point is a pixel.
    renderer = RendererAgg(*size, 72)
    style = renderer.new_gc()
    style.set_linewidth(2 * width)
    style.set_joinstyle("round")
    style.set_snap(False)
    for glyph in line.glyphs:
        place = Affine2D().translate(pixels(pen[0] + glyph.x), size[1] + pixels(pen[1] + glyph.y))
        renderer.draw_path(
            style, shaping.outline(glyph, flags), place, (0, 0, 0) if filled else None
        )
    return np.asarray(renderer.buffer_rgba())[..., 3].copy()
