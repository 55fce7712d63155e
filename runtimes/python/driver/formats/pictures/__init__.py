"""Compressed TIFF and JPEG 2000 for Pillow, and the pictures of scanned PDFs.

Pillow's plugins read and write the headers in Python, and ask for a codec by name only for the
pixels. Each module here is imported when it is first needed, so it costs other sessions nothing.
"""

from importlib import import_module
from typing import Any

from PIL import Image

from ...patching import Function, when_imported
from . import absent


def install() -> None:
    """Register the codecs."""
    Image.register_decoder("libtiff", _lazy("tiff_reading", "Decoder"))
    Image.register_encoder("libtiff", _lazy("tiff_writing", "Encoder"))
    Image.register_decoder("jpeg2k", _lazy("jpeg2000", "Decoder"))
    Image.register_encoder("jpeg2k", _lazy("jpeg2000", "Encoder"))
    when_imported("pypdf.filters", _lazy("scans", "adapt_pypdf"))
    when_imported("pdfminer.pdftypes", _lazy("scans", "adapt_pdfminer"))
    when_imported("pdfminer.image", _lazy("scans", "adapt_image_writer"))
    when_imported("PIL.PdfImagePlugin", _lazy("scans", "adapt_pillow"))
    when_imported("PIL.features", _lazy("features", "adapt"))
    absent.install()


def _lazy(module: str, name: str) -> Function:
    def call(*arguments: Any) -> Any:
        return getattr(import_module(f"{__name__}.{module}"), name)(*arguments)

    return call
