"""Visits split at gaps, with shifts and running counts."""

import pandas as pd
from shop import orders

df = orders().sort_values(["customer", "at"])
gap = df.groupby("customer")["at"].diff() > pd.Timedelta(days=30)
df["visit"] = gap.groupby(df.customer).cumsum()
print(df.groupby(["customer", "visit"]).ngroup().max(), df.groupby("customer").cumcount().sum())
print(df.query("units > 9 and region == 'east'").eval("cents * units * 1000").sum())
print(
    df.sample(3, random_state=1).order.tolist(), df[["units", "revenue"]].corr("spearman").round(6)
)
