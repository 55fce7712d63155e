"""A first look at a table."""

from shop import orders

df = orders()
print(df.dtypes, df.shape, df.isna().sum().sum(), df.nunique(), sep="\n")
print(df[["units", "cents", "revenue"]].describe().round(3))
