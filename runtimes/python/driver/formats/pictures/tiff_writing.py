"""The encoder that Pillow asks for, as `libtiff`, when a TIFF is to be compressed."""

import itertools
import struct
from typing import Any

from PIL import Image, ImageFile, TiffTags
from PIL import TiffImagePlugin as tiff

from .command import Block
from .tiff_compression import BATCH_BYTES, GROUP_3_OPTIONS, PREDICTED, Compression, Row

_DOING = "write the TIFF"
_HEADER = struct.Struct("<4sI")
_ENTRY = struct.Struct("<HHII")
_GROUP_4_OPTIONS = 293
_OLD_JPEG_TAGS = range(512, 522)
# Pillow passes on the tags of the file that the picture came from. These tell how that one was
# coded, and would be wrong here.
_OUTDATED = {GROUP_3_OPTIONS, _GROUP_4_OPTIONS, tiff.JPEGTABLES, *_OLD_JPEG_TAGS}


class Encoder(ImageFile.PyEncoder):  # type: ignore[misc]
    """Encodes one page as a whole file. Pillow joins the pages."""

    def encode(self, bufsize: int) -> tuple[int, int, bytes]:
        raw_mode, descriptor, _, given, types = self.args
        image = Image.Image()._new(self.im)
        tags = _choose_tags(image, dict(given))
        parts = _lay_out(_compress(image, raw_mode, tags), tags, types)
        if not descriptor:
            return 0, 1, b"".join(parts)
        with open(descriptor, "wb", closefd=False) as file:
            file.writelines(parts)
        return 0, 1, b""


def _choose_tags(image: Image.Image, given: dict[int, Any]) -> dict[int, Any]:
    tags = {
        tag: value
        for tag, value in given.items()
        # A number in place of a group of tags is a position in the old file.
        if tag not in _OUTDATED and (tag not in TiffTags.TAGS_V2_GROUPS or isinstance(value, dict))
    }
    compression = tiff.COMPRESSION_INFO[tags[tiff.COMPRESSION]]
    if compression not in PREDICTED:
        tags.pop(tiff.PREDICTOR, None)
    samples = len(image.getbands())
    if samples == 1:
        tags.pop(tiff.EXTRASAMPLES, None)
    if tiff.SAMPLESPERPIXEL in tags:
        tags[tiff.SAMPLESPERPIXEL] = samples
    tags[tiff.BITSPERSAMPLE] = (tags[tiff.BITSPERSAMPLE],) * samples
    tags[tiff.PLANAR_CONFIGURATION] = 1
    if (tags[tiff.IMAGEWIDTH], tags[tiff.IMAGELENGTH]) != image.size:
        raise OSError(f"cannot {_DOING}: the size in `tiffinfo` is not that of the picture")
    if image.mode == "YCbCr" and tuple(tags[tiff.YCBCRSUBSAMPLING]) != (1, 1):
        raise OSError(f"cannot {_DOING}: subsampled YCbCr is not available in this sandbox")
    if compression == "jpeg" and image.mode in ("P", "PA"):
        raise OSError(f"cannot {_DOING}: JPEG compression takes no palette: use convert('RGB')")
    return tags


def _compress(image: Image.Image, raw_mode: str, tags: dict[int, Any]) -> list[bytes]:
    bits = tags[tiff.BITSPERSAMPLE]
    row = Row(image.width, len(bits), bits[0])
    compression = Compression(tags, row, "<", _DOING)
    strip_size = row.size * tags[tiff.ROWSPERSTRIP]
    batch_rows = tags[tiff.ROWSPERSTRIP] * max(1, BATCH_BYTES // strip_size)
    strips = []
    for top in range(0, image.height, batch_rows):
        band = image._new(image.im.crop((0, top, image.width, min(top + batch_rows, image.height))))
        pixels = band.tobytes("raw", raw_mode)
        plain = (pixels[at : at + strip_size] for at in range(0, len(pixels), strip_size))
        strips += compression.compress([Block(len(data) // row.size, data) for data in plain])
    return strips


def _lay_out(strips: list[bytes], tags: dict[int, Any], types: dict[int, int]) -> list[bytes]:
    """The strips come straight after the header, where Pillow's PDF writer expects them."""
    *offsets, end = itertools.accumulate(map(len, strips), initial=_HEADER.size)
    padding = b"\0" * (end % 2)
    start = end + len(padding)

    directory = tiff.ImageFileDirectory_v2(prefix=tiff.II)
    for tag, value in tags.items():
        if tag == tiff.JPEGQUALITY:
            continue
        if tag in types and tag not in TiffTags.TAGS_V2_GROUPS:
            directory.tagtype[tag] = types[tag]
        # Pillow has made each text into bytes that end in NUL, also for a tag of no known type.
        may_be_text = types.get(tag, TiffTags.lookup(tag).type) in (TiffTags.ASCII, None)
        is_text = may_be_text and isinstance(value, bytes) and value.endswith(b"\0")
        if is_text:
            directory.tagtype[tag] = TiffTags.ASCII
        directory[tag] = value[:-1] if is_text else value
    for tag, values in (tiff.STRIPOFFSETS, offsets), (tiff.STRIPBYTECOUNTS, map(len, strips)):
        directory.tagtype[tag] = TiffTags.LONG
        directory[tag] = tuple(values)

    # Pillow's writer moves the offsets, for strips that follow the directory. Put them back.
    table = bytearray(directory.tobytes(start))
    entry = 2 + _ENTRY.size * sorted(directory).index(tiff.STRIPOFFSETS)
    *_, position = _ENTRY.unpack_from(table, entry)
    at = entry + _ENTRY.size - 4 if len(offsets) == 1 else position - start
    struct.pack_into(f"<{len(offsets)}I", table, at, *offsets)
    return [_HEADER.pack(b"II*\0", start), *strips, padding, bytes(table)]
