"""`ndarray.tofile` and `np.fromfile`, whose C versions begin by duplicating a descriptor."""

import os
import re
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from typing import Any

import numpy as np

from ..patching import replace


def install() -> None:
    """Replace both."""
    replace(np.ndarray, "tofile", _to_file)
    replace(np, "fromfile", _from_file)


def _opened(file: Any, mode: str) -> AbstractContextManager[Any]:
    if isinstance(file, str | bytes | os.PathLike):
        return open(file, mode)
    file.flush()
    return nullcontext(getattr(file, "buffer", file))


def _to_file(array: Any, file: Any, /, sep: str = "", format: str = "") -> None:
    if sep:
        data = sep.join(format % item if format else str(item) for item in array.flat).encode()
    elif array.dtype.hasobject:
        raise OSError("cannot write object arrays to a file in binary mode")
    else:
        data = np.asarray(array).tobytes()
    with _opened(file, "wb") as stream:
        stream.write(data)
        stream.flush()


def _from_file(
    file: Any,
    dtype: Any = float,
    count: int = -1,
    sep: str = "",
    offset: int = 0,
    *,
    like: Any = None,
) -> Any:
    if like is not None:
        dispatch = getattr(type(like), "__array_function__", None)
        if dispatch is None:
            raise TypeError(
                "The `like` argument must be an array-like that implements the "
                "`__array_function__` protocol."
            )
        if dispatch is not np.ndarray.__array_function__:
            options = {"dtype": dtype, "count": count, "sep": sep, "offset": offset}
            made = dispatch(like, np.fromfile, (type(like),), (file,), options)
            if made is NotImplemented:
                raise TypeError(f"no implementation found for 'numpy.fromfile' on {type(like)}")
            return made
    with _opened(file, "rb") as stream:
        if sep:
            if offset:
                raise TypeError("'offset' argument only permitted for binary files")
            return _from_text(stream, dtype, count, sep)
        size = np.dtype(dtype).itemsize
        stream.seek(offset, os.SEEK_CUR)
        data = bytearray(stream.read(count * size if count >= 0 else -1))
    return np.frombuffer(data, dtype, len(data) // size)


def _from_text(stream: Any, dtype: Any, count: int, separator: str) -> Any:
    if count < 0:
        return np.fromstring(stream.read(), dtype, sep=separator)
    # What follows the last item must stay unread.
    gap = (
        rb"\s*" + re.escape(separator.strip().encode()) + rb"\s*" if separator.strip() else rb"\s+"
    )
    start, text = stream.tell(), stream.read()
    gaps = re.compile(gap).finditer(text, len(text) - len(text.lstrip()))
    last = next(islice(gaps, count - 1, None), None) if count else re.match(b"", text)
    stream.seek(start + (last.end() if last else len(text)))
    return np.fromstring(text[: last.start()] if last else text, dtype, sep=separator)
