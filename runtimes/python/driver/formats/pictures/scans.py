"""The CCITT and JBIG2 pictures of scanned PDFs, in pypdf, pdfminer and Pillow."""

import copy
from types import SimpleNamespace
from typing import Any

from PIL import Image, ImageFile

from ...patching import Function, replace, wrap
from . import command
from .command import Block

_DEFAULT_COLUMNS = 1728


def adapt_pypdf(filters: Any) -> None:
    """pypdf puts a TIFF header before the data, and leaves the decoding to Pillow.

    That header does not say if rows are aligned or Group 3 has two dimensions, and such a picture
    would come out as noise. So it is first coded again, as plain Group 4.
    """
    original = filters.CCITTFaxDecode.decode

    def decode(data: bytes, decode_parms: Any = None, height: int = 0, **options: Any) -> Any:
        from pypdf.generic import DictionaryObject, NameObject, NumberObject

        given = decode_parms.get_object() if decode_parms else None
        given = DictionaryObject(given if isinstance(given, dict) else {})
        k = int(given["/K"]) if "/K" in given else 0
        aligned = "/EncodedByteAlign" in given and bool(given["/EncodedByteAlign"].value)
        if k <= 0 and not aligned:
            return original(data, decode_parms, height, **options)
        width = int(given["/Columns"]) if "/Columns" in given else _DEFAULT_COLUMNS
        rows = _convert("decompress", Block(int(height), data), width, k, aligned)
        data = _convert("compress", Block(len(rows) // _row_bytes(width), rows), width, -1, False)
        given[NameObject("/K")] = NumberObject(-1)
        return original(data, given, height, **options)

    filters.CCITTFaxDecode.decode = staticmethod(decode)


def adapt_pdfminer(types: Any) -> None:
    """pdfminer's own decoder, which is Python, is slow for a whole page and lacks Group 3."""

    def get_filters(original: Function, stream: Any) -> list[tuple[Any, Any]]:
        """Add the picture's height. Without it, padding cannot be told from a damaged row."""
        rows = {"Rows": stream.get_any(("Height", "H"), 0)}
        return [
            (name, (given or {}) | rows if name in types.LITERALS_CCITTFAX_DECODE else given)
            for name, given in original(stream)
        ]

    def decode(data: bytes, params: dict[str, Any]) -> Any:
        given = types.resolve_all(params)
        width, k = given.get("Columns", _DEFAULT_COLUMNS), given.get("K", 0)
        block = Block(given.get("Rows", 0), data)
        rows = _convert("decompress", block, width, k, bool(given.get("EncodedByteAlign")))
        if given.get("BlackIs1"):
            return rows
        size = (width, len(rows) // _row_bytes(width))
        return Image.frombytes("1", size, rows).tobytes("raw", "1;I")

    wrap(types.PDFStream, "get_filters", get_filters)
    replace(types, "ccittfaxdecode", decode)


def adapt_image_writer(module: Any) -> None:
    """pdfminer fails to write a JBIG2 picture that shares no symbols, so give it an empty set."""
    from pdfminer.pdftypes import PDFStream

    def save(original: Function, writer: Any, image: Any) -> Any:
        coding, given = image.stream.get_filters()[-1]
        if not (given or {}).get("JBIG2Globals"):
            empty = SimpleNamespace(resolve=lambda: PDFStream({}, b""))
            attributes = {"Filter": coding, "DecodeParms": {"JBIG2Globals": empty}}
            image = copy.copy(image)
            image.stream = PDFStream(attributes, image.stream.get_data())
        return original(writer, image)

    wrap(module.ImageWriter, "_save_jbig2", save)


def adapt_pillow(pdf_plugin: Any) -> None:
    """Pillow codes a 1-bit page by saving it as a TIFF, with any tags that it was read with.

    A fax often has one that reverses the bits of each byte, which a PDF cannot say. A copy has
    no tags.
    """

    def write(original: Function, image: Any, *arguments: Any) -> Any:
        return original(image.copy() if image.mode == "1" else image, *arguments)

    wrap(pdf_plugin, "_write_image", write)


def _convert(task: str, block: Block, width: int, k: int, aligned: bool) -> bytes:
    form = {
        "compression": {"ccitt": {"k": k, "aligned": aligned}},
        "width": width,
        "row_bytes": _row_bytes(width),
        "lenient": bool(ImageFile.LOAD_TRUNCATED_IMAGES),
    }
    return command.convert(task, form, [block], "read the scanned picture")[0]


def _row_bytes(width: int) -> int:
    return (width + 7) // 8
