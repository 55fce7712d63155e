"""Reduces any result to a flat, small mapping of JSON values, which can be compared."""

import dataclasses
import zlib
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

_DEEPEST = 4
_MOST_PARTS = 40
_SHOWN = 12

Digest = dict[str, dict[str, Any]]


def digest(result: object) -> Digest:
    """The numbers and text in a result, each under the path that leads to it."""
    return {path: _of_array(array) for path, array in _arrays(result, "", _DEEPEST)}


def _arrays(value: Any, path: str, depth: int) -> Iterator[tuple[str, Any]]:
    if isinstance(value, np.ma.MaskedArray):
        yield path + ".mask", np.ma.getmaskarray(value)
        yield path, np.asarray(value.filled(np.zeros((), value.dtype)))
    elif isinstance(value, np.ndarray) and value.dtype.names:
        for name in value.dtype.names:
            yield f"{path}[{name}]", value[name]
    elif isinstance(value, np.ndarray) and value.dtype == object and depth:
        yield from _arrays(value.ravel()[:_SHOWN].tolist(), path, depth - 1)
    elif isinstance(value, np.ndarray | np.generic | float | complex | str | bytes):
        yield path, np.asarray(value)
    elif isinstance(value, int):
        yield path, np.asarray(value if abs(value) < 2**63 else hex(value))
    elif depth:
        for name, part in islice(_parts(value), _MOST_PARTS):
            yield from _arrays(part, f"{path}.{name}", depth - 1)


def _parts(value: Any) -> Iterator[tuple[object, object]]:
    if isinstance(value, pd.DataFrame):
        yield "index", value.index
        yield from ((at, value.iloc[:, at].array) for at in range(min(value.shape[1], _SHOWN)))
    elif isinstance(value, pd.Series):
        yield from (("index", value.index), ("values", value.array))
    elif isinstance(value, pd.MultiIndex):
        yield from enumerate(value.codes)
    elif isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        plain = getattr(value.dtype, "numpy_dtype", value.dtype)
        if isinstance(plain, np.dtype) and plain.kind in "biu":
            yield "missing", np.asarray(value.isna())
            yield "array", value.to_numpy(plain, na_value=plain.type(0))
        else:
            yield "array", np.asarray(value)
    elif sparse.issparse(value):
        yield from (("data", value.tocsr().data), ("shape", value.shape))
    elif isinstance(value, Mapping):
        yield from value.items()
    elif isinstance(value, tuple | list | Iterator):
        yield from enumerate(islice(value, _SHOWN))
    elif isinstance(value, pd.Timestamp | pd.Timedelta | np.dtype | slice):
        yield "text", str(value)
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        yield from ((at.name, getattr(value, at.name, None)) for at in dataclasses.fields(value))
    elif not callable(value):
        attributes = sorted(getattr(value, "__dict__", {}).items())
        yield from (pair for pair in attributes if not pair[0].startswith("_"))


def _of_array(array: Any) -> dict[str, Any]:
    flat = array.ravel()
    summary = {"type": array.dtype.name, "shape": list(array.shape)}
    if array.dtype.kind in "biumM":
        whole = flat.astype(np.int64)
        return summary | {"exact": [zlib.crc32(whole.tobytes()), *whole[:_SHOWN].tolist()]}
    if array.dtype.kind not in "fc":
        return summary | {"exact": [str(item)[:100] for item in flat[:_SHOWN]]}
    real = (flat.real + flat.imag if array.dtype.kind == "c" else flat).astype(np.float64)
    finite = np.isfinite(real)
    summary["exact"] = [int(np.isnan(real).sum()), int(np.isinf(real).sum())]
    real = np.where(finite, real, 0)
    if real.size <= _SHOWN:
        return summary | {"close": real.tolist()}
    # The weights make the second figure depend on the order of the values.
    weighted = real * (np.arange(real.size) % 7 - 2)
    return summary | {"close": [np.abs(real).mean(), weighted.mean(), real.max(), real.min()]}
