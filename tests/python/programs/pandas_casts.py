"""Conversions to integers."""

import io

import numpy as np
import pandas as pd

dollars = pd.Series([25e6, 3.5e7, 1.0])
print((dollars * 100).round().astype(int).tolist(), dollars.astype("int").dtype)
print(pd.Series(["9000000000"]).astype(int)[0], pd.to_datetime(["2026-01-01"]).astype(int)[0])
print(pd.read_csv(io.StringIO("id\n4000000000"), dtype={"id": int}).id[0])
print(pd.DataFrame({"a": [1], "b": [1.5], "c": np.arange(1)}).select_dtypes(int).columns.tolist())
