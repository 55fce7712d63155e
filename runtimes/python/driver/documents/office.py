"""Says why an Office file did not open.

For an old .doc, or a file with a password, the libraries say only "Package not found" or "File is
not a zip file". Their errors keep their types, and gain a sentence.
"""

import io
import os
import zipfile
from functools import partial
from types import ModuleType
from typing import Any

from ..patching import Function, when_imported, wrap

# Each module, its function that opens a file, and that function's name for the file.
_OPENERS = [
    ("docx.api", "Document", "docx"),
    ("pptx.api", "Presentation", "pptx"),
    ("openpyxl.reader.excel", "_validate_archive", "filename"),
    ("pyxlsb", "open_workbook", "name"),
    # pandas takes a workbook with a password for an .xls, and passes its bytes here.
    ("xlrd", "open_workbook", "filename"),
]

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_ROUGH_TEXT = "`strings -e l FILE` and `strings FILE` show some of its text."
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
}
_OLD_WORKBOOK = "The file is in Excel's old .xls format: use pd.read_excel(FILE, engine='xlrd')."
# By how a file begins. Programs often export these under the name of an Office file.
_OTHER_KINDS = {
    b"%PDF": "The file is a PDF: read it with pdfplumber or pypdf.",
    b"{\\rtf": "The file is RTF. Ask for a copy that is saved as .docx or PDF.",
    b"<": "The file is HTML or XML: read it with pd.read_html, bs4 or lxml.",
}
_CUT_SHORT = "The file is damaged: it begins as an Office file does, but its end is missing."


def install() -> None:
    """Watch each library's way of opening a file."""
    for module, function, argument in _OPENERS:
        when_imported(module, partial(_watch, function, argument))


def _watch(function: str, argument: str, module: ModuleType) -> None:
    def opening(original: Function, *args: Any, **kwargs: Any) -> Any:
        try:
            return original(*args, **kwargs)
        except MemoryError:
            raise
        except Exception as error:
            source = kwargs.get("file_contents") or (args[0] if args else kwargs.get(argument))
            cause = _cause(_contents(source), reads_xls=module.__name__ == "xlrd")
            if cause and len(error.args) == 1:
                error.args = (f"{str(error).rstrip('.')}. {cause}",)
            raise

    wrap(module, function, opening)


def _contents(source: Any) -> bytes | None:
    """The bytes of a path or of an open file, if they can be read again."""
    try:
        if isinstance(source, str | os.PathLike):
            with open(source, "rb") as file:
                return file.read()
        if not isinstance(source, bytes):
            source.seek(0)
            source = source.read()
    except (AttributeError, MemoryError, OSError, ValueError):
        return None
    return source if isinstance(source, bytes) else None


def _cause(contents: bytes | None, reads_xls: bool) -> str | None:
    if contents is None:
        return None
    if not contents:
        return "The file is empty."
    if contents.startswith(_COMPOUND_FILE):
        streams = _top_streams(contents)
        if streams & {"workbook", "book"} and not reads_xls:
            return _OLD_WORKBOOK
        return next((text for name, text in _COMPOUND_KINDS.items() if name in streams), None)
    if contents.startswith(b"PK"):
        return None if zipfile.is_zipfile(io.BytesIO(contents)) else _CUT_SHORT
    start = contents[:100].removeprefix(b"\xef\xbb\xbf").lstrip()
    return next((text for mark, text in _OTHER_KINDS.items() if start.startswith(mark)), None)


def _top_streams(contents: bytes) -> set[str]:
    """Deeper streams belong to embedded objects, such as a workbook in a letter."""
    from xlrd.compdoc import CompDoc

    try:
        entries = CompDoc(contents, logfile=io.StringIO()).dirlist
        return {entries[child].name.lower() for child in entries[0].children}
    except Exception:  # noqa: BLE001 - a damaged file can raise anything.
        return set()
