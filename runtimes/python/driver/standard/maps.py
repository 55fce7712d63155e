"""The class and the constants of `mmap`, as Linux has them."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from operator import index
from typing import Any, Self

from .mapped_bytes import PrivateBytes, SharedBytes
from .mirrors import STEP, File

ACCESS_DEFAULT, ACCESS_READ, ACCESS_WRITE, ACCESS_COPY = range(4)
PROT_READ, PROT_WRITE, PROT_EXEC = 1, 2, 4
MAP_SHARED, MAP_PRIVATE, MAP_NORESERVE, MAP_POPULATE = 1, 2, 0x4000, 0x8000
MAP_ANON = MAP_ANONYMOUS = 0x20
MADV_NORMAL, MADV_RANDOM, MADV_SEQUENTIAL, MADV_WILLNEED, MADV_DONTNEED = range(5)
MS_ASYNC, MS_INVALIDATE, MS_SYNC = 1, 2, 4
PAGESIZE = ALLOCATIONGRANULARITY = 4096
error = OSError

_PREFIXES = ("ACCESS_", "PROT_", "MAP_", "MADV_", "MS_", "PAGESIZE", "ALLOCATIONGRANULARITY")
NAMES = ["mmap", "error", *(name for name in list(globals()) if name.startswith(_PREFIXES))]

_ACCESS_NAMES = ("ACCESS_DEFAULT", "ACCESS_READ", "ACCESS_WRITE", "ACCESS_COPY")
# A search reads this much first, which holds most lines, and then twice as much each time.
_FIRST_LOOK = 256


def _system_error(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def _bytes_of(data: Any) -> bytes:
    return data if type(data) is bytes else memoryview(data).tobytes()


def _access_of(flags: int, prot: int, access: int) -> int:
    if access not in range(4):
        raise ValueError("mmap invalid access parameter.")
    if access and (flags, prot) != (MAP_SHARED, PROT_READ | PROT_WRITE):
        raise ValueError("mmap can't specify both access and flags, prot.")
    return access if prot & PROT_WRITE else ACCESS_READ


def _length_in_file(fd: int, length: int, offset: int, *, is_writing: bool) -> int:
    status = os.fstat(fd)
    if not stat.S_ISREG(status.st_mode):
        raise _system_error(errno.ENODEV if length else errno.EINVAL)
    if not length and not status.st_size:
        raise ValueError("cannot mmap an empty file")
    if not length and offset >= status.st_size:
        raise ValueError("mmap offset is greater than file size")
    if offset + length > status.st_size:
        raise ValueError("mmap length is greater than file size")
    if offset % PAGESIZE:
        raise _system_error(errno.EINVAL)
    try:
        os.pread(fd, 0, 0)
        if is_writing:
            os.pwrite(fd, b"", 0)
    except OSError:
        raise _system_error(errno.EACCES) from None
    return length or status.st_size - offset


class mmap:
    """mmap(fileno, length[, flags[, prot[, access[, offset]]]]): a file or new memory, as bytes."""

    __module__ = "mmap"

    _bytes: PrivateBytes | SharedBytes | None
    _file: File | None
    _access: int
    _length: int
    _offset: int
    _is_private: bool
    _position = 0
    _exports = 0
    # numpy keeps a pointer to a buffer that it has released, so none is freed before the map.
    _exported: tuple[object, ...] = ()

    def __new__(
        cls,
        fileno: int,
        length: int,
        flags: int = MAP_SHARED,
        prot: int = PROT_READ | PROT_WRITE,
        access: int = ACCESS_DEFAULT,
        offset: int = 0,
        *,
        trackfd: bool = True,
    ) -> Self:
        """Map `length` bytes, or with 0 all from `offset` on. A `fileno` of -1 gives new memory."""
        del trackfd  # A map here cannot work without a descriptor.
        fileno, length, offset = index(fileno), index(length), index(offset)
        if min(length, offset) < 0:
            subject = "length" if length < 0 else "offset"
            raise OverflowError(f"memory mapped {subject} must be positive")
        self = super().__new__(cls)
        self._access, self._offset = _access_of(flags, prot, access), offset
        self._is_private = access == ACCESS_COPY or bool(flags & MAP_PRIVATE)
        if fileno == -1 or flags & MAP_ANONYMOUS:
            if not length:
                raise _system_error(errno.EINVAL)
            self._file, self._length, self._bytes = None, length, PrivateBytes(bytearray(length))
            return self
        is_writable = self._access != ACCESS_READ
        is_writing = is_writable and not self._is_private
        self._length = _length_in_file(fileno, length, offset, is_writing=is_writing)
        if self._length > sys.maxsize:
            raise ValueError("A map must be under 2 GiB here. Map the file in parts, with offset.")
        self._file = File(fileno)
        self._bytes = SharedBytes(self._file, offset, self._length, is_writable=is_writing)
        if is_writable and self._is_private:
            copy = PrivateBytes(bytearray(self._length))
            for start in range(0, self._length, STEP):
                copy.write(start, self._bytes.read(start, min(start + STEP, self._length)))
            self._bytes = copy
        return self

    def _open(self) -> PrivateBytes | SharedBytes:
        if self._bytes is None:
            raise ValueError("mmap closed or invalid")
        return self._bytes

    def _writable(self) -> PrivateBytes | SharedBytes:
        held = self._open()
        if self._access == ACCESS_READ:
            raise TypeError("mmap can't modify a readonly memory map.")
        return held

    @property
    def closed(self) -> bool:
        """Whether it has been closed."""
        return self._bytes is None

    def close(self) -> None:
        """Save the changes, and let go of the file."""
        if self._exports:
            raise BufferError("cannot close exported pointers exist")
        if self._bytes:
            self._bytes.flush()
        self._bytes = self._file = None

    def __enter__(self) -> Self:
        self._open()
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        name = f"{type(self).__module__}.{type(self).__name__}"
        if self.closed:
            return f"<{name} closed=True>"
        return (
            f"<{name} closed=False, access={_ACCESS_NAMES[self._access]}, length={self._length}, "
            f"pos={self._position}, offset={self._offset}>"
        )

    def __reduce__(self) -> Any:
        raise TypeError("cannot pickle 'mmap.mmap' object")

    def __buffer__(self, _flags: int) -> memoryview:
        view = self._open().view()
        if not any(view.obj is earlier for earlier in self._exported):
            self._exported += (view.obj,)
        self._exports += 1
        return view.toreadonly() if self._access == ACCESS_READ else view

    def __release_buffer__(self, _view: memoryview) -> None:
        self._exports -= 1

    def __len__(self) -> int:
        self._open()
        return self._length

    def __iter__(self) -> Iterator[bytes]:
        return (self[at : at + 1] for at in range(len(self)))

    def _range_of(self, key: Any) -> range:
        if isinstance(key, slice):
            return range(self._length)[key]
        if not hasattr(key, "__index__"):
            raise TypeError("mmap indices must be integers")
        if not -self._length <= index(key) < self._length:
            raise IndexError("mmap index out of range")
        return range(index(key) % self._length, index(key) % self._length + 1)

    def _span(self, places: range) -> tuple[int, bytes]:
        """The start and the bytes of the stretch from the lowest of some places to the highest."""
        first, last = sorted((places[0], places[-1])) if places else (0, -1)
        return first, self._open().read(first, last + 1)

    def __getitem__(self, key: Any) -> Any:
        self._open()
        places = self._range_of(key)
        data = self._span(places)[1][:: places.step]
        return data if isinstance(key, slice) else data[0]

    def __setitem__(self, key: Any, value: Any) -> None:
        held, places = self._writable(), self._range_of(key)
        if isinstance(key, slice):
            data = _bytes_of(value)
        elif not hasattr(value, "__index__"):
            raise TypeError("mmap item value must be an int")
        elif index(value) not in range(256):
            raise ValueError("mmap item value must be in range(0, 256)")
        else:
            data = bytes([value])
        if len(data) != len(places):
            raise IndexError("mmap slice assignment is wrong size")
        start = places.start
        if places.step != 1:
            start, old = self._span(places)
            new = bytearray(old)
            new[:: places.step] = data
            data = bytes(new)
        held.write(start, data)

    def read(self, n: int | None = None, /) -> bytes:
        """Read from the position on."""
        end = self._length if n is None or index(n) < 0 else self._position + n
        data = self._open().read(self._position, min(end, self._length))
        self._position += len(data)
        return data

    def read_byte(self) -> int:
        """Read one byte."""
        if not (data := self.read(1)):
            raise ValueError("read byte out of range")
        return data[0]

    def readline(self) -> bytes:
        """Read up to the next newline, and that too."""
        end = self.find(b"\n")
        return self.read(None if end < 0 else end + 1 - self._position)

    def write(self, data: Any, /) -> int:
        """Write at the position."""
        held, data = self._writable(), _bytes_of(data)
        if self._position + len(data) > self._length:
            raise ValueError("data out of range")
        held.write(self._position, data)
        self._position += len(data)
        return len(data)

    def write_byte(self, byte: int, /) -> None:
        """Write one byte."""
        self._writable()
        if self._position >= self._length:
            raise ValueError("write byte out of range")
        self.write(bytes([byte]))

    def _search(self, wanted: Any, start: int | None, end: int | None, *, is_forward: bool) -> int:
        held, wanted, look = self._open(), _bytes_of(wanted), _FIRST_LOOK
        low, high, _ = slice(self._position if start is None else start, end).indices(self._length)
        while high - low >= len(wanted):
            size = min(high - low, look + len(wanted))
            first = low if is_forward else high - size
            data = held.read(first, first + size)
            if (found := data.find(wanted) if is_forward else data.rfind(wanted)) >= 0:
                return first + found
            low, high = (low + look, high) if is_forward else (low, high - look)
            look = min(2 * look, STEP)
        return -1

    def find(self, view: Any, start: int | None = None, end: int | None = None, /) -> int:
        """Where some bytes first occur, from the position on unless `start` is given; or -1."""
        return self._search(view, start, end, is_forward=True)

    def rfind(self, view: Any, start: int | None = None, end: int | None = None, /) -> int:
        """As `find`, but the last place."""
        return self._search(view, start, end, is_forward=False)

    def tell(self) -> int:
        """Give the position."""
        self._open()
        return self._position

    def seek(self, pos: int, whence: int = os.SEEK_SET, /) -> int:
        """Change the position."""
        if whence not in range(3):
            raise ValueError("unknown seek type")
        position = (0, self.tell(), self._length)[whence] + index(pos)
        if not 0 <= position <= self._length:
            raise ValueError("seek out of range")
        self._position = position
        return position

    def seekable(self) -> bool:
        """It always is."""
        return True

    def size(self) -> int:
        """The size of the file, which can be more than that of the map."""
        self._open()
        return os.fstat(self._file.fd).st_size if self._file else self._length

    def move(self, dest: int, src: int, count: int, /) -> None:
        """Copy `count` bytes within the map."""
        held = self._writable()
        if min(dest, src, count) < 0 or max(dest, src) + count > self._length:
            raise ValueError("source, destination, or count out of range")
        held.write(dest, held.read(src, src + count))

    def flush(self, offset: int = 0, size: int = -1, /, *, flags: int = 0) -> None:
        """Save the changes. All of them are saved, whichever range is named."""
        del flags
        if not 0 <= offset <= len(self) or size < -1 or offset + size > self._length:
            raise ValueError("flush values out of range")
        self._open().flush()

    def madvise(self, option: int, start: int = 0, length: int | None = None, /) -> None:
        """Take advice on paging, of which there is none here."""
        del length
        if not 0 <= start < len(self):
            raise ValueError("madvise start out of bounds")
        # Of a private map, Linux would throw away the changes.
        if option not in range(MADV_DONTNEED + (not self._is_private)):
            raise OSError(errno.ENOTSUP, "This advice to madvise is not available in this sandbox.")

    def resize(self, newsize: int, /) -> None:
        """Change the size of the map, and of its file."""
        held = self._open()
        if self._exports:
            raise BufferError("mmap can't resize with extant buffers exported.")
        if self._access in (ACCESS_READ, ACCESS_COPY) or (self._file and self._is_private):
            raise TypeError("mmap can't resize a readonly or copy-on-write memory map.")
        if index(newsize) <= 0:
            raise ValueError("new size out of range")
        held.flush()
        if self._file:
            os.ftruncate(self._file.fd, self._offset + newsize)
            self._bytes = SharedBytes(self._file, self._offset, newsize, is_writable=True)
        else:
            self._bytes = PrivateBytes(bytearray(held.read(0, newsize).ljust(newsize, b"\0")))
        self._length = newsize
