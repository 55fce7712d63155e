"""The seeded inputs that calls refer to by name. They are the same here and natively."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd


@cache
def of_size(n: int) -> dict[str, Any]:
    """Every input, with `n` rows. A name that ends in 2 is a second sample of the same kind."""
    rng = np.random.default_rng(n)
    x = rng.normal(size=n).round(9)
    y = (x / 50 + rng.normal(size=n)).round(9)
    p, p2 = rng.uniform(0.01, 0.99, (2, n))
    k, k2 = rng.integers(0, 5, (2, n))
    i, i2 = rng.integers(0, n, (2, n))
    t, t2 = x.round(0) + 5, y.round(0) + 5
    X = np.column_stack([x, y, p])
    hole = np.arange(n) == 7
    hidden = rng.random(n) < 0.01
    words = np.array(["apple pie", "banana", "cherry tart", "date", "elderberry"])[k]
    days = np.datetime64("2020-01-01T00:00") + np.arange(n) * np.timedelta64(30, "m")
    xn = np.where(hole, np.nan, x)
    return {
        "n": n,
        # Floats: normal, in (0, 1), with many ties, and with one NaN.
        "x": x,
        "y": y,
        "p": p,
        "p2": p2,
        "t": t,
        "t2": t2,
        "xn": xn,
        "tn": np.where(hole, np.nan, t),
        "pn": np.where(hole, np.nan, p),
        # Integers: up to n, up to 5, in 32 bits, and each of 0 to n once.
        "i": i,
        "i2": i2,
        "k": k,
        "k2": k2,
        "i32": i.astype(np.int32),
        "order": rng.permutation(n),
        "b": x > 0,
        "b2": y > 0,
        "words": words,
        "days": days,
        # Masked.
        "m": np.ma.array(x, mask=hidden),
        "m2": np.ma.array(y, mask=hidden),
        "mt": np.ma.array(t, mask=hidden),
        "mt2": np.ma.array(t2, mask=hidden),
        "mi": np.ma.array(_ranks(x), mask=hidden),
        # Three columns.
        "X": X,
        "Xn": np.column_stack([xn, y, p]),
        "K": np.column_stack([k, k2, i]),
        "M": np.ma.array(X, mask=np.column_stack([hidden, hole, hole])),
        # A square matrix, and a two-by-two table whose counts add up to n.
        "A": X.T @ X,
        "table": np.bincount(2 * (x > 0) + (y > 0)).reshape(2, 2),
        "sx": pd.Series(xn),
        "si": pd.Series(i),
        "sw": pd.Series(words),
        "sn": pd.Series(i, dtype="Int32").mask(hidden),
        "st": pd.Series(x, pd.DatetimeIndex(days)),
        "df": pd.DataFrame({"k": k, "i": i, "x": xn, "y": y, "b": x > 0}),
    }


def _ranks(values: Any) -> Any:
    """The rank of each value, from 0."""
    return values.argsort(kind="stable").argsort(kind="stable").astype(np.int64)
