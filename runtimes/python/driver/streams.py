"""The standard streams, which every cell finds open and connected to its own call.

They are mended in place, so that a logging handler or `from sys import stdin` from an earlier cell
keeps working. A program has the same objects, set up as native Python sets up its own.
"""

import io
import sys
from contextlib import suppress
from typing import Any


class _Stream:
    def __init__(self, name: str, descriptor: int, errors: str) -> None:
        self._name = name
        self._original_name = sys.intern(f"__{name}__")
        self._file_name = f"<{name}>"
        self._descriptor = descriptor
        self._errors = errors
        self._raw = io.FileIO.__new__(io.FileIO)
        self._buffered: Any = io.BufferedWriter if descriptor else io.BufferedReader
        self._buffer: Any = self._buffered.__new__(self._buffered)
        self.text = io.TextIOWrapper.__new__(io.TextIOWrapper)

    def open(self, buffer_bytes: int = 8192, *, by_line: bool = True) -> None:
        """Start afresh, dropping whatever is buffered."""
        mode = "w" if self._descriptor else "r"
        io.FileIO.__init__(self._raw, self._descriptor, mode, closefd=False)
        self._raw.name = self._file_name
        self._buffered.__init__(self._buffer, self._raw, buffer_bytes)
        io.TextIOWrapper.__init__(
            self.text, self._buffer, "utf-8", self._errors, "\n", line_buffering=by_line
        )
        vars(self.text).clear()
        vars(self.text)["mode"] = mode

    def open_natively(self, is_open: bool) -> None:
        """Start afresh, with the buffering of a stream that is not a terminal."""
        if not is_open:
            setattr(sys, self._name, None)
            setattr(sys, self._original_name, None)
            return
        is_error = self is _stderr
        self._errors = "backslashreplace" if is_error else "surrogateescape"
        self.open(io.DEFAULT_BUFFER_SIZE, by_line=is_error)

    def unbuffer(self) -> None:
        """Pass each write straight to the descriptor."""
        encoding, errors = self.text.encoding, self.text.errors
        io.TextIOWrapper.__init__(self.text, self._raw, encoding, errors, "\n", write_through=True)

    def attach(self) -> None:
        """Become the `sys` stream again."""
        setattr(sys, self._name, self.text)
        setattr(sys, self._original_name, self.text)

    def mend(self) -> None:
        """Flush, and undo any replacing, closing, detaching or patching."""
        replacement = getattr(sys, self._name, None)
        if replacement is not self.text:
            with suppress(Exception):
                replacement.flush()  # type: ignore[union-attr]
        # Dropping a replacement can close our buffer, which it may have wrapped.
        del replacement
        self.attach()
        try:
            io.TextIOWrapper.flush(self.text)
            intact = len(vars(self.text)) == 1 and self.text.line_buffering
        except (OSError, ValueError):
            intact = False
        if not intact:
            # A cell that closed the descriptor has it back only in the next call.
            with suppress(OSError):
                self.open()


_stdin = _Stream("stdin", 0, "surrogateescape")
_stdout = _Stream("stdout", 1, "backslashreplace")
_stderr = _Stream("stderr", 2, "backslashreplace")
_are_native = False


def install() -> None:
    """Replace the interpreter's streams with ours."""
    for stream in (_stdin, _stdout, _stderr):
        stream.open()
        stream.attach()


def begin() -> None:
    """Forget the input that the last call left unread."""
    _stdin.attach()
    _stdin.open()
    mend()


def mend() -> None:
    """Flush the output streams and make them usable. A program's stay as it leaves them."""
    if not _are_native:
        _stdout.mend()
        _stderr.mend()


def become_native(descriptors: list[int]) -> None:
    """Set the streams up for a program, which has inherited `descriptors`."""
    global _are_native
    _are_native = True
    for descriptor, stream in enumerate((_stdin, _stdout, _stderr)):
        stream.open_natively(descriptor in descriptors)


def set_encoding(encoding: str, errors: str) -> None:
    """Do what `PYTHONIOENCODING` asks."""
    _stdin.text.reconfigure(encoding=encoding, errors=errors)
    _stdout.text.reconfigure(encoding=encoding, errors=errors)
    _stderr.text.reconfigure(encoding=encoding, errors="backslashreplace")


def unbuffer() -> None:
    """Do what `-u` asks."""
    _stdout.unbuffer()
    _stderr.unbuffer()


def flush() -> None:
    """Write what is buffered, if that can be done."""
    for stream in (_stdout, _stderr):
        with suppress(OSError, ValueError):
            io.TextIOWrapper.flush(stream.text)


def flush_at_exit() -> bool:
    """Flush whatever the streams are now, as Python does last, and say whether that worked."""
    is_written = True
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name, None)
        try:
            if stream is not None and not getattr(stream, "closed", False):
                stream.flush()
        except Exception as error:  # noqa: BLE001 - the stream may be the user's own.
            cause = f"{type(error).__name__}: {error}"
            write_error(f"Exception ignored while flushing sys.{name}:\n{cause}\n")
            is_written = False
    return is_written


def write_error(text: str) -> None:
    """Write to the call's standard error, whatever `sys.stderr` is now."""
    with suppress(OSError, ValueError):
        _stderr.text.write(text)
        _stderr.text.flush()
