"""Months, weeks and time zones."""

from shop import orders

series = orders().set_index("at").revenue
print(series.resample("ME").sum().head(4), series.resample("W").ohlc().iloc[3].tolist())
local = series.tz_localize("UTC").tz_convert("America/New_York")
print(local.groupby(local.index.hour).sum().idxmax(), local["2025-03-09"].size, local.index[-1])
