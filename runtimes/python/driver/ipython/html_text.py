"""The words that a browser would show of some HTML, for a reader who has no browser."""

import re
from html.parser import HTMLParser

_MOST_CHARACTERS = 4000
"""Enough for a table of the size that pandas prints. The file has the rest."""

_CHUNK = 1 << 16
_UNSEEN = {"audio", "style", "svg", "template", "title", "video"}
_BLOCKS = re.compile("blockquote|br|caption|d[dt]|div|figcaption|h[1-6r]|li|p|pre|section|table|tr")


def of(html: str) -> str:
    """A line for each paragraph or row, with `|` between the cells of a table.

    A page that a script or a frame fills in has only stand-by words, and so gives none.
    """
    if re.search("<(script|iframe)", html, re.IGNORECASE):
        return ""
    reader = _Reader()
    for start in range(0, len(html), _CHUNK):
        reader.feed(html[start : start + _CHUNK])
        if len(text := reader.text()) > _MOST_CHARACTERS:
            whole_lines = text[:_MOST_CHARACTERS].rsplit("\n", 1)[0]
            return f"{whole_lines}\n[The rest is in the saved file.]"
    reader.close()
    return reader.text()


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._parts: list[str] = []
        self._unseen = 0
        self._keeps_lines = False
        self._row = 0
        self._column = 0
        self._spanned_until: dict[int, int] = {}
        """For each column of the table, the first row that no earlier cell reaches into."""

    def text(self) -> str:
        lines = (" ".join(line.split()) for line in "".join(self._parts).split("\n"))
        return "\n".join(filter(None, lines))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._unseen += tag in _UNSEEN
        self._keeps_lines |= tag == "pre"
        self._row += tag == "tr"
        if tag in ("td", "th"):
            self._start_cell(dict(attrs))
        self._break_at(tag)

    def handle_endtag(self, tag: str) -> None:
        self._unseen = max(0, self._unseen - (tag in _UNSEEN))
        self._keeps_lines &= tag != "pre"
        self._break_at(tag)

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self._parts.append(data if self._keeps_lines else data.replace("\n", " "))

    def _start_cell(self, attributes: dict[str, str | None]) -> None:
        """Leaves an empty cell wherever another one spans, so that values stay in their columns."""
        while True:
            self._parts.append(" | " if self._column else "")
            self._column += 1
            if self._spanned_until.get(self._column, 0) <= self._row:
                break
        for offset in range(_span(attributes.get("colspan"))):
            self._spanned_until[self._column + offset] = self._row + _span(
                attributes.get("rowspan")
            )

    def _break_at(self, tag: str) -> None:
        if tag == "table":
            self._spanned_until.clear()
        if tag in ("tr", "table"):
            self._column = 0
        if _BLOCKS.fullmatch(tag):
            self._parts.append(" " if self._column else "\n")


def _span(text: str | None) -> int:
    return max(1, int(text)) if text and re.fullmatch("[0-9]{1,4}", text) else 1
