"""Columns added at either end and in the middle, then rows appended."""

import pandas as pd
from shop import orders

df = orders(5)[["order", "region"]]
df["last"] = 1.5
df.insert(0, "first", True)
df.insert(2, "middle", "m")
both = pd.concat([df, df.drop(columns="last")], ignore_index=True)
both.loc[len(both)] = [False, 9, "z", "west", 0.0]
print(both)
