"""Positions have 64 bits, and so has a sum of nothing but missing values."""

import io

import numpy as np
import pandas as pd

for dtype in ("Int16", "UInt8", "boolean"):
    missing = pd.DataFrame({"n": pd.array([None], dtype=dtype)})
    print(missing.sum(min_count=1).dtype, (missing.prod(min_count=1).fillna(70_000) ** 2).tolist())

index, days = pd.Index([3, 1, 1]), pd.date_range("2026-01-01", periods=3, freq="12h")
for positions in (
    index.get_indexer_for([1]),
    index.get_indexer_non_unique([1])[0],
    index.join(pd.Index([1]), return_indexers=True)[1],
    pd.Index([3, 1]).reindex([1])[1],
    days.indexer_at_time("12:00"),
    days.searchsorted(days),
    pd.MultiIndex.from_arrays([index, days]).argsort(),
    pd.array([2, 1]).argsort(),
    pd.Series(index).groupby(index).indices[1],
):
    print(repr(positions))

# A column of indices is an ordinary column.
frame = pd.DataFrame({"at": np.array([70_000, 1], np.intp)})
print(
    (frame["at"] ** 2).tolist(), frame.merge(frame)["at"].tolist(), frame.eval("at * at").tolist()
)
frame.to_stata(file := io.BytesIO(), write_index=False)
print(pd.read_stata(io.BytesIO(file.getvalue())).iloc[:, 0].tolist())
