"""Customers scored by recency, frequency and spend."""

import pandas as pd
from shop import orders

df = orders()
people = df.groupby("customer").agg(
    last=("at", "max"), n=("order", "size"), spend=("revenue", "sum")
)
people["score"] = pd.qcut(people.spend, 5, labels=False) * 10**9 + people.n
people["band"] = pd.cut(people.n, [0, 8, 14, 99], labels=["low", "mid", "high"])
print(people.groupby("band", observed=True).score.agg(["sum", "size"]), people.spend.nlargest(3))
