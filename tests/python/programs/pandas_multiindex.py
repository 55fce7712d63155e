"""Selections on several levels."""

import numpy as np
import pandas as pd
from shop import orders

totals = orders().groupby(["region", "product", "returned"]).revenue.sum()
print(totals.loc["east", "p01"], totals.xs(True, level="returned").nlargest(2), sep="\n")
print(totals.loc[pd.IndexSlice[["west"], "p38":, False]], totals.swaplevel().sort_index().iloc[-1])
print(totals.groupby(level=0).apply(lambda part: part.iloc[np.array([0, 2])].sum()).tolist())
