"""The decoder that Pillow asks for, as `libtiff`, when a TIFF is compressed."""

import io
import itertools
import os
import struct
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import numpy as np
from PIL import Image, ImageFile
from PIL import TiffImagePlugin as tiff

from . import tiff_ycbcr
from .command import Block
from .tiff_compression import BATCH_BYTES, Compression, Row

_DOING = "read the TIFF"
_BIG_TIFF = 43
_YCBCR = 6
_LARGEST_BLOCK = 2**31 - 1


class Decoder(ImageFile.PyDecoder):  # type: ignore[misc]
    """Decodes one page. Pillow passes the whole file, or else a descriptor among the arguments."""

    def decode(self, buffer: bytes) -> tuple[int, int]:
        descriptor = self.args[1]
        if not descriptor:
            self._read_page(io.BytesIO(buffer))
            return -1, 0
        # Pillow's own file object has a buffer, and relies on the descriptor's position.
        position = os.lseek(descriptor, 0, os.SEEK_CUR)
        try:
            with open(descriptor, "rb", buffering=0, closefd=False) as file:
                self._read_page(file)
        finally:
            os.lseek(descriptor, position, os.SEEK_SET)
        return -1, 0

    def _read_page(self, file: IO[bytes]) -> None:
        raw_mode, _, directory = self.args
        try:
            page = _Page(file, _read_tags(file, directory), (self.state.xsize, self.state.ysize))
            for box, pixels in page.pieces(native_order=raw_mode.endswith("N")):
                if page.is_ycbcr:
                    raw_mode = "RGB"
                unpacker = Image._getdecoder(self.mode, "raw", (raw_mode, page.stride, 1))
                unpacker.setimage(self.im, box)
                if unpacker.decode(pixels) != (-1, 0):
                    raise _damaged("its tags disagree on the size of a pixel")
        except (SyntaxError, TypeError, ValueError, ArithmeticError, struct.error) as error:
            # A tag can hold any type and any number of values.
            raise _damaged(f"its tags are not valid: {error}") from None


def _read_tags(file: IO[bytes], directory: int) -> Any:
    """Read them again, since a cell may have changed the image's own."""
    file.seek(0)
    header = file.read(16)
    tags = tiff.ImageFileDirectory_v2(header if header[2] == _BIG_TIFF else header[:8])
    file.seek(directory)
    tags.load(file)
    return tags


def _damaged(reason: str) -> OSError:
    return OSError(f"cannot {_DOING}: {reason}")


Box = tuple[int, int, int, int]


class _Piece(NamedTuple):
    """A part of the picture, and its compressed block in each plane."""

    box: Box
    blocks: list[Block]


class _Page:
    """Finds a page's blocks, and turns them into rows of whole pixels."""

    def __init__(self, file: IO[bytes], tags: Any, size: tuple[int, int]) -> None:
        self._file, self._tags, self._size = file, tags, size
        self._file_size = file.seek(0, os.SEEK_END)
        self._order = "<" if tags.prefix == tiff.II else ">"
        self._is_tiled = tiff.TILEWIDTH in tags
        if self._is_tiled:
            self._width, self._height = tags[tiff.TILEWIDTH], tags.get(tiff.TILELENGTH, 0)
        else:
            self._width, self._height = size[0], min(tags.get(tiff.ROWSPERSTRIP, size[1]), size[1])

        self._bits = tags.get(tiff.BITSPERSAMPLE, (1,))[0]
        samples = tags.get(tiff.SAMPLESPERPIXEL, 1)
        self._planes = 1
        if tags.get(tiff.PLANAR_CONFIGURATION) == 2:
            # Pillow leaves out the last planes if none of them has a meaning.
            extra = tags.get(tiff.EXTRASAMPLES, ())
            self._planes, samples = samples - (0 if any(extra) else len(extra)), 1
        row = Row(self._width, samples, self._bits)
        self.stride: int = row.size * self._planes
        if min(self._width, self._height) <= 0 or self.stride * self._height > _LARGEST_BLOCK:
            raise _damaged(f"its blocks cannot be {self._width} by {self._height} pixels")

        self.is_ycbcr: bool = tags.get(tiff.PHOTOMETRIC_INTERPRETATION) == _YCBCR
        self._compression = Compression(tags, row, self._order, _DOING)
        self._cell = (1, 1)
        # JPEG gives RGB by itself, unless each plane is a JPEG of its own.
        self._needs_rgb = self.is_ycbcr and (self._compression.name != "jpeg" or self._planes > 1)
        if self.is_ycbcr and samples * self._planes != 3:
            raise _damaged("it is YCbCr, but has not three samples a pixel")
        if self._needs_rgb:
            self._cell = tiff_ycbcr.cell_of(tags)
        if self._cell != (1, 1):
            if self._planes > 1 or tags.get(tiff.PREDICTOR, 1) != 1:
                raise _damaged("subsampled YCbCr with planes or a predictor is not supported")
            across, down = self._cell
            row = Row(-(-self._width // across), across * down + 2, self._bits)
            self._compression = Compression(tags, row, self._order, _DOING)

    def pieces(self, native_order: bool) -> Iterator[tuple[Box, bytes]]:
        """Each part of the picture with its pixels, whose rows are `stride` bytes apart."""
        for batch in self._batches():
            plain = iter(self._compression.decompress([b for _, blocks in batch for b in blocks]))
            for box, _ in batch:
                pixels = self._join(list(itertools.islice(plain, self._planes)))
                if self._needs_rgb:
                    pixels = tiff_ycbcr.to_rgb(pixels, self._width, self._tags)
                elif native_order and self._order == ">":
                    pixels = np.frombuffer(pixels, ">u2").astype("<u2").tobytes()
                yield box, pixels

    def _join(self, planes: list[bytes]) -> bytes:
        if len(planes) == 1:
            return planes[0]
        arrays = [np.frombuffer(plane, f"u{self._bits // 8}") for plane in planes]
        return bytes(np.stack(arrays, axis=-1).tobytes())

    def _batches(self) -> Iterator[list[_Piece]]:
        batch, weight = [], 0
        for piece in self._stored_pieces():
            batch.append(piece)
            weight += self.stride * self._height + sum(len(data) for _, data in piece.blocks)
            if weight >= BATCH_BYTES:
                yield batch
                batch, weight = [], 0
        if batch:
            yield batch

    def _stored_pieces(self) -> Iterator[_Piece]:
        tags, (width, height) = self._tags, self._size
        tops, lefts = range(0, height, self._height), range(0, width, self._width)
        per_plane = len(tops) * len(lefts)
        offsets = tags.get(tiff.TILEOFFSETS) or tags.get(tiff.STRIPOFFSETS, ())
        lengths = tags.get(tiff.TILEBYTECOUNTS) or tags.get(tiff.STRIPBYTECOUNTS, ())
        if len(offsets) == 1 and not any(lengths):
            lengths = (self._file_size,)
        listed, needed = min(len(offsets), len(lengths)), per_plane * self._planes
        if listed < needed:
            raise _damaged(f"it lists {listed} of its {needed} strips or tiles")
        for index, (top, left) in enumerate(itertools.product(tops, lefts)):
            box = (left, top, min(left + self._width, width), min(top + self._height, height))
            rows = self._height if self._is_tiled else box[3] - top
            stored_rows = -(-rows // self._cell[1])
            blocks = [
                Block(stored_rows, self._read(offsets[at], lengths[at]))
                for at in range(index, needed, per_plane)
            ]
            yield _Piece(box, blocks)

    def _read(self, offset: int, length: int) -> bytes:
        """A block that the end of the file cuts short fails when it is decompressed."""
        offset = self._file.seek(min(max(offset, 0), self._file_size))
        return self._file.read(min(max(length, 0), self._file_size - offset))
