"""The bytes behind an `mmap`. WASI cannot map a file, so a map reads and writes it instead.

A map's methods go straight to the file. The buffer protocol needs memory, and so gets a `Mirror`.
"""

from .mirrors import File, Mirror, cut_short, mirror_for, mirrors_of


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
        for mirror in mirrors_of(self._file.identity):
            mirror.save(first, first + length)
        if len(data := self._file.read(first, length)) < length:
            raise cut_short()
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
            from . import mirror_hooks

            mirror_hooks.install()
            self._mirror = mirror_for(
                self._file, self._offset, self._length, is_writable=self._is_writable
            )
        return memoryview(self._mirror.data)[self._offset - self._mirror.start :][: self._length]

    def flush(self) -> None:
        """Save what was written to the memory."""
        if self._mirror:
            self._mirror.save()
