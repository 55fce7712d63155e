"""Turns text into placed glyphs, with the FreeType, HarfBuzz and Raqm that matplotlib has."""

import functools
import io
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.font_manager import FontPath
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.path import Path

from . import shipped

_MARK = "\N{LEFT-TO-RIGHT MARK}"
_END = "\N{POP DIRECTIONAL ISOLATE}"
_STARTS = {
    None: "\N{FIRST STRONG ISOLATE}",
    "ltr": "\N{LEFT-TO-RIGHT ISOLATE}",
    "rtl": "\N{RIGHT-TO-LEFT ISOLATE}",
}

# Raqm stops at the end of a paragraph, so it gets characters that no font has in place of these.
_BREAKS, _NOT_CHARACTERS = "\n\r\x1c\x1d\x1e\x85\u2029", "".join(map(chr, range(0xFDD0, 0xFDD7)))
_HIDE, _REVEAL = str.maketrans(_BREAKS, _NOT_CHARACTERS), str.maketrans(_NOT_CHARACTERS, _BREAKS)


class Face(NamedTuple):
    """One font of a file."""

    file: str | bytes
    """The path of a shipped file, or the contents of any other, which may change or go."""
    number: int = 0


class Glyph(NamedTuple):
    """A glyph, and its place in 64ths of a pixel, with y upwards."""

    font: FT2Font
    number: int
    """0 is the box that a font draws for what it lacks."""
    characters: str
    x: int
    y: int


class Line(NamedTuple):
    """Glyphs from left to right, and how far they move the pen."""

    glyphs: list[Glyph]
    advance: int


@functools.lru_cache(shipped.MOST_KEPT_OPEN)
def opened(face: Face, fallbacks: tuple[FontPath, ...] = ()) -> FT2Font:
    """The font, which others share: set its size before each use."""
    others = [FT2Font(path.path, face_index=path.face_index) for path in fallbacks]
    file = io.BytesIO(face.file) if isinstance(face.file, bytes) else face.file
    return FT2Font(file, face_index=face.number, _fallback_list=others)


def fallbacks(face: Face, text: str) -> tuple[FontPath, ...]:
    """The shipped fonts that have what `face` lacks of `text`."""
    font = opened(face)
    lacking = [character for character in set(text) if not font.get_char_index(ord(character))]
    return (
        shipped.fallbacks(lacking, text, bold=shipped.is_bold(font.style_name)) if lacking else ()
    )


def shape(
    face: Face,
    size: float,
    text: str,
    direction: str | None = None,
    features: Sequence[str] | None = None,
    language: str | None = None,
) -> Line:
    """Lay a line out, at `size` pixels to the em."""
    others = fallbacks(face, text)
    font = opened(face, others) if others else opened(face)
    font.set_size(size, 72)
    # matplotlib takes no direction, and does not tell where the pen ends. These invisible
    # characters give the first, and the place of the last one is the second.
    marked = _MARK + _STARTS[direction] + text.translate(_HIDE) + _END + _MARK
    items = font._layout(marked, LoadFlags.NO_HINTING, features=features, language=language)
    glyphs = [
        Glyph(
            item.ft_object,
            item.glyph_index,
            item.char.translate(_REVEAL),
            round(item.x * 64),
            round(item.y * 64),
        )
        for item in items
    ]
    if not glyphs:
        return Line([], 0)
    last = glyphs[-1]
    if font.get_char_index(ord(" ")) or font.get_char_index(ord(_MARK)):
        return Line(glyphs[2:-2], last.x)
    # Without a space to draw them with, HarfBuzz leaves invisible characters out.
    return Line(
        glyphs, last.x + last.font.load_glyph(last.number, LoadFlags.NO_HINTING).horiAdvance
    )


def outline(glyph: Glyph, flags: LoadFlags) -> Path:
    """The glyph's outline in pixels, from its own origin."""
    glyph.font.load_glyph(glyph.number, flags)
    return Path(*glyph.font.get_path())
