"""Joins of every kind."""

import numpy as np
import pandas as pd
from shop import orders

df = orders()
people = pd.DataFrame({"customer": np.arange(0, 6_000, 2), "tier": np.arange(3_000) % 3})
for how in ("inner", "left", "right", "outer"):
    joined = df.merge(people, on="customer", how=how)
    print(how, len(joined), joined.groupby("tier").revenue.sum().tolist())
rates = pd.DataFrame({"at": df["at"][::10_000], "rate": range(6)})
print(pd.merge_asof(df, rates, on="at").rate.sum(), len(people.merge(rates, how="cross")))
