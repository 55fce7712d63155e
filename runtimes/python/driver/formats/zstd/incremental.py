"""`ZstdCompressor` and `ZstdDecompressor`."""

import operator
from collections.abc import Buffer
from typing import NoReturn

from .frame import Frame, LostFrameError, ZstdError
from .settings import bytes_of, dictionary_of, level_parameter, parameters_of

BLOCK = 128 << 10
# The most that the host takes in one step.
_LARGEST_STEP = 1 << 20
_LARGEST_PLEDGE = (1 << 64) - 3
_NOTHING = memoryview(b"")


class _Incremental:
    _is_busy = False

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"cannot pickle 'compression.zstd.{type(self).__name__}' object")

    def _begin(self) -> None:
        """A call that never came to its end has lost output, so nothing after it would be right."""
        if self._is_busy:
            raise LostFrameError("an earlier call was interrupted or failed, and lost its output")
        self._is_busy = True


class ZstdCompressor(_Incremental):
    """Create a compressor object for compressing data incrementally.

    *level* is the compression level, *options* a dict of advanced parameters, and *zstd_dict* a
    ZstdDict. For one-shot compression, use the compress() function instead.
    """

    __module__ = "compression.zstd"

    CONTINUE, FLUSH_BLOCK, FLUSH_FRAME = range(3)

    def __init__(self, level: object = None, options: object = None, zstd_dict: object = None):
        if level is not None and options is not None:
            raise TypeError("Only one of level or options should be used.")
        self._parameters = (
            parameters_of(options, is_compress=True) if level is None else level_parameter(level)
        )
        self._dictionary, self._is_prefix = dictionary_of(zstd_dict)
        self._frame: Frame | None = None
        self._pledge: int | None = None
        self._last_mode = self.FLUSH_FRAME

    @property
    def last_mode(self) -> int:
        """The mode of the last call. A frame begins after FLUSH_FRAME."""
        return self._last_mode

    def compress(self, data: Buffer, mode: int = CONTINUE) -> bytes:
        """Provide data to the compressor object, and return what compressed data there is."""
        view = bytes_of(data)
        if operator.index(mode) not in (self.CONTINUE, self.FLUSH_BLOCK, self.FLUSH_FRAME):
            raise ValueError(
                "mode argument wrong value, it should be one of ZstdCompressor.CONTINUE, "
                "ZstdCompressor.FLUSH_BLOCK, ZstdCompressor.FLUSH_FRAME."
            )
        self._begin()
        try:
            output = self._pass(view, mode)
        except ZstdError as error:
            self._end_call(self.FLUSH_FRAME)
            raise ZstdError(f"Unable to compress Zstandard data: {error}") from None
        self._end_call(mode)
        return output

    def flush(self, mode: int = FLUSH_FRAME) -> bytes:
        """End the frame or the block, and return the compressed data that was left in buffers."""
        if mode not in (self.FLUSH_BLOCK, self.FLUSH_FRAME):
            raise ValueError(
                "mode argument wrong value, it should be ZstdCompressor.FLUSH_FRAME or "
                "ZstdCompressor.FLUSH_BLOCK."
            )
        return self.compress(b"", mode)

    def set_pledged_input_size(self, size: int | None, /) -> None:
        """Set the size of the next frame's content, which its header then records."""
        if size is not None and not 0 <= operator.index(size) <= _LARGEST_PLEDGE:
            raise ValueError(
                f"size argument should be a positive int less than {_LARGEST_PLEDGE + 1}"
            )
        if self._last_mode != self.FLUSH_FRAME:
            raise ValueError(
                "set_pledged_input_size() method must be called when last_mode == FLUSH_FRAME"
            )
        self._pledge = None if size is None else operator.index(size)

    def _pass(self, data: memoryview, mode: int) -> bytes:
        if not self._frame:
            settings = {"parameters": self._parameters, "is_prefix": self._is_prefix}
            self._frame = Frame(settings | {"codec": "zstd_compress"}, self._dictionary)
            if mode == self.FLUSH_FRAME:
                self._pledge, self._frame.journal = len(data), None
        pieces = []
        while True:
            piece = data[:_LARGEST_STEP]
            flush = ("none", "sync", "finish")[mode] if len(piece) == len(data) else "none"
            # Enough for this piece and for a block that waits, however badly they compress.
            room = len(piece) + BLOCK + (8 << 10)
            output, read, ended = self._frame.step(piece, flush, room, self._pledge)
            pieces.append(output)
            data = data[read:]
            if ended or (not data and len(output) < room):
                return b"".join(pieces)

    def _end_call(self, mode: int) -> None:
        if mode == self.FLUSH_FRAME:
            self._frame = self._pledge = None
            if self._is_prefix:
                self._dictionary, self._is_prefix = b"", False
        self._last_mode, self._is_busy = mode, False


class ZstdDecompressor(_Incremental):
    """Create a decompressor object for decompressing one frame incrementally.

    *zstd_dict* is a ZstdDict, and *options* a dict of advanced parameters. For one-shot
    decompression, use the decompress() function instead.
    """

    __module__ = "compression.zstd"

    _frame: Frame | None
    _unread: memoryview
    _left_of_piece: int
    _eof: bool
    _needs_input: bool

    def __init__(self, zstd_dict: object = None, options: object = None) -> None:
        self._dictionary, is_prefix = dictionary_of(zstd_dict)
        parameters = parameters_of(options, is_compress=False)
        self._settings = {
            "codec": "zstd_decompress",
            "parameters": parameters,
            "is_prefix": is_prefix,
        }
        self._reset()

    @property
    def eof(self) -> bool:
        """True once the end of the frame has been reached."""
        return self._eof

    @property
    def needs_input(self) -> bool:
        """False if decompress() can give more output without more input."""
        return self._needs_input

    @property
    def unused_data(self) -> bytes:
        """The data that was found after the end of the frame."""
        return bytes(self._unread) if self._eof else b""

    def decompress(self, data: Buffer, max_length: int = -1) -> bytes:
        """Decompress data, and return at most max_length bytes of it unless that is negative."""
        view, limit = bytes_of(data), operator.index(max_length)
        if self._eof:
            raise EOFError("Already at the end of a Zstandard frame.")
        self._begin()
        if view:
            self._unread = memoryview(b"".join((self._unread, view))) if self._unread else view
        try:
            output = self._pass(limit)
        except ZstdError as error:
            self._reset()
            raise ZstdError(f"Unable to decompress Zstandard data: {error}") from None
        # The caller may change its own buffer.
        if not self._unread or not isinstance(self._unread.obj, bytes):
            self._unread = memoryview(bytes(self._unread))
        self._needs_input = not (self._eof or self._unread or len(output) == limit)
        self._is_busy = False
        return output

    def _pass(self, limit: int) -> bytes:
        frame = self._frame = self._frame or Frame(self._settings, self._dictionary)
        pieces, length = [], 0
        while True:
            piece = self._unread[: self._left_of_piece or BLOCK]
            room = min(max(length, BLOCK), _LARGEST_STEP)
            if limit >= 0:
                room = min(room, limit - length)
            output, read, self._eof = frame.step(piece, "none", room)
            pieces.append(output)
            length += len(output)
            self._unread, self._left_of_piece = self._unread[read:], len(piece) - read
            if self._eof:
                self._frame = None
            if self._eof or length == limit or (not self._unread and len(output) < room):
                return b"".join(pieces)

    def _reset(self) -> None:
        self._frame = None
        self._unread, self._left_of_piece = _NOTHING, 0
        self._eof, self._needs_input, self._is_busy = False, True, False
