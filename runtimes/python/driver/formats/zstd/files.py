"""Lets a `ZstdFile` of any size stay open from one cell to the next."""

import importlib
import weakref
from types import SimpleNamespace
from typing import Any

from ...patching import Function, wrap
from .frame import LostFrameError

_streams: Any = importlib.import_module("compression._common._streams")

writers: weakref.WeakSet[Any] = weakref.WeakSet()
"""The files that this cell has written to."""


class _Reader(_streams.DecompressReader):  # type: ignore[misc]
    """Reads its file again from the start, if the frame that it was in has been lost."""

    def __init__(self, file: Any, *args: object, **kwargs: object) -> None:
        super().__init__(file, *args, **kwargs)
        self._start = file.tell() if getattr(file, "seekable", bool)() else None

    def read(self, size: int = -1) -> Any:
        """As any raw file's."""
        try:
            return super().read(size)
        except LostFrameError:
            if self._start is None:
                raise
        position = self.tell()
        self._rewind()
        self._fp.seek(self._start)
        self.seek(position)
        return super().read(size)


def install() -> None:
    """Change the library's `ZstdFile`."""
    library = importlib.import_module("compression.zstd._zstdfile")
    vars(library)["_streams"] = SimpleNamespace(vars(_streams), DecompressReader=_Reader)
    wrap(library.ZstdFile, "write", _write)


def _write(write: Function, file: Any, data: object) -> object:
    writers.add(file)
    return write(file, data)


def end_cell() -> None:
    """End each frame that a later cell could not go on with. A file may have any number of them."""
    while writers:
        file = writers.pop()
        frame = None if file.closed else vars(vars(file)["_compressor"])["_frame"]
        if frame and frame.journal is None:
            file.flush(file.FLUSH_FRAME)
