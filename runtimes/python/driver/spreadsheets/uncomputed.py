"""Tells the user when a workbook is read for the values of formulas that were never computed.

The XML of a sheet is searched as it goes to openpyxl's parser, so nothing is unpacked twice.
"""

import os
import re
from contextlib import suppress
from io import BytesIO
from typing import IO, Any, Self
from zipfile import ZipFile, is_zipfile

from .. import current
from ..patching import Function, when_imported, wrap

# A spreadsheet program gives an empty result the type "str", and `recalculate` gives a type to all.
_UNTYPED_FORMULA = rb'<c(?: (?!t=)[\w:]++="[^"]*+")*+>\s*+<f(?:[^<>]*/>|[^<>]*+>[^<]*+</f>)\s*+'
_NO_VALUE = rb"</f>\s*+</c>|" + _UNTYPED_FORMULA + rb"(?:<v ?/>|<v></v>)"
_NO_VALUE_OR_ZERO = _NO_VALUE + rb"|" + _UNTYPED_FORMULA + rb"<v>0</v>"
_COMPUTED_ON_OPENING = rb'fullCalcOnLoad="(?:1|true)"'
_MAX_CELL_BYTES = 1 << 16


def install() -> None:
    """Watch each workbook that openpyxl loads with `data_only`, as it does for `read_excel`."""
    when_imported("openpyxl.reader.excel", lambda excel: wrap(excel.ExcelReader, "__init__", _open))


def _open(original: Function, reader: Any, *args: Any, **kwargs: Any) -> None:
    original(reader, *args, **kwargs)
    if reader.data_only:
        reader.archive = _WatchedArchive(reader.archive, name_of(reader.archive.fp))


def check(workbook: bytes, name: str | None) -> None:
    """Search a workbook that something other than openpyxl has read."""
    # Only a notice is at stake, and the reader has already accepted the file.
    with suppress(Exception):
        if is_zipfile(BytesIO(workbook)):
            archive = _WatchedArchive(ZipFile(BytesIO(workbook)), name)
            for part in archive.namelist():
                if part.startswith("xl/worksheets/") and part.endswith(".xml"):
                    with archive.open(part) as sheet:
                        while not archive.has_told and sheet.read(1 << 16):
                            pass


def name_of(file: object) -> str | None:
    """The path by which a file was opened, if it was."""
    name = getattr(file, "name", None)
    return os.fsdecode(name) if isinstance(name, str | bytes | os.PathLike) else None


class _WatchedArchive:
    def __init__(self, archive: ZipFile, name: str | None) -> None:
        self._archive = archive
        self._name = name
        self.has_told = False
        self._pattern: bytes | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("_archive"), name)

    def open(self, *args: Any, **kwargs: Any) -> "_WatchedPart":
        return _WatchedPart(self._archive.open(*args, **kwargs), self)

    def search(self, xml: bytes) -> None:
        if self.has_told or b"</f>" not in xml:
            return
        if self._pattern is None:
            # xlsxwriter stores 0 for each value, and asks for the workbook to be computed.
            has_settings = "xl/workbook.xml" in self._archive.namelist()
            settings = self._archive.read("xl/workbook.xml") if has_settings else b""
            has_zeros = re.search(_COMPUTED_ON_OPENING, settings)
            self._pattern = _NO_VALUE_OR_ZERO if has_zeros else _NO_VALUE
        if re.search(self._pattern, xml):
            self.has_told = True
            current.notify(_notice(self._name))


class _WatchedPart:
    def __init__(self, part: IO[bytes], archive: _WatchedArchive) -> None:
        self._part = part
        self._archive = archive
        self._unfinished_cell = b""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._part, name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._part.close()

    def read(self, size: int = -1) -> bytes:
        data = self._part.read(size)
        xml = self._unfinished_cell + data
        self._archive.search(xml)
        self._unfinished_cell = xml.rpartition(b"</c>")[2][-_MAX_CELL_BYTES:]
        return data


def _notice(name: str | None) -> str:
    remedy = f"recalculate({name!r})" if name else "recalculate(path)"
    return (
        f"{name or 'The workbook'} has formulas that were never computed, which read as empty or "
        f"0. To store their values, run `from cellkeep import recalculate; {remedy}` and read it "
        "again."
    )
