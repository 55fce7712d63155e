"""The text of a PDF's pages, in reading order or in rows and columns, for `pdftotext`."""

import io
import itertools
import math
import statistics
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LAParams, LTChar, LTFigure, LTPage, LTTextBox, LTTextLine
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import dict_value, list_value
from pdfminer.psparser import LIT

# So that a search for "office" finds it, however it was typeset.
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
# A gap wider than a character begins a new column. The order of paragraphs is not needed.
_IN_COLUMNS = LAParams(char_margin=1.0, boxes_flow=None)
# In points. It bounds the length of a line on a page with tiny text.
_NARROWEST_CHARACTER = 1.0
_MOST_BLANK_LINES = 4


def pages(pdf: bytes, password: str) -> list[PDFPage]:
    """Open a PDF."""
    return list(PDFPage.get_pages(io.BytesIO(pdf), password=password))


def texts(chosen: list[PDFPage], keeps_layout: bool) -> Iterator[str]:
    """Each page's text. What is written in another direction follows the main text."""
    fonts = PDFResourceManager()
    device = PDFPageAggregator(fonts)
    for page in chosen:
        PDFPageInterpreter(fonts, device).process_page(page)
        parts = _by_direction(device.get_result())
        yield "".join(map(_in_rows if keeps_layout else _in_order, parts)).translate(_LIGATURES)


def has_right_to_left(text: str) -> bool:
    """Whether it has letters that pdfminer, which reads from left to right, has reversed."""
    return any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in set(text))


def has_typed_entries(page: PDFPage) -> bool:
    """Whether it has form fields, typed comments or stamps, which are not in its own text."""
    kinds = (dict_value(note).get("Subtype") for note in list_value(page.annots or []))
    return any(kind in (LIT("Widget"), LIT("FreeText"), LIT("Stamp")) for kind in kinds)


def _characters(container: LTPage | LTFigure) -> Iterator[LTChar]:
    for item in container:
        if isinstance(item, LTFigure):
            yield from _characters(item)
        elif isinstance(item, LTChar):
            yield item


def _without_overprints(characters: Iterator[LTChar]) -> Iterator[LTChar]:
    """Bold type is sometimes faked by printing a character again, slightly moved."""
    # For each character at each size, the squares of a grid that lie around its printings.
    taken: dict[tuple[str, float], set[tuple[int, int]]] = defaultdict(set)
    for character in characters:
        if step := round(min(character.width, character.height) / 4, 2):
            squares = taken[character.get_text(), step]
            x, y = int(character.x0 / step), int(character.y0 / step)
            if (x, y) in squares:
                continue
            squares.update(itertools.product((x - 1, x, x + 1), (y - 1, y, y + 1)))
        yield character


def _by_direction(page: LTPage) -> list[LTPage]:
    """A page for each direction of writing, turned upright, since pdfminer reads no other."""
    groups: dict[int, list[LTChar]] = defaultdict(list)
    on_the_page = filter(page.is_voverlap, filter(page.is_hoverlap, _characters(page)))
    for character in _without_overprints(on_the_page):
        angle = math.atan2(character.matrix[1], character.matrix[0])
        groups[round(angle / (math.pi / 2)) % 4].append(character)
    parts = []
    for quarters, characters in sorted(groups.items(), key=lambda group: -len(group[1])):
        part = LTPage(page.pageid, page.bbox)
        part.extend(characters)
        for item in [part, *part] * quarters:
            item.set_bbox((item.y0, -item.x1, item.y1, -item.x0))
        parts.append(part)
    return parts


def _boxes(page: LTPage, settings: LAParams) -> list[LTTextBox]:
    page.analyze(settings)
    return [item for item in page if isinstance(item, LTTextBox)]


def _in_order(page: LTPage) -> str:
    paragraphs = ([line.get_text().strip() for line in box] for box in _boxes(page, LAParams()))
    return "".join("\n".join(lines) + "\n\n" for lines in paragraphs)


def _in_rows(page: LTPage) -> str:
    pieces = [line for box in _boxes(page, _IN_COLUMNS) for line in box]
    if not pieces:
        return ""
    rows: list[list[LTTextLine]] = []
    for piece in sorted(pieces, key=lambda piece: -piece.y0):
        if rows and piece.voverlap(rows[-1][0]) > min(piece.height, rows[-1][0].height) / 2:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    left = min(piece.x0 for piece in pieces)
    pitch = statistics.median(piece.width / len(piece.get_text()) for piece in pieces)
    lines: list[str] = []
    for above, row in zip([rows[0], *rows], rows, strict=False):
        gap = (above[0].y0 - row[0].y1) / max(row[0].height, 1)
        lines += [""] * min(int(gap), _MOST_BLANK_LINES)
        lines.append(_row(row, left, max(pitch, _NARROWEST_CHARACTER)))
    return "\n".join(lines) + "\n"


def _row(pieces: list[LTTextLine], left: float, pitch: float) -> str:
    text = ""
    for piece in sorted(pieces, key=lambda piece: piece.x0):
        column = round((piece.x0 - left) / pitch)
        text = (text and text + "  ").ljust(column) + piece.get_text().rstrip()
    return text
