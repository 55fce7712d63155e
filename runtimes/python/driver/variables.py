"""Summarises the user's variables without running any of the user's code."""

import datetime
import decimal
import fractions
import pathlib
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable
from itertools import islice
from types import FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from . import current
from .ipython.shell import get_ipython

_MOST_VARIABLES = 200
MOST_COLUMNS = 30
_MOST_ITEMS = 5
_LONGEST_VALUE = 80

_SCALARS = {
    *(NoneType, bool, float, complex, range, decimal.Decimal, fractions.Fraction),
    *(datetime.date, datetime.time, datetime.datetime, datetime.timedelta, pathlib.PosixPath),
    *(pd.Timestamp, pd.Timedelta, pd.Period),
    *(kind for kind in np.sctypeDict.values() if kind is not np.void),
}
_SEQUENCES = {list, tuple, set, frozenset, deque}
_MAPPINGS = {dict, defaultdict, OrderedDict, Counter}


def describe(namespace: dict[str, Any]) -> list[dict[str, str]]:
    """Each public name that is not a module, in the order they were first assigned."""
    public = [
        (name, value)
        for name, value in namespace.items()
        if type(name) is str
        and not name.startswith("_")
        and not issubclass(type(value), ModuleType)
        and value is not get_ipython
    ]
    if len(public) > _MOST_VARIABLES:
        current.notify(f"Only the newest {_MOST_VARIABLES} of {len(public)} variables are listed.")
    return [
        {"name": name, "type": type(value).__name__, "summary": summary(value)}
        for name, value in public[-_MOST_VARIABLES:]
    ]


def summary(value: Any) -> str:
    """A line about a value."""
    kind = type(value)
    if kind is pd.DataFrame:
        columns = (f"{_label(name)} ({dtype})" for name, dtype in value.dtypes.items())
        rows, width = value.shape
        return f"{rows} rows x {width} columns: {listing(columns, width, MOST_COLUMNS)}"
    if kind is pd.Series or (issubclass(kind, pd.Index) and kind.__module__.startswith("pandas")):
        name = "" if value.name is None else f", named {_brief(value.name)}"
        return f"{len(value)} values of {value.dtype}{name}"
    if kind in (np.ndarray, np.ma.MaskedArray, np.matrix):
        return f"shape {value.shape} of {_cut(str(value.dtype))}"
    if kind in _SEQUENCES:
        return f"{len(value)} items: {listing(map(_brief, value), len(value), _MOST_ITEMS)}"
    if kind in _MAPPINGS:
        pairs = (f"{_brief(key)}: {_brief(item)}" for key, item in value.items())
        return f"{len(value)} items: {listing(pairs, len(value), _MOST_ITEMS)}"
    if kind in (str, bytes, bytearray) and len(value) > _LONGEST_VALUE:
        return f"length {len(value)}: {_brief(value)}"
    if kind is FunctionType:
        return _cut(f"{value.__name__}({', '.join(_parameters(value))})")
    if issubclass(kind, type):
        return f"class {value.__qualname__}"
    if issubclass(kind, Image.Image) and kind.__module__.startswith("PIL."):
        return f"{value.width} x {value.height} pixels, {value.mode}"
    return _brief(value)


def listing(items: Iterable[str], count: int, most: int) -> str:
    """The first `most` of `count` items, with commas between them."""
    return ", ".join(islice(items, most)) + (", ..." if count > most else "")


def _parameters(function: FunctionType) -> tuple[str, ...]:
    code = function.__code__
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]


def _label(name: object) -> str:
    if type(name) is tuple:
        return _cut(f"({', '.join(map(_brief, name))})")
    return _cut(name) if type(name) is str else _brief(name)


def _brief(value: Any) -> str:
    kind = type(value)
    if kind in (str, bytes, bytearray):
        return _cut(repr(value[: _LONGEST_VALUE + 1]))
    if kind is int:
        bits = value.bit_length()
        return repr(value) if bits <= 256 else f"<an integer of {bits} bits>"
    if kind in _SCALARS:
        try:
            return _cut(str(value))
        except ValueError:  # It holds an integer with more digits than `str` will convert.
            pass
    if kind in _SEQUENCES or kind in _MAPPINGS:
        return f"<{kind.__name__} of {len(value)}>"
    return _cut(f"<{kind.__module__}.{kind.__qualname__}>".replace("builtins.", ""))


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 3] + "..."
