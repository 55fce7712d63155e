"""Turns columns into the arrays that pandas gets from pyarrow."""

import datetime
import decimal
import struct
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from .columns import Column

_EPOCH = datetime.date(1970, 1, 1).toordinal()


def to_pandas(column: Column, stored: dict[str, Any], *, nullable: bool) -> Any:
    """A top-level column. `stored` is its entry in the file's pandas metadata, if it has one."""
    kind = column.kind["type"]
    dtype = _extension_dtype(stored.get("numpy_type"))
    if isinstance(dtype, pd.PeriodDtype):
        ordinals = np.where(column.valid, _fixed(column, "int64"), pd.NaT.value)
        return pd.arrays.PeriodArray(ordinals, dtype=dtype)
    if isinstance(dtype, pd.IntervalDtype):
        ends = (to_pandas(child, {}, nullable=False) for child in column.children)
        return pd.arrays.IntervalArray.from_arrays(*ends, closed=dtype.closed)
    if kind == "string":
        return _strings(column, stored, "string" if nullable else dtype or "str")
    if kind == "timestamp":
        zone = column.kind.get("zone")
        moments = pd.array(_numpy(column))
        return moments.tz_localize("UTC").tz_convert(_zone(zone, stored)) if zone else moments
    if _is_number(kind) and kind != "float16" and (nullable or dtype is not None):
        masked = pd.array(_fixed(column, kind))
        masked[~column.valid] = pd.NA
        return masked
    return _numpy(column)


def _extension_dtype(name: object) -> Any:
    if not isinstance(name, str):
        return None
    try:
        dtype = pd.api.types.pandas_dtype(name.removesuffix("[pyarrow]"))
    except (TypeError, ImportError):
        return None
    return None if isinstance(dtype, np.dtype) else dtype


def _zone(zone: str, stored: dict[str, Any]) -> str:
    named = (stored.get("metadata") or {}).get("timezone") or zone
    return "UTC" if named == "+00:00" else named


def _strings(column: Column, stored: dict[str, Any], dtype: Any) -> Any:
    strings = _object_array(_objects(column))
    details = stored.get("metadata") or {}
    if "categories" in details:
        categories = details["categories"]
    elif column.children:
        categories = list(_dictionary_entries(column.children[0]))
    else:
        return pd.array(strings, dtype=dtype)
    # A writer that finds too many values stops adding them to its dictionary.
    categories = pd.Index([*categories, *pd.unique(strings[column.valid])], dtype="str").unique()
    ordered = column.kind.get("ordered") or details.get("categories_ordered", False)
    return pd.Categorical(strings, categories, ordered=ordered)


def _dictionary_entries(pages: Column) -> Iterator[str]:
    """A categorical's dictionary pages hold its categories in order, the unused ones too."""
    at, data = 0, pages.values
    while at + 4 <= len(data):
        (size,) = struct.unpack_from("<I", data, at)
        at += 4 + size
        yield str(data[at - size : at], "utf-8")


def _is_number(kind: str) -> bool:
    return kind.startswith(("int", "uint", "float", "bool"))


def _fixed(column: Column, dtype: str) -> Any:
    return np.frombuffer(column.values, dtype).copy()


def _numpy(column: Column) -> Any:
    """The array that pyarrow makes: integers with nulls become floats, and bools objects."""
    kind, whole = column.kind["type"], column.valid.all()
    if kind in ("timestamp", "duration"):
        letter = "M" if kind == "timestamp" else "m"
        counts = np.where(column.valid, _fixed(column, "int64"), pd.NaT.value)
        return counts.view(f"{letter}8[{column.kind['unit']}]")
    if _is_number(kind) and whole:
        return _fixed(column, kind)
    if _is_number(kind) and kind != "bool":
        return np.where(column.valid, _fixed(column, kind), np.nan)
    return _object_array(_objects(column))


def _object_array(items: list[Any]) -> Any:
    return np.fromiter(items, object, len(items))


def _objects(column: Column) -> list[Any]:
    """Python's values, with None for null."""
    items = list(_each_value(column))
    for index in np.flatnonzero(~column.valid).tolist():
        items[index] = None
    return items


def _each_value(column: Column) -> Iterable[Any]:
    spans = pairwise([0, *np.cumsum(column.lengths).tolist()])
    match column.kind["type"]:
        case "null":
            return [None] * len(column.valid)
        case "string":
            data = bytes(column.values)
            return (data[start:end].decode() for start, end in spans)
        case "binary":
            return (bytes(column.values[start:end]) for start, end in spans)
        case "list":
            items = _numpy(column.children[0])
            return (items[start:end] for start, end in spans)
        case "map":
            pairs = list(zip(*map(_objects, column.children[0].children), strict=True))
            return (pairs[start:end] for start, end in spans)
        case "struct":
            names = [child.name for child in column.children]
            rows = zip(*map(_objects, column.children), strict=True)
            return (dict(zip(names, row, strict=True)) for row in rows)
        case _:
            return _each_fixed_value(column)


def _each_fixed_value(column: Column) -> Iterable[Any]:
    kind = column.kind["type"]
    if kind == "decimal":
        width = len(column.values) // max(1, len(column.valid))
        starts = range(0, len(column.values), width or 1)
        digits = (
            int.from_bytes(column.values[at : at + width], "little", signed=True) for at in starts
        )
        return (decimal.Decimal(f"{number}e{-column.kind['scale']}") for number in digits)
    if kind == "date":
        days = np.where(column.valid, _fixed(column, "int32"), 0)
        return (datetime.date.fromordinal(_EPOCH + day) for day in days.tolist())
    if kind == "time":
        unit = column.kind["unit"]
        counts = _fixed(column, "int32" if unit in ("s", "ms") else "int64")
        moments = np.where(column.valid, counts, 0).astype(f"M8[{unit}]").astype("M8[us]")
        return (moment.time() for moment in moments.tolist())
    if kind in ("timestamp", "duration"):
        return list(pd.array(to_pandas(column, {}, nullable=False)))
    return list(_fixed(column, kind).tolist())
