"""Turns pandas' arrays into columns, of the types that pyarrow would choose."""

import datetime
import decimal
from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from .columns import Column, as_bytes

_MOST_DIGITS_IN_16_BYTES = 38
_MOST_DIGITS = 76
_EPOCH = datetime.date(1970, 1, 1).toordinal()


def from_pandas(name: str, series: Any) -> Column:
    """A Series or an Index as a column. Raises TypeError if it holds what Parquet cannot."""
    array, dtype = series.array, series.dtype
    valid = ~np.asarray(series.isna())
    if isinstance(dtype, pd.CategoricalDtype):
        # A category of integers keeps its type beside nulls only as a nullable integer.
        categories = dtype.categories.array
        plain = pd.array(categories.to_numpy()) if categories.dtype.kind in "iub" else categories
        column = from_pandas(name, pd.Series(plain.take(array.codes, allow_fill=True)))
        if column.kind["type"] == "string":
            column.kind["categorical"] = True
        return column
    if isinstance(dtype, pd.PeriodDtype):
        return Column(name, {"type": "int64"}, valid, as_bytes(array.asi8, "int64"))
    if isinstance(dtype, pd.IntervalDtype):
        ends = [from_pandas("left", array.left), from_pandas("right", array.right)]
        return Column(name, {"type": "struct"}, valid, children=ends)
    if isinstance(dtype, pd.SparseDtype):
        raise TypeError("sparse data cannot be stored")
    if dtype.kind in "Mm":
        return _moments(name, array, valid)
    if dtype.kind in "biuf":
        plain = getattr(dtype, "numpy_dtype", dtype)
        values = array.to_numpy(plain) if valid.all() else array.to_numpy(plain, na_value=0)
        return Column(name, {"type": plain.name}, valid, as_bytes(values, plain.name))
    items = np.where(valid, array.to_numpy(object), None).tolist()
    return _strings(name, items) if isinstance(dtype, pd.StringDtype) else _objects(name, items)


def zone_name(zone: datetime.tzinfo) -> str:
    """A time zone as Arrow names it: `Europe/Berlin`, `UTC` or `+02:00`."""
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return str(name)
    if (offset := zone.utcoffset(None)) is None:
        raise TypeError(f"the time zone {zone!r} has no name: use tz_convert with one")
    minutes = round(offset.total_seconds() / 60)
    hours, rest = divmod(abs(minutes), 60)
    return f"{'-' if minutes < 0 else '+'}{hours:02}:{rest:02}" if minutes else "UTC"


def _moments(name: str, array: Any, valid: Any) -> Column:
    kind = {"type": "timestamp" if array.dtype.kind == "M" else "duration"}
    # Parquet has no timestamps in seconds.
    if kind["type"] == "timestamp" and array.unit == "s":
        array = array.as_unit("ms")
    kind["unit"] = array.unit
    if getattr(array, "tz", None):
        kind["zone"] = zone_name(array.tz)
    return Column(name, kind, valid, as_bytes(array.asi8, "int64"))


def _objects(name: str, items: list[Any]) -> Column:
    """Python's values, with None for null."""
    types = set(map(type, items)) - {type(None)}
    if not types:
        return Column(name, {"type": "null"}, _valid(items))
    for accepted, build in _BUILDERS:
        if all(issubclass(found, accepted) for found in types):
            return build(name, items)
    raise TypeError(f"it holds {' and '.join(sorted(found.__name__ for found in types))}")


def _valid(items: list[Any]) -> Any:
    return np.fromiter((item is not None for item in items), bool, len(items))


def _filled(items: list[Any], filler: object) -> list[Any]:
    return [filler if item is None else item for item in items]


def _strings(name: str, items: list[Any]) -> Column:
    column = _binary(name, [None if item is None else item.encode() for item in items])
    column.kind = {"type": "string"}
    return column


def _binary(name: str, items: list[Any]) -> Column:
    parts = _filled(items, b"")
    return Column(name, {"type": "binary"}, _valid(items), b"".join(parts), list(map(len, parts)))


def _numbers(kind: str) -> Callable[[str, list[Any]], Column]:
    return lambda name, items: Column(
        name, {"type": kind}, _valid(items), as_bytes(_filled(items, 0), kind)
    )


def _through_pandas(name: str, items: list[Any]) -> Column:
    series = pd.Series(items)
    if series.dtype.kind not in "Mm":
        raise TypeError("it mixes time zones: use pd.to_datetime(..., utc=True)")
    return from_pandas(name, series)


def _dates(name: str, items: list[Any]) -> Column:
    if any(isinstance(item, datetime.datetime) for item in items):
        raise TypeError("it holds date and datetime")
    days = [0 if item is None else item.toordinal() - _EPOCH for item in items]
    return Column(name, {"type": "date"}, _valid(items), as_bytes(days, "int32"))


def _times(name: str, items: list[Any]) -> Column:
    counts = [
        ((time.hour * 60 + time.minute) * 60 + time.second) * 10**6 + time.microsecond
        for time in _filled(items, datetime.time())
    ]
    return Column(name, {"type": "time", "unit": "us"}, _valid(items), as_bytes(counts, "int64"))


def _decimals(name: str, items: list[Any]) -> Column:
    numbers = _filled(items, decimal.Decimal())
    if not all(number.is_finite() for number in numbers):
        raise TypeError("it holds a Decimal that is not finite")
    scale = max(0, *(-number.as_tuple().exponent for number in numbers))
    ratios = (number.as_integer_ratio() for number in numbers)
    digits = [above * 10**scale // below for above, below in ratios]
    precision = max(scale, len(str(max(map(abs, digits)))))
    if precision > _MOST_DIGITS:
        raise TypeError(f"its Decimals need {precision} digits, and Parquet has {_MOST_DIGITS}")
    width = 16 if precision <= _MOST_DIGITS_IN_16_BYTES else 32
    values = b"".join(number.to_bytes(width, "little", signed=True) for number in digits)
    kind = {"type": "decimal", "precision": precision, "scale": scale}
    return Column(name, kind, _valid(items), values)


def _nulls_as_none(items: Any) -> list[Any]:
    return [None if pd.isna(item) is True else item for item in items]


def _lists(name: str, items: list[Any]) -> Column:
    lists = _filled(items, ())
    arrays = [item for item in items if item is not None]
    if all(isinstance(a, np.ndarray) and a.ndim == 1 and a.dtype.kind in "biufMm" for a in arrays):
        child = from_pandas("element", pd.Series(np.concatenate(arrays)))
    else:
        child = _objects("element", _nulls_as_none(chain.from_iterable(lists)))
    return Column(name, {"type": "list"}, _valid(items), b"", list(map(len, lists)), [child])


def _structs(name: str, items: list[Any]) -> Column:
    rows = _filled(items, {})
    keys = dict.fromkeys(chain.from_iterable(rows))
    if not keys or not all(isinstance(key, str) for key in keys):
        raise TypeError("its dicts need keys, all of them strings")
    children = [_objects(key, _nulls_as_none(row.get(key) for row in rows)) for key in keys]
    return Column(name, {"type": "struct"}, _valid(items), children=children)


_BUILDERS: list[tuple[Any, Callable[[str, list[Any]], Column]]] = [
    (str, _strings),
    ((bytes, bytearray), _binary),
    ((bool, np.bool_), _numbers("bool")),
    ((datetime.timedelta, np.timedelta64), _through_pandas),
    ((int, np.integer), _numbers("int64")),
    ((int, float, np.integer, np.floating), _numbers("float64")),
    ((datetime.datetime, np.datetime64), _through_pandas),
    (datetime.date, _dates),
    (datetime.time, _times),
    (decimal.Decimal, _decimals),
    ((list, tuple, set, np.ndarray), _lists),
    (dict, _structs),
]
