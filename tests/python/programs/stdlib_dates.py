"""Formats that glibc has, and clock changes."""

import datetime
import zoneinfo

import pandas as pd

moment = datetime.datetime(2024, 3, 5, 14, 7, 9, 120, tzinfo=zoneinfo.ZoneInfo("Europe/Prague"))
for pattern in (
    "%l:%M %P|%k",
    "%^a %^b %#b %#p",
    "%-d/%-m %_H %e %-l",
    "%10A|%4d|%_5Y|%010B",
    "%Q 100%",
    "%%l %f %z %Z",
    "%Ey %Od 年",
):
    print(moment.strftime(pattern))
print(moment + datetime.timedelta(days=30), datetime.datetime.fromtimestamp(2**33, datetime.UTC))
print(pd.Series([moment]).dt.strftime("%l%P")[0], f"{moment:%k}")
print(pd.Period(moment, "ms").strftime("%Y Q%q %-d %l"))
