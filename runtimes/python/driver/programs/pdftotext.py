"""The `pdftotext` command: the common options of poppler's, on pdfminer."""

import argparse
import contextlib
import io
import signal
import sys
from pathlib import Path
from typing import NoReturn

from .. import layout

# poppler's statuses.
_CANNOT_READ, _CANNOT_WRITE, _BAD_USAGE = 1, 2, 99


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(_BAD_USAGE, f"{self.format_usage()}pdftotext: {message}\n")


def main(words: list[str]) -> None:
    """Write the text of a PDF's pages, with a form feed after each."""
    # The native program is not Python: these end it quietly, and no file of the user's is imported.
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    sys.path[:] = [layout.BUNDLED.rstrip("/")]
    options = _parser().parse_args(words)
    if options.q:
        sys.stderr = io.StringIO()
    pages = _read(options)
    text = "".join(page + ("" if options.nopgbrk else "\f") for page in pages)
    if not text.strip():
        _say("these pages hold no text. If they are scans, look at them as pictures.")
    _write(text.encode(errors="replace"), options.text or _beside(options.pdf))


def _parser() -> argparse.ArgumentParser:
    parser = _Parser("pdftotext", allow_abbrev=False)
    parser.add_argument("pdf", help="a PDF, or - for standard input")
    parser.add_argument("text", nargs="?", help="the file to write, or - for standard output")
    parser.add_argument("-f", type=int, default=1, metavar="FIRST", help="the first page")
    parser.add_argument("-l", type=int, default=0, metavar="LAST", help="the last page")
    parser.add_argument("-layout", action="store_true", help="keep text in its rows and columns")
    parser.add_argument("-nopgbrk", action="store_true", help="put no form feed after a page")
    parser.add_argument("-upw", "-opw", default="", metavar="PASSWORD", help="the PDF's password")
    parser.add_argument("-enc", choices=["UTF-8"])
    parser.add_argument("-eol", choices=["unix"])
    parser.add_argument("-q", action="store_true", help="print no messages")
    parser.add_argument("-v", action="version", version="pdftotext for cellkeep, on pdfminer.six")
    return parser


def _read(options: argparse.Namespace) -> list[str]:
    # These import pdfminer, which every image would otherwise carry.
    from pdfminer.pdfdocument import PDFPasswordIncorrect

    from ..documents import pdf_text

    try:
        data = sys.stdin.buffer.read() if options.pdf == "-" else Path(options.pdf).read_bytes()
        pages = pdf_text.pages(data, options.upw)
        chosen = pages[max(options.f, 1) - 1 : options.l if options.l > 0 else None]
        if not chosen:
            _fail(_BAD_USAGE, f"no page is in that range: {options.pdf} has {len(pages)}")
        texts = list(pdf_text.texts(chosen, keeps_layout=options.layout))
        if any(map(pdf_text.has_typed_entries, chosen)):
            _say("form fields, comments and stamps are left out. pypdf's get_fields reads forms.")
    except PDFPasswordIncorrect:
        _fail(_CANNOT_READ, f"incorrect password for {options.pdf}: give it with -upw")
    except Exception as error:  # noqa: BLE001 - a damaged file can raise anything.
        _fail(_CANNOT_READ, f"cannot read {options.pdf}: {type(error).__name__}: {error}")
    if any(map(pdf_text.has_right_to_left, texts)):
        _say("Arabic and Hebrew come out reversed. pypdf's extract_text keeps their order.")
    return texts


def _beside(pdf: str) -> str:
    if pdf == "-":
        return pdf
    return (pdf[:-4] if pdf.endswith((".pdf", ".PDF")) else pdf) + ".txt"


def _write(data: bytes, name: str) -> None:
    try:
        with contextlib.nullcontext(sys.stdout.buffer) if name == "-" else open(name, "wb") as file:
            file.write(data)
    except OSError as error:
        _fail(_CANNOT_WRITE, f"cannot write {name}: {error.strerror}")


def _say(message: str) -> None:
    print(f"pdftotext: {message}", file=sys.stderr)


def _fail(status: int, message: str) -> NoReturn:
    _say(message)
    raise SystemExit(status)
