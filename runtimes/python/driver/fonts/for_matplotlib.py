"""Gives matplotlib the characters that the chosen font lacks, and tells once of what is missing.

Fonts in the workspace and the mounts come first, and then those that are shipped. matplotlib opens
every font in a list of fallbacks, so the list has only the shipped fonts that the text needs.
"""

import functools
import logging
from typing import Any

import matplotlib as mpl
from matplotlib import _mathtext, _text_helpers, cbook, font_manager
from matplotlib.font_manager import FontPath, FontProperties
from matplotlib.text import Text
from matplotlib.textpath import TextToPath

from .. import current
from ..patching import Function, replace, when_imported, wrap
from . import missing, own_files, scripts, shipped

_DUMMY_SYMBOL = "\N{CURRENCY SIGN}"
"""What mathtext draws for a character that it lacks."""

_text = ""
"""What was last laid out. matplotlib does that just before it asks for the fonts to draw it."""

_warned: set[str] = set()


def install() -> None:
    """Apply the changes."""
    # Each search for a font scores every one in this list, and matplotlib has a DejaVu of its own.
    fonts = font_manager.fontManager.ttflist
    fonts[:] = [f for f in fonts if not f.fname.startswith(shipped.FOLDER) or "/noto/" in f.fname]
    font_manager._get_font = functools.lru_cache(shipped.MOST_KEPT_OPEN)(
        font_manager._get_font.__wrapped__
    )
    wrap(Text, "_get_layout", _lay_out)
    wrap(TextToPath, "get_text_path", _outline)
    wrap(font_manager.FontManager, "_find_fonts_by_props", _with_fallbacks)
    wrap(_mathtext.UnicodeFonts, "_get_glyph", _glyph_beside_mathematics)
    replace(_text_helpers, "warn_on_missing_glyph", lambda code, _: missing.report(chr(code)))
    logging.getLogger(font_manager.__name__).addFilter(_is_news)
    logging.getLogger("matplotlib.mathtext").addFilter(
        lambda record: "does not have a glyph" not in str(record.msg)
    )
    when_imported(
        "matplotlib.backends._backend_pdf_ps",
        lambda module: wrap(module, "get_glyphs_subset", _subset_as_truetype),
    )
    when_imported(
        "matplotlib.backends.backend_ps",
        lambda module: wrap(module, "_serialize_type42", _describe_subset),
    )


def _lay_out(original: Function, text: Any, *args: Any, **kwargs: Any) -> Any:
    global _text
    _text = text.get_text()
    if "$" in _text and text.get_parse_math():
        for line in filter(cbook.is_math_text, _text.split("\n")):
            if scripts.SHAPED.search(line) or scripts.RIGHT_TO_LEFT.search(line):
                current.notify(
                    "matplotlib does not join or order the letters of scripts such as Hindi, Thai "
                    "and Arabic in a line that has $...$, so they are drawn wrongly. Put the "
                    "mathematics on a line of its own, or write a dollar sign as \\$."
                )
    return original(text, *args, **kwargs)


def _outline(
    original: Function, converter: Any, prop: Any, s: str, *args: Any, **kwargs: Any
) -> Any:
    global _text
    _text = s
    return original(converter, prop, s, *args, **kwargs)


def _with_fallbacks(
    original: Function, manager: Any, prop: Any, fontext: str = "ttf", *args: Any, **kwargs: Any
) -> list[Any]:
    own = own_files.paths(manager)
    fonts: list[Any] = original(manager, prop, fontext, *args, **kwargs)
    if fontext != "ttf":
        if any(character.isalpha() and ord(character) > 0x17F for character in _text):
            current.notify("With pdf.use14corefonts, letters that are not Latin are drawn as '?'.")
        return fonts
    fonts = fonts + [FontPath(path, 0) for path in own if path not in fonts]
    first = font_manager.get_font(fonts[0])
    if lacking := [c for c in set(_text) - {"\n"} if not first.get_char_index(ord(c))]:
        names = _expand(FontProperties._from_any(prop).get_family())
        fonts += shipped.fallbacks(lacking, _text, names, shipped.is_bold(first.style_name))
    return fonts


def _expand(families: list[str]) -> list[str]:
    """The families that were asked for, with those that a name such as `serif` stands for."""
    names: list[str] = []
    for family in families:
        is_generic = family in font_manager.font_family_aliases
        names += font_manager.FontManager._expand_aliases(family) if is_generic else [family]
    return names


def _glyph_beside_mathematics(
    original: Function, fonts: Any, fontname: str, font_class: str, sym: str
) -> Any:
    """A line with $...$ is drawn from fonts of its own, which have no list of fallbacks."""
    glyph = original(fonts, fontname, font_class, sym)
    if glyph[1] != ord(_DUMMY_SYMBOL) or sym == _DUMMY_SYMBOL:
        return glyph
    try:
        character = chr(_mathtext.get_unicode_index(sym))
    except ValueError:
        return glyph
    names = _expand(fonts.default_font_prop.get_family())
    for path in (
        *own_files.paths(font_manager.fontManager),
        *shipped.fallbacks(character, _text, names),
    ):
        if (font := font_manager.get_font(path)).get_char_index(ord(character)):
            return font, ord(character), False
    missing.report(character)
    return glyph


def _is_news(record: logging.LogRecord) -> bool:
    """Lets each warning through once, and none for a family that a shipped font stands in for."""
    if record.levelno != logging.WARNING:
        return True
    subjects = [record.getMessage()]
    if "not found" in str(record.msg) and isinstance(record.args, tuple):
        # It has several sentences for this, which each begin with a family or a list of them.
        families: Any = record.args[0]
        subjects = _expand([families] if isinstance(families, str) else families)
        if any(shipped.cjk_face(name) is not None for name in subjects):
            return False
    is_new = not _warned.issuperset(subjects)
    _warned.update(subjects)
    return is_new


def _subset_as_truetype(original: Function, fontfile: FontPath, glyphs: Any) -> Any:
    """With `pdf.fonttype` 42, matplotlib labels any font as TrueType, so it must be one."""
    with open(fontfile, "rb") as file:
        is_postscript = file.read(4) == b"OTTO" or fontfile.path == shipped.CJK
    if not is_postscript:
        return original(fontfile, glyphs)
    from . import truetype

    backend = mpl.backends._backend_pdf_ps
    return backend.SubsetResults(*truetype.subset(fontfile, glyphs))._as_cm()


def _describe_subset(original: Function, font: Any, number: int, subset: Any, data: bytes) -> Any:
    """For EPS, matplotlib measures every glyph of the whole font, which takes minutes for Noto."""
    return original(subset if "CFF " in font or "fvar" in font else font, number, subset, data)
