"""The bytes behind an `mmap`. WASI cannot map a file, so a map reads and writes it instead.

A map's methods go straight to the file. The buffer protocol needs memory, so a map that is asked
for its buffer gets a `Mirror`, which is kept equal to the file: around each read or write of that
file, around each child, and before and after each cell.
"""

import errno
import io
import os
import time
import weakref
from typing import Any

import numpy as np

from .. import current
from ..patching import Function, wrap

STEP = 1 << 20
# A file that changed this recently can change again and keep its time.
_CLOCK_GRAIN_NS = 2 * 10**9

# Bound before `_watch` wraps them.
_pread, _pwrite, _ftruncate = os.pread, os.pwrite, os.ftruncate

_mirrors: "weakref.WeakSet[Mirror]" = weakref.WeakSet()


class File:
    """A descriptor of a map's own, which lasts as long as a map or a mirror uses it."""

    fd = -1

    def __init__(self, fd: int) -> None:
        self.fd = os.dup(fd)
        self.identity = _identity(self.fd)

    def __del__(self, close: Function = os.close) -> None:
        if self.fd >= 0:
            close(self.fd)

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
        return _pread(self.file.fd, piece.stop - piece.start, self.start + piece.start)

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


def _identity(fd: int) -> tuple[int, int]:
    status = os.fstat(fd)
    return status.st_dev, status.st_ino


def mirrors_of(identity: tuple[int, int]) -> list[Mirror]:
    """Those of one file."""
    return [
        mirror for mirror in _mirrors if mirror.file.identity == identity and not mirror.is_lost
    ]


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
        if _settle_all not in current.file_syncs:
            _watch()
        _mirrors.add(mirror)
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


def _settle_all() -> None:
    for mirror in list(_mirrors):
        mirror.settle()


def _mirrors_under(file: Any) -> list[Mirror]:
    try:
        return mirrors_of(_identity(_number_of(file))) if _mirrors else []
    except (OSError, TypeError, ValueError):
        return []  # The call itself will say what is wrong.


def _number_of(file: Any) -> int:
    number: int = file if isinstance(file, int) else io.FileIO.fileno(file)
    return number


def _position(file: Any) -> int:
    return os.lseek(_number_of(file), 0, os.SEEK_CUR)


def _around_read(read: Function, file: Any, *args: Any) -> Any:
    for mirror in _mirrors_under(file):
        start = args[1] if len(args) > 1 and read is _pread else _position(file)
        wanted = args[0] if args else None
        size = wanted if wanted is None or isinstance(wanted, int) else memoryview(wanted).nbytes
        mirror.save(start, None if size is None or size < 0 else start + size)
    return read(file, *args)


def _around_write(write: Function, file: Any, *args: Any) -> Any:
    mirrors = _mirrors_under(file)
    for mirror in mirrors:
        mirror.follow_truncation()
    written = write(file, *args)
    for mirror in mirrors:
        end = args[1] + written if write is _pwrite else _position(file)
        mirror.load(end - written, end)
    return written


def _around_truncate(truncate: Function, file: Any, *args: Any, **named: Any) -> Any:
    mirrors = _mirrors_under(file)
    for mirror in mirrors:
        mirror.follow_truncation()
        mirror.save()
    size = truncate(file, *args, **named)
    for mirror in mirrors:
        mirror.load()
    return size


def _around_exit(leave: Function, status: int) -> None:
    _settle_all()
    leave(status)


def _watch() -> None:
    """Every file object reads and writes through `FileIO`."""
    current.file_syncs.append(_settle_all)
    for owner, names in ((io.FileIO, "read readall readinto"), (os, "read pread readinto")):
        for name in names.split():
            wrap(owner, name, _around_read)
    for owner, name in ((io.FileIO, "write"), (os, "write"), (os, "pwrite")):
        wrap(owner, name, _around_write)
    for owner, name in ((io.FileIO, "truncate"), (os, "ftruncate")):
        wrap(owner, name, _around_truncate)
    wrap(os, "_exit", _around_exit)


class PrivateBytes:
    """Behind an anonymous map, or one whose changes stay its own."""

    def __init__(self, data: bytearray) -> None:
        self.data = data

    def read(self, start: int, end: int) -> bytes:
        """Give a range."""
        return bytes(memoryview(self.data)[start:end])

    def write(self, start: int, data: bytes) -> None:
        """Replace a range."""
        memoryview(self.data)[start : start + len(data)] = data

    def view(self) -> memoryview:
        """All of it, as memory."""
        return memoryview(self.data)

    def flush(self) -> None:
        """There is nowhere to save it."""


class SharedBytes:
    """Behind a map that is the file itself."""

    def __init__(self, file: File, offset: int, length: int, *, is_writable: bool) -> None:
        self._file, self._offset, self._length = file, offset, length
        self._is_writable = is_writable
        self._mirror: Mirror | None = None

    def read(self, start: int, end: int) -> bytes:
        """Give a range."""
        first, length = self._offset + start, max(end - start, 0)
        if _mirrors:
            for mirror in mirrors_of(self._file.identity):
                mirror.save(first, first + length)
        data = _pread(self._file.fd, length, first)
        while len(data) < length:
            if not (more := _pread(self._file.fd, length - len(data), first + len(data))):
                raise cut_short()
            data += more
        return data

    def write(self, start: int, data: bytes) -> None:
        """Replace a range."""
        first = self._offset + start
        self._file.write(data, first)
        for mirror in mirrors_of(self._file.identity):
            mirror.load(first, first + len(data))

    def view(self) -> memoryview:
        """All of it, as memory."""
        if not self._mirror:
            self._mirror = mirror_for(
                self._file, self._offset, self._length, is_writable=self._is_writable
            )
        return memoryview(self._mirror.data)[self._offset - self._mirror.start :][: self._length]

    def flush(self) -> None:
        """Save what was written to the memory."""
        if self._mirror:
            self._mirror.save()
