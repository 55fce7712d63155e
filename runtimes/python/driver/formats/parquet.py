"""The engine behind `read_parquet` and `to_parquet`: files, partitioned folders and filters."""

import operator
import os
import uuid
from collections.abc import Iterator
from functools import reduce
from typing import Any
from urllib.parse import quote, unquote

import pandas as pd
import pandas.io.parquet
from pandas.io.common import get_handle

from ..patching import Function, replace
from . import frames

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_COMPARISONS: dict[str, Function] = {
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# These change how a file is read or laid out, and never what is in it.
_WITHOUT_EFFECT = {"use_threads", "memory_map", "pre_buffer", "use_dictionary", "write_statistics"}

Filter = tuple[str, str, Any]


def install() -> None:
    """Be the engine, whichever one is asked for."""
    replace(pandas.io.parquet, "get_engine", lambda engine: _Engine())


class _Engine:
    def read(
        self,
        path: Any,
        columns: list[Any] | None,
        filters: list[Any] | None,
        dtype_backend: object,
        **options: Any,
    ) -> Any:
        _refuse_options(options)
        if dtype_backend == "pyarrow":
            _refuse_options({"dtype_backend='pyarrow'": True})
        nullable = dtype_backend == "numpy_nullable"
        # A flat list is one conjunction, and a list of lists is a choice of them.
        choices = [filters] if filters and isinstance(filters[0][0], str) else filters or []
        names = None if columns is None else [str(column) for column in columns]
        filtered = [name for choice in choices for name, _, _ in choice]
        wanted = None if names is None else names + filtered
        frame = _read_all(list(_sources(path)), wanted, nullable=nullable)
        if choices:
            keep = reduce(operator.or_, (_satisfies(frame, choice) for choice in choices))
            numbered = isinstance(frame.index, pd.RangeIndex) and not keep.all()
            frame = frame[keep].reset_index(drop=True) if numbered else frame[keep]
        return frame if names is None else _select(frame, names)

    def write(
        self,
        frame: Any,
        path: Any,
        *,
        compression: str | None,
        index: bool | None,
        partition_cols: list[str] | None,
        **options: Any,
    ) -> None:
        settings = {
            "compression": (compression or "none").lower(),
            "compression_level": options.pop("compression_level", None),
            "row_group_size": options.pop("row_group_size", None),
        }
        _refuse_options(options)
        parts = _partitions(frame, path, partition_cols) if partition_cols else [(frame, path)]
        for part, target in parts:
            data = frames.write(part, index=index, options=settings)
            with get_handle(target, "wb", compression=None, is_text=False) as handles:
                handles.handle.write(data)


def _refuse_options(options: dict[str, Any]) -> None:
    for name, value in options.items():
        if value is not None and name not in _WITHOUT_EFFECT:
            raise NotImplementedError(
                f"The Parquet option {name} needs pyarrow, which is not available in this sandbox."
            )


def _sources(path: Any) -> Iterator[tuple[Any, dict[str, str]]]:
    """Each file to read, with the `key=value` folders on the way to it."""
    if isinstance(path, list):
        for each in path:
            yield from _sources(each)
    elif isinstance(path, str | os.PathLike) and os.path.isdir(path):
        for folder, folders, files in os.walk(str(os.fspath(path))):
            folders[:] = _visible(folders)
            steps = os.path.relpath(folder, path).split("/")
            pairs = (step.split("=", 1) for step in steps if "=" in step)
            keys = {unquote(key): unquote(value) for key, value in pairs}
            yield from ((os.path.join(folder, name), keys) for name in _visible(files))
    else:
        yield path, {}


def _visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith((".", "_")))


def _read_all(
    sources: list[tuple[Any, dict[str, str]]], wanted: list[str] | None, *, nullable: bool
) -> Any:
    parts = []
    for source, _ in sources:
        with get_handle(source, "rb", compression=None, is_text=False) as handles:
            data = handles.handle.read()
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the buffer"
        parts.append(frames.read(data, name, wanted, nullable=nullable))
    if not parts:
        return pd.DataFrame()
    frame = parts[0] if len(parts) == 1 else _concatenate(parts)
    for key in dict.fromkeys(key for _, keys in sources for key in keys):
        values = pd.Series([keys.get(key) for _, keys in sources], dtype="str")
        values = values.mask(values == _NULL_PARTITION)
        if values.dropna().str.fullmatch(r"-?\d{1,9}").all():
            values = values.astype("Int32" if values.hasnans else "int32")
        categories = pd.Categorical(values, values.dropna().unique())
        frame[key] = categories.repeat([len(part) for part in parts])
    return frame


def _concatenate(parts: list[Any]) -> Any:
    numbered = all(isinstance(part.index, pd.RangeIndex) for part in parts)
    frame = pd.concat(parts, ignore_index=numbered)
    for label, dtype in parts[0].dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype) and frame[label].dtype != dtype:
            found = [*dtype.categories, *frame[label].dropna().unique()]
            frame[label] = pd.Categorical(frame[label], list(dict.fromkeys(found)), dtype.ordered)
    return frame


def _satisfies(frame: Any, conditions: list[Filter]) -> Any:
    return reduce(operator.and_, (_test(frame, *condition) for condition in conditions))


def _test(frame: Any, name: str, comparison: str, value: Any) -> Any:
    if name in frame.index.names and name not in frame.columns:
        values = pd.Series(frame.index.get_level_values(name))
    else:
        values = _select(frame, [name]).iloc[:, 0]
    if comparison in ("in", "not in"):
        return values.isin(value).to_numpy(bool) == (comparison == "in")
    if comparison not in _COMPARISONS:
        raise ValueError(f"{comparison!r} is not a valid operator in predicates")
    passed = values.notna().to_numpy(copy=True)
    present = values[passed]
    if isinstance(present.dtype, pd.CategoricalDtype):
        present = present.astype(present.dtype.categories.dtype)
    passed[passed.copy()] = _COMPARISONS[comparison](present, value)
    return passed


def _select(frame: Any, names: list[str]) -> Any:
    places = {frames.label_text(label): place for place, label in enumerate(frame.columns)}
    if missing := [name for name in names if name not in places and name not in frame.index.names]:
        raise ValueError(f"The Parquet file has no column {', '.join(map(repr, missing))}")
    return frame.iloc[:, [places[name] for name in names if name in places]]


def _partitions(frame: Any, root: Any, keys: list[str]) -> Iterator[tuple[Any, str]]:
    name = f"{uuid.uuid4().hex}-0.parquet"
    for values, part in frame.groupby(keys, observed=True, dropna=False):
        texts = (_NULL_PARTITION if pd.isna(v) else quote(str(v), safe="") for v in values)
        steps = (f"{quote(key, safe='')}={text}" for key, text in zip(keys, texts, strict=True))
        folder = os.path.join(root, *steps)
        os.makedirs(folder, exist_ok=True)
        part = part.drop(columns=keys)
        if isinstance(frame.index, pd.RangeIndex):
            part = part.reset_index(drop=True)
        yield part, os.path.join(folder, name)
