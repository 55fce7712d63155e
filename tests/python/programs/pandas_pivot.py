"""Pivot tables with margins."""

import pandas as pd
from shop import orders

df = orders()
df["quarter"] = df["at"].dt.quarter
print(df.pivot_table("revenue", "region", "quarter", "sum", margins=True).to_string())
print(pd.crosstab(df.region, df.returned, margins=True), pd.crosstab(df.units, df.region).shape)
