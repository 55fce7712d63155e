"""The shell's output modes."""

import json
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from .literals import Value, literal, name_literal, real

Row = Sequence[Value]


@dataclass(frozen=True)
class _Frame:
    """A grid's lines. Each rule is its left end, its fill, its crossing and its right end."""

    bar: str
    under_header: str
    top: str = ""
    between: str = ""
    bottom: str = ""


_FRAMES = {
    "box": _Frame("│", "╞═╪╡", top="╭─┬╮", between="├─┼┤", bottom="╰─┴╯"),
    "markdown": _Frame("|", "|-||"),
    "table": _Frame("|", "+-++", top="+-++", between="+-++", bottom="+-++"),
}
_SEPARATORS = {"csv": ",", "list": "|", "quote": ",", "tabs": "\t"}
MODES = sorted({*_FRAMES, *_SEPARATORS, "column", "insert", "json", "line"})

_NEEDS_QUOTES = re.compile(r"""[^!-~]|["']|^$""")


@dataclass
class Style:
    """How rows are printed."""

    mode: str = "list"
    separator: str = "|"
    line_end: str = "\n"
    null: str = ""
    table: str = "table"
    """What the mode `insert` inserts into."""
    undecodable: str = "replace"
    """How to treat bytes that are not UTF-8."""
    headers: bool | None = None
    """Until it is set, grids have a header and separated values have none."""

    def set_mode(self, mode: str) -> None:
        """Change mode, or raise KeyError."""
        if mode not in MODES:
            raise KeyError(mode)
        self.mode = mode
        self.separator = _SEPARATORS.get(mode, self.separator)
        self.line_end = "\r\n" if mode == "csv" else "\n"

    def print_rows(self, names: list[str], rows: Iterator[Row]) -> None:
        """Print a statement's rows. Without rows there is no header either."""
        if (first := next(rows, None)) is None:
            return
        rows = chain([first], rows)
        if self.mode in _SEPARATORS:
            lines = self._separated(chain([names], rows) if self.headers else rows)
        elif self.mode == "json":
            lines = _json(names, rows)
        elif self.mode == "insert":
            lines = self._inserts(names, rows)
        elif self.mode == "line":
            lines = self._records(names, rows)
        else:
            lines = (line + "\n" for line in self._grid(names, list(rows)))
        sys.stdout.writelines(lines)

    def _text(self, value: Value) -> str:
        if value is None:
            return self.null
        if isinstance(value, bytes):
            return value.decode("utf-8", self.undecodable)
        return real(value) if isinstance(value, float) else str(value)

    def _field(self, value: Value) -> str:
        if self.mode == "quote":
            return literal(value)
        text = self._text(value)
        if self.mode == "list" or not isinstance(value, str | bytes):
            return text
        quoted = self.separator in text or _NEEDS_QUOTES.search(text)
        return '"' + text.replace('"', '""') + '"' if quoted else text

    def _separated(self, rows: Iterable[Row]) -> Iterator[str]:
        return (self.separator.join(map(self._field, row)) + self.line_end for row in rows)

    def _inserts(self, names: list[str], rows: Iterable[Row]) -> Iterator[str]:
        columns = f"({','.join(map(name_literal, names))})" if self.headers else ""
        start = f"INSERT INTO {name_literal(self.table)}{columns} VALUES"
        return (f"{start}({','.join(map(literal, row))});\n" for row in rows)

    def _records(self, names: list[str], rows: Iterable[Row]) -> Iterator[str]:
        width = max(map(_width, names))
        for number, row in enumerate(rows):
            yield "\n" if number else ""
            for name, value in zip(names, row, strict=True):
                text = self._text(value).replace("\n", "\n" + " " * (width + 2))
                yield f"{_align(name, width, 1)}: {text}\n"

    def _grid(self, names: list[str], rows: list[Row]) -> Iterator[str]:
        header = self.headers is not False
        widths = [
            max(_width(line) for value in column for line in self._text(value).split("\n"))
            for column in zip(*([names] if header else []), *rows, strict=True)
        ]
        frame = _FRAMES.get(self.mode)

        def rule(pieces: str) -> list[str]:
            if not pieces:
                return []
            left, fill, crossing, right = list(pieces)
            return [left + crossing.join(fill * (width + 2) for width in widths) + right]

        def lines(row: Row, *, centred: bool = False) -> Iterator[str]:
            shifts = [0.5 if centred else isinstance(value, int | float) for value in row]
            for texts in zip_longest(*(self._text(v).split("\n") for v in row), fillvalue=""):
                cells = map(_align, texts, widths, shifts)
                if frame:
                    yield f"{frame.bar} {f' {frame.bar} '.join(cells)} {frame.bar}"
                else:
                    yield "  ".join(cells).rstrip()

        body = [list(lines(row)) for row in rows]
        between = rule(frame.between) if frame else [""]
        tall = any(len(row) > 1 for row in body)
        yield from rule(frame.top) if frame else []
        if header:
            yield from lines(names, centred=True)
            yield from rule(frame.under_header) if frame else ["  ".join("-" * w for w in widths)]
        for number, row in enumerate(body):
            yield from between if number and tall else []
            yield from row
        yield from rule(frame.bottom) if frame else []


def _json(names: list[str], rows: Iterable[Row]) -> Iterator[str]:
    keys = [_json_value(name) for name in names]
    for number, row in enumerate(rows):
        pairs = (f"{key}:{_json_value(value)}" for key, value in zip(keys, row, strict=True))
        yield (",\n{" if number else "[{") + ",".join(pairs) + "}"
    yield "]\n"


def _json_value(value: Value) -> str:
    if isinstance(value, bytes):
        return '"' + "".join(f"\\u{byte:04x}" for byte in value) + '"'
    if isinstance(value, float):
        return real(value).replace("Inf", "9.0e+999")
    return json.dumps(value, ensure_ascii=False)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(letter) else 1 + (unicodedata.east_asian_width(letter) in "WF")
        for letter in text
    )


def _align(text: str, width: int, shift: float) -> str:
    """Pad `text`, with the share `shift` of the padding before it."""
    padding = width - _width(text)
    before = int(padding * shift)
    return " " * before + text + " " * (padding - before)
