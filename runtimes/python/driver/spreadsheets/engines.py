"""The engines `odf` and `calamine` of `read_excel`, which both have the toolbox read the file."""

import json
from datetime import datetime, time, timedelta
from importlib.util import find_spec
from typing import Any

import pandas as pd
from pandas.io.excel._base import BaseExcelReader
from pandas.io.excel._odswriter import ODSWriter

from .. import toolbox
from ..patching import Function, wrap
from . import uncomputed

Rows = list[list[Any]]


def install() -> None:
    """Take the place of the readers whose libraries are missing."""
    pd.ExcelFile._engines.update(odf=_OdfReader, calamine=_CalamineReader)
    wrap(ODSWriter, "__init__", _write_only_with_odfpy)


def _write_only_with_odfpy(original: Function, *args: Any, **kwargs: Any) -> None:
    if not find_spec("odf"):
        raise NotImplementedError(
            "ods files can be read in this sandbox, but not written. Write an xlsx file, which "
            "LibreOffice opens too."
        )
    original(*args, **kwargs)


class _Book(dict[str, bytes]):
    """The rows of each sheet, as JSON."""


class _CalamineReader(BaseExcelReader):  # type: ignore[misc]
    _engine = "calamine"
    _workbook_class = _Book

    def load_workbook(self, file: Any, engine_kwargs: dict[str, Any]) -> _Book:
        if engine_kwargs:
            raise TypeError(f"the engine {self._engine!r} takes no engine_kwargs in this sandbox")
        data, name = file.read(), uncomputed.name_of(file)
        doing = f"read {name or 'the workbook'}"
        lines = toolbox.run("cellkeep-sheet", "cells", self._engine, data=data, doing=doing)
        uncomputed.check(data, name)
        parts = iter(lines.splitlines())
        return _Book(zip(map(json.loads, parts), parts, strict=True))

    @property
    def sheet_names(self) -> list[str]:
        return list(self.book)

    def get_sheet_by_name(self, name: str) -> Any:
        self.raise_if_bad_sheet_by_name(name)
        return self.book[name]

    def get_sheet_by_index(self, index: int) -> Any:
        self.raise_if_bad_sheet_by_index(index)
        return self.book[self.sheet_names[index]]

    def get_sheet_data(self, sheet: bytes, file_rows_needed: int | None = None) -> Rows:
        rows: Rows = json.loads(sheet, object_hook=self._moment)
        return rows[:file_rows_needed]

    def _moment(self, fields: dict[str, Any]) -> object:
        if "time" in fields:
            return time.fromisoformat(fields["time"])
        if "milliseconds" in fields:
            return timedelta(**fields)
        try:
            return self._date(fields["date"])
        except ValueError:
            return fields["date"]

    def _date(self, text: str) -> object:
        return datetime.fromisoformat(text)


class _OdfReader(_CalamineReader):
    _engine = "odf"

    def get_sheet_data(self, sheet: bytes, file_rows_needed: int | None = None) -> Rows:
        """As with odfpy, the table ends at its last row and column that show something."""
        rows = super().get_sheet_data(sheet)
        while rows and _is_blank(rows[-1]):
            rows.pop()
        rows = rows[:file_rows_needed]
        width = len(rows[0]) if rows else 0
        while width and all(row[width - 1] == "" for row in rows):
            width -= 1
        for row in rows:
            del row[max(width, 1) :]
        return rows

    def _date(self, text: str) -> object:
        return pd.Timestamp(text)


def _is_blank(row: list[Any]) -> bool:
    return row.count("") == len(row)
