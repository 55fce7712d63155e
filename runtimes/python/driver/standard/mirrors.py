"""Copies in memory of parts of files, which are kept equal to them. They stand in for mapped pages.

A copy is brought in step around each child and each cell, and by `mirror_hooks` around each read or
write of its file.
"""

import errno
import os
import time
import weakref
from typing import Any

import numpy as np

from .. import current
from ..patching import Function

STEP = 1 << 20
# A file that changed this recently can change again and keep its time.
_CLOCK_GRAIN_NS = 2 * 10**9

# Bound before `mirror_hooks` wraps them.
_pread, _pwrite, _ftruncate = os.pread, os.pwrite, os.ftruncate

live: "weakref.WeakSet[Mirror]" = weakref.WeakSet()


class File:
    """A descriptor of a map's own, which lasts as long as a map or a mirror uses it."""

    fd = -1

    def __init__(self, fd: int) -> None:
        self.fd = os.dup(fd)
        self.identity = identity_of(self.fd)

    def __del__(self, close: Function = os.close) -> None:
        if self.fd >= 0:
            close(self.fd)

    def read(self, start: int, length: int) -> bytes:
        """Give a range, or as much of it as the file has."""
        data = _pread(self.fd, length, start)
        while len(data) < length and (
            more := _pread(self.fd, length - len(data), start + len(data))
        ):
            data += more
        return data

    def write(self, data: Any, start: int) -> None:
        """Replace bytes that the file already has."""
        size = os.fstat(self.fd).st_size
        if start + len(data) > size:
            raise cut_short()
        rest = memoryview(data)
        while rest:
            rest = rest[_pwrite(self.fd, rest, start + len(data) - len(rest)) :]
        if os.fstat(self.fd).st_size > size:
            _ftruncate(self.fd, size)
            message = "A map cannot write to a file that was opened to append. Open it with 'r+b'."
            raise OSError(errno.ENOTSUP, message)


def cut_short() -> OSError:
    """Where the process would natively get `SIGBUS`."""
    return OSError(errno.EIO, "The mapped file has become shorter than its map.")


class Mirror:
    """A copy of part of a file, which maps of that part share."""

    # What the file held when the two were last equal. Only a mirror that can be written has it.
    _agreed: bytearray | None = None

    def __init__(self, file: File, start: int, length: int) -> None:
        self.file, self.start, self.data = file, start, bytearray(length)
        self._stamp: tuple[int, int] | None = None
        self.is_lost = False
        self._in_file = 0  # How much of `data` the file is known to reach.
        self.sync()

    def __del__(self) -> None:
        if self.has_changes():
            self.settle()

    @property
    def is_writable(self) -> bool:
        """Whether a map that writes uses it."""
        return self._agreed is not None

    def has_changes(self) -> bool:
        """Whether it holds writes that the file lacks."""
        return any(map(self._is_changed, self._pieces(0, None)))

    def allow_writing(self, file: File) -> None:
        """From now on, look for changes to `data` and save them through `file`."""
        if self._agreed is None:
            self.file, self._agreed = file, self.data.copy()

    def _pieces(self, start: int, end: int | None) -> list[slice]:
        """A range of the file, as slices of `data`."""
        last = len(self.data) if end is None else min(end - self.start, len(self.data))
        firsts = range(max(start - self.start, 0), last, STEP)
        return [slice(first, min(first + STEP, last)) for first in firsts]

    def _is_changed(self, piece: slice) -> bool:
        # `startswith` compares in place, and far faster than two views do.
        return self._agreed is not None and not self.data.startswith(
            memoryview(self._agreed)[piece], piece.start
        )

    def _take(self, piece: slice, held: bytes) -> None:
        if held:
            self._in_file = max(self._in_file, piece.start + len(held))
        for copy in (self.data, self._agreed):
            # An equal write would still dirty the page, which each checkpoint then compares.
            if copy is not None and not copy.startswith(held, piece.start):
                memoryview(copy)[piece.start : piece.start + len(held)] = held

    def _read(self, piece: slice) -> bytes:
        return self.file.read(self.start + piece.start, piece.stop - piece.start)

    def save(self, start: int = 0, end: int | None = None) -> None:
        """Write to a range of the file the bytes that were changed in memory, and no others."""
        if self._agreed is None:
            return
        for piece in filter(self._is_changed, self._pieces(start, end)):
            ours = np.frombuffer(self.data, np.uint8)[piece]
            agreed = np.frombuffer(self._agreed, np.uint8)[piece]
            theirs = np.frombuffer(self._read(piece), np.uint8)
            if len(theirs) < len(ours):
                raise cut_short()
            merged = np.where(ours != agreed, ours, theirs).tobytes()
            self.file.write(merged, self.start + piece.start)
            self._take(piece, merged)
            for other in mirrors_of(self.file.identity):
                if other is not self:
                    other.load(self.start + piece.start, self.start + piece.stop, is_merging=True)

    def follow_truncation(self) -> None:
        """What was cut from the file is zeros when that grows again, whatever was written here."""
        size = os.fstat(self.file.fd).st_size
        for piece in self._pieces(size, self.start + self._in_file):
            self._take(piece, bytes(piece.stop - piece.start))
        self._in_file = max(min(self._in_file, size - self.start), 0)

    def load(self, start: int = 0, end: int | None = None, *, is_merging: bool = False) -> None:
        """Take a range from the file. When merging, leave a piece with changes to `save`."""
        for piece in self._pieces(start, end):
            if not (is_merging and self._is_changed(piece)):
                self._take(piece, self._read(piece))

    def sync(self) -> None:
        """Make the whole mirror and the file equal."""
        self.save()
        status = os.fstat(self.file.fd)
        if (status.st_mtime_ns, status.st_size) != self._stamp:
            self.load()
            is_recent = time.time_ns() - status.st_mtime_ns < _CLOCK_GRAIN_NS
            self._stamp = None if is_recent else (status.st_mtime_ns, status.st_size)
        if status.st_size < self.start + len(self.data):
            raise cut_short()

    def settle(self) -> None:
        """As `sync`, where no code of the user's could catch an error."""
        if self.is_lost and not self.has_changes():
            return
        try:
            self.sync()
            self.is_lost = False
        except OSError as error:
            self.is_lost = True
            current.notify(
                f"An mmap or a memmap no longer follows its file ({error.strerror}). It keeps the "
                "bytes that it had, and changes to it are not saved. Map the file again."
            )


def identity_of(fd: int) -> tuple[int, int]:
    """What all descriptors of one file have in common."""
    status = os.fstat(fd)
    return status.st_dev, status.st_ino


def mirrors_of(identity: tuple[int, int]) -> list[Mirror]:
    """Those of one file."""
    if not live:
        return []
    return [mirror for mirror in live if mirror.file.identity == identity and not mirror.is_lost]


def mirror_for(file: File, start: int, length: int, *, is_writable: bool) -> Mirror:
    """One that holds a range of a file."""
    others, end = mirrors_of(file.identity), start + length
    for other in others:
        other.save()
    spans = {other: (other.start, other.start + len(other.data)) for other in others}
    mirror = next(
        (other for other, span in spans.items() if span[0] <= start <= end <= span[1]), None
    )
    if mirror:
        mirror.load(start, end)
    else:
        mirror = Mirror(file, start, length)
        live.add(mirror)
    if is_writable:
        mirror.allow_writing(file)
    for other, (first, last) in spans.items():
        if (
            other is not mirror
            and first < end
            and start < last
            and (is_writable or other.is_writable)
        ):
            current.notify(
                "Two maps of one file overlap, and the older does not cover the newer. An array or "
                "a view of one sees writes to the other only after that one's flush()."
            )
    return mirror


def settle_all() -> None:
    """Make every mirror and its file equal."""
    for mirror in list(live):
        mirror.settle()
