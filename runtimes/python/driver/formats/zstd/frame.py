"""One frame that `src/services/codecs` compresses or decompresses.

The host drops it when the cell ends. So its steps are kept in a journal here, from which a later
cell makes it again.
"""

import itertools
from typing import Any, NamedTuple

from ... import services

# It bounds what each open frame adds to the memory, and the time that it takes to make it again.
JOURNAL_MIB = 2
# About what an entry of the journal takes beside its input.
_ENTRY_BYTES = 512

_ids = itertools.count(1)


class ZstdError(Exception):
    """An error occurred in the zstd library."""

    __module__ = "compression.zstd"


class LostFrameError(RuntimeError):
    """A frame cannot go on. It is no `ZstdError`, which callers take for damaged data."""

    def __init__(self, why: str) -> None:
        super().__init__(f"This Zstandard stream cannot go on: {why}.")


class Progress(NamedTuple):
    """What one step did."""

    output: memoryview
    read: int
    ended: bool


class Frame:
    """The host's compressor or decompressor."""

    def __init__(self, settings: dict[str, Any], dictionary: bytes) -> None:
        self._is_open = False
        self._id = next(_ids)
        self._settings = settings | {"id": self._id}
        self._dictionary = dictionary
        self._steps = self._checksum = self._journal_bytes = 0
        self._last_input = b""
        self.journal: list[tuple[dict[str, Any], memoryview]] | None = []
        """None once the frame is too long to be made again."""
        self._open()

    def __del__(self) -> None:
        if self._is_open:
            services.call("codec_close", {"id": self._id})

    def step(self, data: memoryview, flush: str, room: int, size: int | None = None) -> Progress:
        """Read some of `data`, and give at most `room` bytes."""
        step = {"id": self._id, "number": self._steps, "flush": flush, "room": room, "size": size}
        try:
            header, output = _call(self._service, step, data)
        except services.ServiceError as error:
            if error.code != "ERR_NO_SUCH_STREAM":
                raise
            header = None
        if header is None:
            self._reopen()
            header, output = _call(self._service, step, data)
        self._is_open = not header["ended"]
        if self._is_open:
            self._record(step, data)
        self._checksum = header["checksum"]
        self._steps += 1
        return Progress(output, header["read"], header["ended"])

    def _open(self) -> None:
        self._service: str = _call("codec_open", self._settings, self._dictionary).header
        self._is_open = True

    def _reopen(self) -> None:
        if self.journal is None:
            raise LostFrameError(
                f"it was begun in an earlier cell, and one that has read over {JOURNAL_MIB} MiB "
                "ends with its cell. Finish it in one cell, or use compression.zstd.open"
            )
        self._open()
        checksum = 0
        for step, data in self.journal:
            checksum = _call(self._service, step, data).header["checksum"]
        if checksum != self._checksum:
            services.call("codec_close", {"id": self._id})
            raise LostFrameError("the server that began it compressed in another way")

    def _record(self, step: dict[str, Any], data: memoryview) -> None:
        if self.journal is None:
            return
        # What a step leaves unread comes again in the next, and is held only once.
        if not self._last_input.endswith(data):
            self._last_input = bytes(data)
            self._journal_bytes += len(data)
        self._journal_bytes += _ENTRY_BYTES
        start = len(self._last_input) - len(data)
        self.journal.append((step, memoryview(self._last_input)[start:]))
        if self._journal_bytes > JOURNAL_MIB << 20:
            self.journal, self._last_input = None, b""


def _call(service: str, header: dict[str, Any], body: bytes | memoryview) -> services.Answer:
    try:
        return services.call(service, header, body)
    except services.ServiceError as error:
        if error.code == "ERR_OUT_OF_MEMORY":
            raise MemoryError(f"Zstandard: {error}") from None
        if error.code == "ERR_ZSTD":
            raise ZstdError(str(error)) from None
        raise
