"""Every value and type in the files that pyarrow wrote."""

from pathlib import Path

import pandas as pd

for path in sorted(Path("data").glob("*.parquet")):
    frame = pd.read_parquet(path)
    print("==", path.name, frame.index, frame.columns, frame.attrs)
    for label, column in frame.items():
        print(
            label,
            repr(column.dtype) if column.dtype == "category" else column.dtype,
            column.tolist(),
        )
print(pd.read_parquet("data/foreign_gzip.parquet", dtype_backend="numpy_nullable").dtypes[:2])
print(pd.read_parquet("data/multi_index.parquet", columns=["a"], filters=[("b", "in", ["z"])]))
print(pd.read_parquet("data/noted.parquet", filters=[[("a", "<", 2)], [("b", "==", "z")]]))
