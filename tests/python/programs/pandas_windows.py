"""Rolling, expanding and exponential windows."""

from shop import orders

df = orders()
print(df.revenue.rolling(1_000).sum().max(), df.revenue.expanding().median().iloc[-1])
print(round(df.cents.ewm(span=50).mean().iloc[-1], 4), df.revenue.cumsum().iloc[-1])
print(df.groupby("region").rolling("7D", on="at").revenue.sum().groupby("region").max().tolist())
