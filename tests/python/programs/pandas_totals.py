"""Revenue by region."""

from shop import orders

df = orders()
print(df.revenue.sum(), df.groupby("region").revenue.agg(["sum", "mean", "max", "count"]).round(2))
print(df.groupby("region").size() ** 3, df.region.value_counts(normalize=True).round(5))
