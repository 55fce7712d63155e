"""Parquet there and back."""

import pandas as pd
from shop import orders

df = orders().astype({"region": "category", "units": "Int16"}).set_index("order")
df.to_parquet("orders.parquet", compression="zstd", row_group_size=25_000)
print(pd.read_parquet("orders.parquet").equals(df), pd.read_parquet("orders.parquet").dtypes)
print(pd.read_parquet("orders.parquet", columns=["revenue"], filters=[("units", ">", 12)]))
df.head(40).to_parquet("parts", partition_cols=["region"])
print(pd.read_parquet("parts").groupby("region", observed=True).revenue.sum())
