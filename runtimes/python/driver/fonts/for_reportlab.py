"""Makes reportlab draw what its font lacks, and shape what needs it, where it would draw boxes."""

import os
from typing import Any

from ..patching import Function, when_imported, wrap
from . import scripts, shipped


def install() -> None:
    """Apply the changes when reportlab is imported."""

    def adapt_truetype(module: Any) -> None:
        wrap(module.TTFont, "__init__", _with_stand_in)
        wrap(module.TTFont, "stringWidth", _width)

    when_imported("reportlab.pdfbase.ttfonts", adapt_truetype)
    when_imported(
        "reportlab.pdfbase.pdfmetrics", lambda module: wrap(module.Font, "stringWidth", _width)
    )
    when_imported(
        "reportlab.pdfbase.cidfonts",
        lambda module: wrap(module.UnicodeCIDFont, "stringWidth", _width),
    )
    when_imported(
        "reportlab.pdfgen.textobject",
        lambda module: wrap(module.PDFTextObject, "_formatText", _format),
    )


def _is_plain(font: Any, text: str) -> bool:
    """A quick test that passes most text."""
    if font._dynamicFont:
        is_simple = not (scripts.SHAPED.search(text) or scripts.RIGHT_TO_LEFT.search(text))
        return is_simple and all(map(font.face.charToGlyph.__contains__, map(ord, text)))
    # A CJK font that is not for Unicode, or that writes downwards, is left alone.
    if font._multiByte and getattr(font, "vertical", True):
        return True
    try:
        text.encode("ascii" if font._multiByte else font.encName)
    except UnicodeEncodeError:
        return False
    return True


def _width(original: Function, font: Any, text: Any, size: float, encoding: Any = "utf8") -> Any:
    text = text.decode(encoding or "utf8") if isinstance(text, bytes) else text
    if _is_plain(font, text):
        return original(font, text, size)
    from . import pdf_text

    return pdf_text.width(font, text, size, lambda run: original(font, run, size))


def _format(original: Function, writer: Any, text: Any) -> Any:
    from reportlab.pdfbase.pdfmetrics import getFont

    font = getFont(writer._fontname)
    if isinstance(text, bytes) and (font._dynamicFont or not font._multiByte):
        text = text.decode()
    if isinstance(text, bytes) or _is_plain(font, text):
        return original(writer, text)
    from . import pdf_text

    return pdf_text.operators(writer, font, text, lambda run: original(writer, run))


def _with_stand_in(
    original: Function, font: Any, name: str, filename: Any, *args: Any, **kwargs: Any
) -> None:
    """reportlab reads only TrueType outlines, which the CJK font lacks. With the fallback, DejaVu
    does for it, and for the well-known fonts that are not here."""
    from reportlab.pdfbase.ttfonts import TTFError

    try:
        original(font, name, filename, *args, **kwargs)
    except TTFError:
        if not isinstance(filename, str | os.PathLike):
            raise
        wanted, is_cjk_itself = shipped.file_name(filename), os.fspath(filename) == shipped.CJK
        if os.path.exists(filename) and not is_cjk_itself:
            raise
        path = shipped.DEJAVU.format("Sans-Bold" if shipped.is_bold(wanted) else "Sans")
        if (found := shipped.named(wanted)) and found.endswith(".ttf"):
            path = found
        elif shipped.cjk_face(wanted) is not None:
            if not is_cjk_itself:
                shipped.tell_of_stand_in(wanted, "DejaVu Sans with Noto Sans CJK")
        elif shipped.with_same_widths(wanted):
            shipped.tell_of_stand_in(wanted, os.path.basename(path))
        else:
            raise
        original(font, name, path)
