"""Says why an Office file did not open.

For an old .doc, or a file with a password, the libraries say only "Package not found" or "File is
not a zip file". Their errors keep their types, and gain a sentence.
"""

import codecs
import io
import os
import re
import zipfile
from functools import partial
from types import ModuleType
from typing import Any

from ..patching import Function, resolve, when_imported, wrap

# Each module, its function that opens a file, and the place and name of the file in its arguments.
_OPENERS = [
    ("docx.api", "Document", 0, "docx"),
    ("pptx.api", "Presentation", 0, "pptx"),
    ("openpyxl.reader.excel", "_validate_archive", 0, "filename"),
    ("pyxlsb", "open_workbook", 0, "name"),
    ("xlrd", "open_workbook", 0, "filename"),
    ("pandas", "ExcelFile.__init__", 1, "path_or_buffer"),
]

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_ROUGH_TEXT = "`strings -e l FILE` and `strings FILE` show some of its text."
_OLD_WORKBOOK = "The file is in Excel's old .xls format, which only xlrd reads (engine='xlrd')."
# By the name of a stream at the top of a compound file.
_COMPOUND_KINDS = {
    "encryptedpackage": (
        "The file is protected by a password, and nothing in this sandbox can decrypt an Office "
        "file. Ask for a copy that is saved without the password."
    ),
    "worddocument": (
        "The file is in Word's old .doc format, which nothing in this sandbox reads. Ask for a "
        f"copy that is saved as .docx or PDF. {_ROUGH_TEXT}"
    ),
    "powerpoint document": (
        "The file is in PowerPoint's old .ppt format, which nothing in this sandbox reads. Ask "
        f"for a copy that is saved as .pptx or PDF. {_ROUGH_TEXT}"
    ),
    "workbook": _OLD_WORKBOOK,
}
# By how a file begins. Programs often export these under the name of an Office file.
_OTHER_KINDS = {
    b"%PDF": "The file is a PDF: read it with pdfplumber or pypdf.",
    b"{\\rtf": "The file is RTF. Ask for a copy that is saved as .docx or PDF.",
    b"<": "The file is HTML or XML: read it with pd.read_html, bs4 or lxml.",
}
_SAMPLE = 1000
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_PLAIN_TEXT = "The file is plain text: read it with pd.read_csv or open."
_CUT_SHORT = "The file is damaged: it begins as an Office file does, but its end is missing."


def install() -> None:
    """Watch each library's way of opening a file."""
    for module, function, place, name in _OPENERS:
        when_imported(module, partial(_watch, function, place, name))


def _watch(function: str, place: int, name: str, module: ModuleType) -> None:
    def opening(original: Function, *args: Any, **kwargs: Any) -> Any:
        try:
            return original(*args, **kwargs)
        except (ImportError, MemoryError):
            raise
        except Exception as error:
            cause = _cause(_contents(args[place] if place < len(args) else kwargs.get(name)))
            if cause == _OLD_WORKBOOK and type(error).__module__.startswith("xlrd"):
                raise
            # pandas opens a file through one of the others, which may have given the cause.
            if cause and len(error.args) == 1 and cause not in str(error):
                error.args = (f"{str(error).rstrip('.')}. {cause}",)
            raise

    wrap(*resolve(module, function), opening)


def _contents(source: Any) -> bytes | None:
    """The bytes of a path or of an open file, if they can be read again."""
    try:
        if isinstance(source, str | os.PathLike):
            with open(source, "rb") as file:
                return file.read()
        source.seek(0)
        contents = source.read()
    except (AttributeError, MemoryError, OSError, ValueError):
        return None
    return contents if isinstance(contents, bytes) else None


def _cause(contents: bytes | None) -> str | None:
    if contents is None:
        return None
    if not contents:
        return "The file is empty."
    if contents.startswith(_COMPOUND_FILE):
        streams = _top_streams(contents)
        return next((text for name, text in _COMPOUND_KINDS.items() if name in streams), None)
    if contents.startswith(b"PK"):
        return None if zipfile.is_zipfile(io.BytesIO(contents)) else _CUT_SHORT
    start = contents[:_SAMPLE]
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        start = start.decode("utf-16", "replace").encode()
    start = start.removeprefix(codecs.BOM_UTF8).lstrip()
    otherwise = None if _CONTROL.search(start) else _PLAIN_TEXT
    return next((text for mark, text in _OTHER_KINDS.items() if start.startswith(mark)), otherwise)


def _top_streams(contents: bytes) -> set[str]:
    """Deeper streams belong to embedded objects, such as a workbook in a letter."""
    from xlrd.compdoc import CompDoc

    try:
        entries = CompDoc(contents, logfile=io.StringIO()).dirlist
        return {entries[child].name.lower() for child in entries[0].children}
    except Exception:  # noqa: BLE001 - a damaged file can raise anything.
        return set()
