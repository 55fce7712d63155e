"""pandas works with pytz's zones, and still makes its own from zoneinfo."""

import pickle
from datetime import datetime

import pandas as pd
import pytz

zone = pytz.timezone("US/Eastern")
print(len(pytz.all_timezones), pytz.country_timezones["nz"], pytz.country_names["fr"])
print(zone.localize(datetime(2026, 11, 1, 1, 30), is_dst=True), pickle.loads(pickle.dumps(zone)))
for tz in ["US/Eastern", "UTC", zone, pytz.utc, pytz.FixedOffset(330)]:
    hours = pd.date_range("2026-03-07 23:00", periods=30, freq="h", tz=tz)
    print(type(hours.tz).__module__, hours.dtype, hours[-1], pd.Timestamp("2040-07-01", tz=tz))
    print(pd.Series(1, hours).resample("D").sum().tolist(), hours.tz_convert("Asia/Tokyo")[5])
    for moment in ["2026-03-08 02:30", "2026-11-01 01:30"]:
        try:
            print(pd.to_datetime([moment]).tz_localize(tz)[0])
        except ValueError as error:
            print(type(error).__name__, error)
print(pd.Series([zone.localize(datetime(1990, 1, 1))]), pd.DatetimeTZDtype(tz=zone).tz is zone)
try:
    pytz.timezone("Mars/Olympus")
except pytz.UnknownTimeZoneError as error:
    print("unknown", error)
