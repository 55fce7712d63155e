"""Melt, stack, explode and dummies."""

import pandas as pd
from shop import orders

wide = orders().groupby(["region", "returned"]).units.sum().unstack()
print(wide, wide.stack().tolist(), wide.reset_index().melt("region").tail(3), sep="\n")
tags = pd.DataFrame({"id": [1, 2, 3], "tag": ["a|b", "b", "c|a"]})
print(tags.assign(tag=tags.tag.str.split("|")).explode("tag"), tags.tag.str.get_dummies(), sep="\n")
print(pd.get_dummies(tags.tag, dtype=int).dtypes.tolist())
