"""A large file, read whole and in chunks."""

import pandas as pd
from shop import orders

df = orders()
df.to_csv("orders.csv.gz", index=False)
print(pd.read_csv("orders.csv.gz", parse_dates=["at"]).revenue.equals(df.revenue))
print(sum(chunk.revenue.sum() for chunk in pd.read_csv("orders.csv.gz", chunksize=7_000)))
