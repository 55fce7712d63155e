"""The object behind Pillow's `FreeTypeFont`. Its public names and arguments are Pillow's."""

import functools
import math
import os
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.ft2font import FaceFlags, Kerning, LoadFlags
from PIL import Image
from PIL.ImageFont import Layout

from .. import current
from . import missing, raster, scripts, shaping, shipped
from .raster import pixels
from .shaping import Face, Glyph, Line

Text = str | bytes | bytearray
Pair = tuple[int, int]


class Font:
    """A face at one size. Lengths are in 64ths of a pixel until `pixels` rounds them."""

    def __init__(
        self,
        filename: str | bytes,
        size: float,
        index: int = 0,
        encoding: str = "",
        font_bytes: bytes = b"",
        layout_engine: int = Layout.BASIC,
    ) -> None:
        if encoding not in ("", "unic"):
            raise OSError(f"fonts are read as Unicode here, and not as encoding={encoding!r}")
        self._face = self._unvaried = Face(
            _file(filename) if filename else bytes(font_bytes), index
        )
        self._size, self._is_shaped = float(size), layout_engine == Layout.RAQM
        try:
            font = shaping.opened(self._face)
            if not font.scalable:
                raise OSError("a font of bitmaps, such as Noto Color Emoji, cannot be drawn here")
            font.set_size(self._size, 72)
        except (RuntimeError, ValueError) as error:
            raise OSError(f"the font cannot be used: {error}") from None
        # FreeType's scale has 16 bits after the point.
        scale = round(int(size * 64) * 0x10000 / font.units_per_EM) / 0x10000
        self.family, self.style, self.glyphs = font.family_name, font.style_name, font.num_glyphs
        self.ascent = math.ceil(round(font.ascender * scale) / 64)
        self.descent = math.ceil(round(-font.descender * scale) / 64)
        self.height = pixels(round(font.height * scale))
        self.x_ppem = self.y_ppem = pixels(int(size * 64))

    def getlength(self, text: Text, mode: str | None = None, *layout: Any) -> int:
        """How far the text moves the pen. `layout` is the direction, features and language."""
        return self._lay_out(text, mode, *layout).advance

    def getsize(self, text: Text, mode: str | None, *layout_and_anchor: Any) -> tuple[Pair, Pair]:
        """The size of the text's box, and its corner's offset from the anchor."""
        *layout, anchor = layout_and_anchor
        line = self._lay_out(text, mode, *layout)
        box = raster.bounds(line, _flags(mode))
        return box.size, self._offset(line, box, anchor)

    def render(
        self,
        text: Text,
        fill: Callable[[int, int], Any],
        mode: str | None,
        direction: str | None,
        features: Sequence[str] | None,
        language: str | None,
        stroke_width: float,
        stroke_filled: bool,
        anchor: str | None,
        ink: int,
        start: tuple[float, float],
    ) -> tuple[Any, Pair]:
        """The text as an image that `fill` makes, and its offset from the anchor."""
        line, flags = self._lay_out(text, mode, direction, features, language), _flags(mode)
        if mode == "RGBA" and FaceFlags.COLOR in shaping.opened(self._face).face_flags:
            raise OSError("a font's own colours cannot be drawn here: leave out embedded_color")
        box = raster.bounds(line, flags)
        x, y = (_round_away(side - stroke_width) for side in self._offset(line, box, anchor))
        width, height = box.size
        size = (
            width + math.ceil(2 * stroke_width + start[0]),
            height + math.ceil(2 * stroke_width + start[1]),
        )
        image = fill(*size)
        if not (line.glyphs and all(size)):
            return image, (x, y)
        for glyph in line.glyphs:
            if not glyph.number:
                missing.report(glyph.characters[0])
        left, top = raster.corner(line, flags) if mode == "1" else (box.left, box.top)
        pen = (
            _round_away(64 * (stroke_width + start[0] - left)),
            _round_away(-64 * (stroke_width + start[1] + top)),
        )
        if stroke_width:
            mask = raster.stroke(line, flags, size, pen, stroke_width, stroke_filled)
        else:
            mask = raster.fill(line, flags, size, pen)
        drawn = Image.fromarray(mask)
        if mode == "RGBA":
            coloured = Image.new("RGBA", size, tuple((ink & 0xFFFFFF).to_bytes(3, "little")))
            coloured.putalpha(drawn)
            drawn = coloured
        image.paste(drawn.im, (0, 0, *size))
        return image, (x, y)

    def _lay_out(
        self,
        text: Text,
        mode: str | None,
        direction: str | None = None,
        features: Sequence[str] | None = None,
        language: str | None = None,
    ) -> Line:
        if isinstance(text, bytes):
            text = text.decode("utf-8" if self._is_shaped else "latin-1")
        if not isinstance(text, str):
            raise TypeError("expected string or bytes")
        if not self._is_shaped:
            if (direction, features, language) != (None, None, None):
                raise KeyError("direction, features and language need Layout.RAQM")
            # The default font has this layout and few characters. What it lacks may need shaping.
            if not shaping.fallbacks(self._face, text):
                return self._lay_out_plainly(text, _flags(mode))
        if direction == "ttb":
            raise ValueError("direction='ttb' is not available here: draw one character a line")
        if direction not in (None, "ltr", "rtl"):
            raise ValueError("direction must be either 'rtl', 'ltr' or 'ttb'")
        return shaping.shape(self._face, self._size, text, direction, features, language)

    def _lay_out_plainly(self, text: str, flags: LoadFlags) -> Line:
        """`Layout.BASIC`: a glyph for each character, in order."""
        if scripts.SHAPED.search(text):
            current.notify(
                "Layout.BASIC does not join or order the letters of scripts such as Hindi and "
                "Thai, so they are drawn wrongly. Leave layout_engine out."
            )
        font = shaping.opened(self._face)
        font.clear()
        font.set_size(self._size, 72)
        glyphs: list[Glyph] = []
        x = 0
        for character in text:
            number = font.get_char_index(ord(character))
            if glyphs and glyphs[-1].number and number:
                # Pillow rounds the kerning to pixels, and then counts it as 64ths.
                x += pixels(font.get_kerning(glyphs[-1].number, number, Kerning.DEFAULT))
            glyphs.append(Glyph(font, number, character, x, 0))
            x += font.load_glyph(number, flags).horiAdvance
        return Line(glyphs, x)

    def _offset(self, line: Line, box: raster.Box, anchor: str | None) -> Pair:
        across = {"l": 0, "m": pixels(line.advance // 2), "r": pixels(line.advance)}
        middle = pixels(32 * (self.ascent - self.descent))
        up = {
            "a": self.ascent,
            "t": box.top,
            "m": middle,
            "s": 0,
            "b": box.bottom,
            "d": -self.descent,
        }
        anchor = "la" if anchor is None else anchor
        if len(anchor) == 2 and not line.glyphs:
            return 0, 0
        if len(anchor) != 2 or anchor[0] not in across or anchor[1] not in up:
            raise ValueError(f"bad anchor specified: {anchor}")
        return box.left - across[anchor[0]], up[anchor[1]] - box.top

    def getvarnames(self) -> list[bytes]:
        """The names of a variable font's styles."""
        from . import variations

        return [name.encode() for name, _ in variations.styles(self._unvaried)]

    def getvaraxes(self) -> list[dict[str, Any]]:
        """A variable font's axes."""
        from . import variations

        return variations.axes(self._unvaried)

    def setvarname(self, number: int) -> None:
        """Take the style with this number, which counts from 1."""
        from . import variations

        self.style, values = variations.styles(self._unvaried)[number - 1]
        self.setvaraxes(values)

    def setvaraxes(self, values: list[float]) -> None:
        """Take these values on the axes."""
        from . import variations

        if not isinstance(values, list):
            raise TypeError("argument must be a list")
        self._face = variations.instance(self._unvaried, tuple(values))


def _flags(mode: str | None) -> LoadFlags:
    return LoadFlags.TARGET_MONO if mode == "1" else LoadFlags.DEFAULT


def _round_away(number: float) -> int:
    """Rounds as C does: halves go away from zero."""
    return int(math.copysign(math.floor(abs(number) + 0.5), number))


def _file(filename: str | bytes) -> str | bytes:
    path = os.path.realpath(os.fsdecode(filename))
    if not os.path.isfile(path):
        raise OSError("cannot open resource")
    if path.startswith(shipped.FOLDER + "/"):
        return path
    status = os.stat(path)
    return _contents(path, status.st_mtime_ns, status.st_size)


@functools.lru_cache(4)
def _contents(path: str, *_version: int) -> bytes:
    """Fonts of many sizes from one file share its bytes."""
    with open(path, "rb") as file:
        return file.read()
