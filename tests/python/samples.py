"""Tables and pictures that both native libraries and the sandbox write, for the other to read."""

from datetime import date, time, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
from PIL import Image


def tables():
    moments = pd.to_datetime(["2026-03-29 01:30:00.000123", None, "1969-12-31 23:59:59.0"])
    numbers = pd.DataFrame(
        {
            **{
                kind: np.array([0, 1, np.iinfo(kind).max], kind)
                for kind in ("i1", "u4", "i8", "u8")
            },
            **{kind: np.array([0.5, np.nan, -np.inf], kind) for kind in ("f2", "f4", "f8")},
            "flag": [True, False, True],
            "maybe_flag": [True, None, False],
            "Int64": pd.array([2**62 + 1, None, -1], "Int64"),
            "boolean": pd.array([True, None, False], "boolean"),
            "Float32": pd.array([1.5, None, 0], "Float32"),
            "money": [Decimal("1234.50"), None, Decimal("-0.01")],
            "huge": [Decimal(10**50), Decimal(-1), None],
        }
    )
    text = pd.DataFrame(
        {
            "str": ["žluť 中文 🙂", None, ""],
            "string": pd.array(["a\0b", None, "c"], "string"),
            "bytes": [b"\xff\0", None, b""],
            "category": pd.Categorical(["a", None, "b"]),
            "nothing": [None, None, None],
        }
    )
    times = pd.DataFrame(
        {
            "naive": moments,
            "nanoseconds": moments.as_unit("ns"),
            "utc": moments.tz_localize("UTC"),
            "berlin": moments.tz_localize("UTC").tz_convert("Europe/Berlin"),
            "offset": moments.tz_localize(timezone(timedelta(hours=-3, minutes=-30))),
            "span": moments - moments[0],
            "date": [date(1, 1, 1), None, date(2026, 12, 31)],
            "time": [time(23, 59, 59, 7), None, time()],
        }
    )
    nested = pd.DataFrame(
        {
            "list": [[1, 2**40], None, []],
            "lists": [[["a"], []], [None], None],
            "vector": list(np.eye(3, dtype="f4")),
            "struct": [{"n": 1.5, "tags": ["x"]}, None, {"n": None, "tags": []}],
        }
    )
    plain = pd.DataFrame({"a": [1, 2, 3], "b": list("xyz")})
    noted = plain.copy()
    noted.attrs = {"unit": "kg"}
    return {
        "numbers": numbers,
        "text": text,
        "times": times,
        "nested": nested,
        "empty": plain[:0],
        "noted": noted,
        "range_index": plain.set_axis(pd.RangeIndex(10, 4, -2, name="n")),
        "unnamed_index": plain.set_axis([5, 3, 9]),
        "multi_index": plain.assign(at=moments).set_index(["b", "at"]),
        "integer_labels": pd.DataFrame(np.eye(2)),
        "two_level_labels": plain.groupby("b").agg({"a": ["sum", "max"]}),
    }


def picture():
    ramps = [Image.linear_gradient("L").rotate(turn) for turn in (0, 90, 180, 270)]
    return Image.merge("RGBA", ramps).resize((37, 21))
