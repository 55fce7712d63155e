"""How the blocks of a TIFF are compressed, as its tags say. A block is a strip or a tile."""

import lzma
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from PIL import ImageFile
from PIL import TiffImagePlugin as tiff

from . import command, tiff_predictors
from .command import Block

GROUP_3_OPTIONS = 292
BATCH_BYTES = 4 << 20
"""The blocks that one process codes. More would take memory, and fewer would take time."""

_YCBCR = 6
_DEFAULT_QUALITY = 75
_FAXES = {"tiff_ccitt", "group3", "group4"}
_DEFLATES = {"tiff_adobe_deflate", "tiff_deflate"}
_PLAIN_CODECS = {"tiff_lzw": "lzw", "packbits": "packbits", "zstd": "zstd"}
PREDICTED = _DEFLATES | {"tiff_lzw", "lzma", "zstd"}
_SUPPORTED = _FAXES | PREDICTED | {"raw", "packbits", "jpeg"}
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


@dataclass(frozen=True)
class Row:
    """A row of a block that is not compressed."""

    pixels: int
    samples: int
    """In each pixel."""
    bits: int
    """In each sample."""

    @property
    def size(self) -> int:
        """In bytes."""
        return (self.pixels * self.samples * self.bits + 7) // 8


class Compression:
    """Turns blocks as the file has them into rows in the file's byte order, and back."""

    def __init__(self, tags: Mapping[int, Any], row: Row, order: str, doing: str) -> None:
        """`order` is `<` or `>`, and `doing` completes "cannot ..." in errors."""
        self.name = tiff.COMPRESSION_INFO[tags.get(tiff.COMPRESSION, 1)]
        self._tags, self._row, self._doing = tags, row, doing
        if self.name not in _SUPPORTED:
            name = "old-style JPEG" if self.name == "tiff_jpeg" else self.name
            raise self._error(f"its compression, {name}, is not available in this sandbox")
        if self.name in _FAXES and (row.samples, row.bits) != (1, 1):
            raise self._error(f"{self.name} compression is only for pictures of mode '1'")
        if self.name == "jpeg" and row.bits != 8:
            raise self._error(f"JPEG compression needs samples of 8 bits, and not of {row.bits}")
        predictor = tags.get(tiff.PREDICTOR, 1) if self.name in PREDICTED else 1
        try:
            self._predictor = tiff_predictors.choose(
                predictor, row.pixels, row.samples, row.bits, order
            )
        except ValueError as error:
            raise self._error(str(error)) from None

    def decompress(self, blocks: list[Block]) -> list[bytes]:
        """All the rows of each block."""
        blocks = [Block(rows, self._in_fill_order(data)) for rows, data in blocks]
        if self.name in _DEFLATES or self.name in ("lzma", "raw"):
            plain = list(map(self._expand, blocks))
        else:
            plain = command.convert("decompress", self._format(), blocks, self._doing)
        return list(map(self._predictor.undo, plain))

    def compress(self, blocks: list[Block]) -> list[bytes]:
        """Each block as it is to be stored."""
        blocks = [Block(rows, self._predictor.apply(data)) for rows, data in blocks]
        if self.name in _DEFLATES:
            stored = [zlib.compress(data) for _, data in blocks]
        elif self.name == "lzma":
            # A higher preset only adds a dictionary that is larger than a strip.
            stored = [lzma.compress(data, check=lzma.CHECK_NONE, preset=1) for _, data in blocks]
        elif self.name == "raw":
            stored = [data for _, data in blocks]
        else:
            stored = command.convert("compress", self._format(), blocks, self._doing)
        return list(map(self._in_fill_order, stored))

    def _in_fill_order(self, data: bytes) -> bytes:
        is_reversed = self._tags.get(tiff.FILLORDER) == 2 and self.name != "jpeg"
        return data.translate(_REVERSED_BITS) if is_reversed else data

    def _expand(self, block: Block) -> bytes:
        """Decompress with the standard library, and never to more than the block should hold."""
        size = block.rows * self._row.size
        try:
            if self.name == "raw":
                plain = block.data[:size]
            elif self.name == "lzma":
                plain = lzma.LZMADecompressor().decompress(block.data, size)
            else:
                plain = zlib.decompressobj().decompress(block.data, size)
        except (lzma.LZMAError, zlib.error) as error:
            raise self._error(f"its compressed data is damaged: {error}") from None
        if len(plain) < size and not ImageFile.LOAD_TRUNCATED_IMAGES:
            found = f"{len(plain) // self._row.size} of its {block.rows} rows"
            raise self._error(f"it is truncated or damaged: a block ends after {found}")
        return plain.ljust(size, b"\0")

    def _format(self) -> dict[str, Any]:
        return {
            "compression": self._codec(),
            "width": self._row.pixels,
            "row_bytes": self._row.size,
            "lenient": bool(ImageFile.LOAD_TRUNCATED_IMAGES),
        }

    def _codec(self) -> dict[str, Any]:
        tags = self._tags
        if self.name == "jpeg":
            is_ycbcr = tags.get(tiff.PHOTOMETRIC_INTERPRETATION) == _YCBCR
            return {
                "jpeg": {
                    "ycbcr": is_ycbcr and self._row.samples == 3,
                    "tables": list(tags.get(tiff.JPEGTABLES, b"")),
                    "quality": tags.get(tiff.JPEGQUALITY, _DEFAULT_QUALITY),
                }
            }
        if self.name in _FAXES:
            two_dimensions = self.name == "group3" and tags.get(GROUP_3_OPTIONS, 0) & 1
            k = -1 if self.name == "group4" else int(two_dimensions)
            return {"ccitt": {"k": k, "aligned": self.name == "tiff_ccitt"}}
        return {_PLAIN_CODECS[self.name]: {}}

    def _error(self, reason: str) -> OSError:
        return OSError(f"cannot {self._doing}: {reason}")
