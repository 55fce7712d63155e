"""PDF fonts of Type 3 for reportlab, in which each glyph is the outline of a shaped cluster.

Each glyph maps back to its characters, so the text can still be searched and extracted.
"""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from matplotlib.ft2font import LoadFlags
from matplotlib.path import Path
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFStream, PDFZCompress

from . import shaping

EM = 1000
"""The units of a glyph in one em."""

_CODES = range(33, 256)
"""Word spacing would widen the glyph at 32."""

_OPERATORS = {
    int(Path.MOVETO): ("m", 1),
    int(Path.LINETO): ("l", 1),
    int(Path.CURVE3): ("c", 2),
    int(Path.CURVE4): ("c", 3),
    int(Path.CLOSEPOLY): ("h", 1),
}
"""For each code of a path: PDF's operator, and how many of the path's points it uses."""


class Cluster(NamedTuple):
    """Characters that are drawn as one glyph."""

    text: str
    width: int
    box: tuple[int, ...]
    drawing: str


def cluster(face: shaping.Face, text: str, language: str | None) -> Cluster | None:
    """Draw `text` from `face` and the shipped fonts, if they have all of it."""
    line = shaping.shape(face, EM, text, language=language)
    if not all(glyph.number for glyph in line.glyphs):
        return None
    steps: list[str] = []
    corners = [np.zeros((1, 2))]
    for glyph in line.glyphs:
        outline = shaping.outline(glyph, LoadFlags.NO_HINTING)
        points = outline.vertices + (glyph.x / 64, glyph.y / 64)
        steps += _steps(points.tolist(), outline.codes.tolist())
        corners.append(points)
    both = np.concatenate(corners)
    box = tuple(map(int, (*np.floor(both.min(0)), *np.ceil(both.max(0)))))
    return Cluster(text, round(line.advance / 64), box, " ".join(steps + ["f"] * bool(steps)))


def _steps(points: list[list[float]], codes: list[int]) -> Iterator[str]:
    at = 0
    while at < len(codes):
        operator, count = _OPERATORS[codes[at]]
        taken = [] if operator == "h" else points[at : at + count]
        if len(taken) == 2:
            # PDF has only cubic curves.
            (x, y), end = taken
            taken = [[(a + 2 * x) / 3, (b + 2 * y) / 3] for a, b in (points[at - 1], end)] + [end]
        yield "".join(f"{x:.0f} {y:.0f} " for x, y in taken) + operator
        at += count


class Fonts:
    """The clusters of one document. reportlab calls `addObjects` as it saves that."""

    def __init__(self) -> None:
        self._numbers: dict[Cluster, int] = {}

    @classmethod
    def of(cls, document: Any) -> Self:
        """Those of `document`."""
        for fonts in document.delayedFonts:
            if isinstance(fonts, cls):
                return fonts
        document.delayedFonts.append(fonts := cls())
        return fonts

    def place(self, cluster: Cluster) -> tuple[str, int]:
        """The name of the font that holds a cluster, and its code there."""
        font, at = divmod(self._numbers.setdefault(cluster, len(self._numbers)), len(_CODES))
        return f"Fallback{font}", _CODES[at]

    def addObjects(self, document: Any) -> None:
        """Write the fonts."""
        for clusters in itertools.batched(self._numbers, len(_CODES)):
            name, _ = self.place(clusters[0])
            font = _font(document, name, clusters)
            document.idToObject["BasicFonts"].dict[name] = document.Reference(font)


def _font(document: Any, name: str, clusters: tuple[Cluster, ...]) -> Any:
    def stream(content: str) -> Any:
        return document.Reference(PDFStream(content=content, filters=[PDFZCompress]))

    codes = dict(zip(_CODES, clusters, strict=False))
    procedures = {
        f"g{code}": stream(f"{each.width} 0 {' '.join(map(str, each.box))} d1 {each.drawing}\n")
        for code, each in codes.items()
    }
    boxes = np.array([each.box for each in clusters])
    box = PDFArray([*boxes.min(0)[:2].tolist(), *boxes.max(0)[2:].tolist()])
    differences = PDFArray([_CODES[0], *(f"/{glyph}" for glyph in procedures)])
    descriptor = {
        "Type": "/FontDescriptor",
        "FontName": f"/{name}",
        "Flags": 4,
        "ItalicAngle": 0,
        "FontBBox": box,
    }
    return PDFDictionary(
        {
            "Type": "/Font",
            "Subtype": "/Type3",
            "FontDescriptor": document.Reference(PDFDictionary(descriptor)),
            "FontBBox": box,
            "FontMatrix": PDFArray([1 / EM, 0, 0, 1 / EM, 0, 0]),
            "CharProcs": PDFDictionary(procedures),
            "Encoding": PDFDictionary({"Differences": differences}),
            "FirstChar": min(codes),
            "LastChar": max(codes),
            "Widths": PDFArray([each.width for each in clusters]),
            "ToUnicode": stream(_to_unicode(codes)),
        }
    )


def _to_unicode(codes: dict[int, Cluster]) -> str:
    lines = [
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
        "/CMapName /Fallback def /CMapType 2 def",
        "1 begincodespacerange <00> <ff> endcodespacerange",
    ]
    # A block may hold no more than 100.
    for block in itertools.batched(codes.items(), 100):
        pairs = [f"<{code:02x}> <{each.text.encode('utf-16-be').hex()}>" for code, each in block]
        lines += [f"{len(block)} beginbfchar", *pairs, "endbfchar"]
    return "\n".join([*lines, "endcmap CMapName currentdict /CMap defineresource pop end end\n"])
