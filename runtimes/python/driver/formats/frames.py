"""A DataFrame to and from one Parquet file, with the metadata that pandas and pyarrow agree on."""

import ast
import json
from typing import Any

import pandas as pd

from . import codec, columns
from .from_parquet import to_pandas
from .to_parquet import from_pandas

_UNNAMED_LEVEL = "__index_level_{}__"
_PANDAS_TYPES = {"string": "unicode", "binary": "bytes", "null": "empty", "struct": "object"}


def read(data: bytes, source: str, wanted: list[str] | None, *, nullable: bool) -> Any:
    """The frame in a file. It has its index, and those `wanted` columns that the file has."""
    doing = f"read {source} as Parquet"
    footer, _ = codec.call("read_parquet", {"columns": []}, _footer(data), doing=doing)
    stored = json.loads(footer["metadata"].get("pandas", "{}"))
    levels = stored.get("index_columns", [])
    if wanted is not None:
        wanted = [*wanted, *(level for level in levels if isinstance(level, str))]
    header, body = codec.call("read_parquet", {"columns": wanted}, data, doing=doing)
    entries = {entry.get("field_name", entry["name"]): entry for entry in stored.get("columns", [])}
    arrays = [
        (column.name, to_pandas(column, entries.get(column.name, {}), nullable=nullable))
        for column in columns.unpack(header["columns"], body)
    ]
    index = _read_index(levels, dict(arrays), entries, header["rows"])
    arrays = [(name, array) for name, array in arrays if name not in levels]
    # Naming each dtype keeps pandas from guessing a better one for columns of objects.
    series = [pd.Series(array, dtype=array.dtype, copy=False) for _, array in arrays]
    frame = pd.DataFrame(dict(enumerate(series)), pd.RangeIndex(header["rows"]), copy=False)
    frame.index = index
    frame.columns = _read_labels([name for name, _ in arrays], stored.get("column_indexes", []))
    frame.attrs = json.loads(footer["metadata"].get("PANDAS_ATTRS", "{}"))
    return frame


def _footer(data: bytes) -> bytes:
    return data[-8 - int.from_bytes(data[-8:-4], "little") :]


def _read_index(
    levels: list[Any], arrays: dict[str, Any], entries: dict[str, Any], rows: int
) -> Any:
    found = []
    for level in levels:
        if isinstance(level, dict):
            span = pd.RangeIndex(level["start"], level["stop"], level["step"], name=level["name"])
            found += [span] if len(span) == rows else []
        elif level in arrays:
            name = entries.get(level, {}).get("name")
            unnamed = isinstance(name, str) and name.startswith("__index_level_")
            found.append(pd.Index(arrays[level], name=None if unnamed else name))
    if len(found) > 1:
        return pd.MultiIndex.from_arrays(found)
    return found[0] if found else pd.RangeIndex(rows)


def _read_labels(names: list[str], levels: list[dict[str, Any]]) -> Any:
    if len(levels) > 1:
        parts = [ast.literal_eval(name) for name in names]
        return pd.MultiIndex.from_arrays(
            [_read_labels([part[n] for part in parts], [level]) for n, level in enumerate(levels)]
        )
    level = levels[0] if levels else {}
    labels = pd.Index(names, dtype="str", name=level.get("name"))
    dtype = level.get("numpy_type", "")
    if zone := (level.get("metadata") or {}).get("timezone"):
        return pd.to_datetime(labels, utc=True).tz_convert(zone)
    if dtype == "bool":
        return labels.map({"True": True, "False": False})
    numeric = dtype.startswith(("int", "uint", "float", "datetime64"))
    return labels.astype(dtype) if numeric and level["pandas_type"] != "categorical" else labels


def write(frame: Any, *, index: bool | None, options: dict[str, Any]) -> memoryview:
    """The bytes of a file. `index` is as `to_parquet` takes it, and `options` go to the host."""
    if not frame.columns.is_unique:
        raise ValueError(f"Duplicate column names found: {list(frame.columns)}")
    fields: list[tuple[str, str | None, Any]]
    fields = [(label_text(label), label_text(label), series) for label, series in frame.items()]
    levels: list[Any] = []
    if index is None and isinstance(span := frame.index, pd.RangeIndex):
        bounds = {"start": span.start, "stop": span.stop, "step": span.step}
        levels.append({"kind": "range", "name": span.name, **bounds})
    elif index is not False:
        for number, name in enumerate(frame.index.names):
            taken = name is None or str(name) in [field for field, _, _ in fields]
            levels.append(_UNNAMED_LEVEL.format(number) if taken else str(name))
            label = name if name is None else str(name)
            fields.append((levels[-1], label, frame.index.get_level_values(number)))
    built = [_build(field, series) for field, _, series in fields]
    stored = {
        "index_columns": levels,
        "column_indexes": [
            _describe_level(frame.columns.get_level_values(number))
            for number in range(frame.columns.nlevels)
        ],
        "columns": [
            {"name": name, "field_name": field, **_describe(series, column)}
            for (field, name, series), column in zip(fields, built, strict=True)
        ],
        "creator": {"library": "cellkeep"},
        "pandas_version": pd.__version__,
    }
    metadata = {"pandas": json.dumps(stored, default=str)}
    if frame.attrs:
        metadata["PANDAS_ATTRS"] = json.dumps(frame.attrs)
    header = {"columns": [column.describe() for column in built], "metadata": metadata, **options}
    buffers = (buffer for column in built for buffer in column.buffers())
    return codec.call("write_parquet", header, *buffers, doing="write Parquet")[1]


def label_text(label: object) -> str:
    """The name in a file of the column with this label."""
    return str(tuple(map(str, label)) if isinstance(label, tuple) else label)


def _build(name: str, series: Any) -> columns.Column:
    try:
        return from_pandas(name, series)
    except (TypeError, OverflowError) as error:
        raise TypeError(
            f"cannot write the column {name!r} as Parquet: {error}. "
            "Give it one type first, for example with astype(str)."
        ) from None


def _describe_level(labels: Any) -> dict[str, Any]:
    numeric = isinstance(labels.dtype, pd.DatetimeTZDtype) or labels.dtype.kind in "biufM"
    labels = labels if numeric else labels.astype("str")
    described = _describe(labels, from_pandas("", labels))
    return {"name": labels.name, "field_name": labels.name, **described}


def _describe(series: Any, column: columns.Column) -> dict[str, Any]:
    kind, dtype = column.kind, series.dtype
    pandas_type = _PANDAS_TYPES.get(kind["type"], kind["type"])
    numpy_type = str(dtype)
    details: dict[str, Any] | None = None
    if isinstance(dtype, pd.CategoricalDtype) and not kind.get("categorical"):
        # Only strings stay categorical. The bins of `pd.cut` come back as intervals.
        return _describe(dtype.categories, column)
    if isinstance(dtype, pd.CategoricalDtype):
        pandas_type, numpy_type = "categorical", str(series.array.codes.dtype)
        details = {"num_categories": len(dtype.categories), "ordered": False}
        # The host's writer orders a dictionary by first use. Other readers would take that for the
        # categories' order, so only we are told that there is one.
        details |= {"categories": list(dtype.categories), "categories_ordered": dtype.ordered}
    elif kind["type"] == "timestamp":
        pandas_type = "datetimetz" if "zone" in kind else "datetime"
        numpy_type = f"datetime64[{kind['unit']}]"
        details = {"timezone": kind["zone"]} if "zone" in kind else None
    elif kind["type"] == "decimal":
        details = {"precision": kind["precision"], "scale": kind["scale"]}
    return {"pandas_type": pandas_type, "numpy_type": numpy_type, "metadata": details}
