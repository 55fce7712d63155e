"""Splits reportlab's text into what its font can draw, and clusters that are drawn as outlines.

A cluster is what a reader takes for one character: a letter with its marks, a syllable, an emoji.
"""

import functools
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

import regex
from reportlab.lib.rl_accel import fp_str

from .. import current
from . import missing, scripts, shipped, type3
from .shaping import Face

# A consonant that ends in a virama may join the next one.
_CLUSTER = regex.compile(r"(?:\X(?<=\p{ccc=9}\u200d?)(?=\p{L}))*\X")
# The character sets of the CJK fonts that a PDF's reader supplies.
_CODECS = {"chs": "gbk", "cht": "cp950", "jpn": "cp932", "kor": "cp949"}


def width(font: Any, text: str, size: float, native: Callable[[str], float]) -> float:
    """The width of `text` in points. `native` measures what the font itself draws."""
    # A long word is measured and broken by characters, and must not break before a mark.
    if len(text) == 1 and unicodedata.category(text) == "Mn":
        return 0
    return sum(
        native(run) if isinstance(run, str) else run.width * size / type3.EM
        for run in _runs(font, text)
    )


def operators(writer: Any, font: Any, text: str, native: Callable[[str], str]) -> str:
    """The operators that show `text`. `native` gives those for what the font itself draws."""
    document, size, parts = writer._canvas._doc, fp_str(writer._fontsize), []
    selected = None
    for run in [*_runs(font, text), ""]:
        if scripts.RIGHT_TO_LEFT.search(run if isinstance(run, str) else run.text):
            current.notify(
                "reportlab neither joins Arabic letters nor writes from right to left, so the "
                "PDF's Arabic or Hebrew is wrong. matplotlib and Pillow draw them rightly."
            )
        if isinstance(run, type3.Cluster):
            name, code = type3.Fonts.of(document).place(run)
            parts += [f"/{name} {size} Tf"] * (name != selected) + [f"<{code:02x}> Tj"]
            selected = name
            continue
        if selected:
            # A TrueType font selects itself again, if it is told that none of its parts is current.
            writer._curSubset, selected = -1, None
            if not font._dynamicFont:
                parts.append(f"{document.getInternalFontName(font.fontName)} {size} Tf")
        if run:
            parts.append(native(run))
            for character in run:
                if not _has(font, character):
                    missing.report(character)
    return " ".join(parts)


def _runs(font: Any, text: str) -> Iterator[str | type3.Cluster]:
    plain, language = "", shipped.language_of(text)
    for characters in _CLUSTER.findall(text):
        if cluster := _as_outlines(font, characters, language):
            if plain:
                yield plain
            plain = ""
            yield cluster
        else:
            plain += characters
    if plain:
        yield plain


@functools.lru_cache(8192)
def _as_outlines(font: Any, characters: str, language: str | None) -> type3.Cluster | None:
    """Nothing, if the font draws the cluster rightly, or no other does."""
    if not scripts.SHAPED.search(characters) and all(_has(font, each) for each in characters):
        return None
    if font._dynamicFont:
        face = Face(font.face._ttf_data, int(font.face.subfontNameX.lstrip(b"-") or 0))
    else:
        face = Face(shipped.with_same_widths(font.fontName) or shipped.DEJAVU.format("Sans"))
    return type3.cluster(face, characters, language)


def _has(font: Any, character: str) -> bool:
    if font._dynamicFont:
        return ord(character) in font.face.charToGlyph or character == "\N{NO-BREAK SPACE}"
    if font._multiByte:
        codecs = [_CODECS[font.language]]
    else:
        codecs = [each.encName for each in (font, *font.substitutionFonts)]
    return any(_encodes(character, codec) for codec in codecs)


def _encodes(character: str, codec: str) -> bool:
    try:
        character.encode(codec)
    except UnicodeEncodeError:
        return False
    return True
