"""Makes a TrueType font of some glyphs of a font that has PostScript outlines."""

from collections.abc import Iterable
from typing import Any

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.ft2font import LoadFlags
from matplotlib.path import Path


def subset(path: font_manager.FontPath, glyphs: Iterable[int]) -> tuple[Any, dict[int, int]]:
    """The new font, and the index in it of each glyph."""
    source = font_manager.get_font(path)
    indices = sorted({0, *glyphs})
    names = [source.get_glyph_name(index) if index else ".notdef" for index in indices]
    outlines, metrics = {}, {}
    for index, name in zip(indices, names, strict=True):
        glyph = source.load_glyph(index, LoadFlags.NO_SCALE)
        points, codes = source.get_path()
        # They come as if the font's units were 64ths of a pixel.
        outlines[name] = _quadratic(Path(points * 64, codes))
        metrics[name] = glyph.horiAdvance, glyph.horiBearingX
    builder = FontBuilder(source.units_per_EM)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({})
    builder.setupGlyf(outlines)
    builder.setupHorizontalMetrics(metrics)
    builder.setupHorizontalHeader(ascent=source.ascender, descent=source.descender)
    builder.setupNameTable({"familyName": source.family_name, "psName": source.postscript_name})
    builder.setupPost()
    return builder.font, {index: place for place, index in enumerate(indices)}


def _quadratic(outline: Path) -> Any:
    glyph = TTGlyphPen(None)
    pen = Cu2QuPen(glyph, max_err=1, reverse_direction=True)
    steps = {Path.MOVETO: pen.moveTo, Path.LINETO: pen.lineTo, Path.CURVE4: pen.curveTo}
    for numbers, code in outline.iter_segments(simplify=False):
        if code == Path.CLOSEPOLY:
            pen.closePath()
        else:
            steps[code](*map(tuple, numbers.reshape(-1, 2)))
    return glyph.glyph()
