import logging
import os
import sqlite3
import time
from datetime import UTC, date, datetime
from email.utils import formatdate
from unittest import mock

import numpy as np
import pandas as pd
from dateutil import tz

WINTER, SUMMER = 1_705_300_000, 1_720_000_000


def use(zone):
    os.environ["TZ"] = zone
    time.tzset()


def in_sqlite(moment):
    query = "select datetime(?, 'unixepoch', 'localtime'), datetime('2024-07-01 12:00', 'utc')"
    return sqlite3.connect("").execute(query, (moment,)).fetchone()


for zone in [
    "America/Chicago",
    ":Asia/Kolkata",
    "Australia/Lord_Howe",
    "Europe/London",
    "UTC+3",
    "<+0545>-5:45",
    "CET-1CEST,M3.5.0,M10.5.0/3",
    "NZST-12NZDT,M9.5.0,M4.1.0/3",
    "AAA3BBB,J60/0,300/25",
    "Nowhere/Land",
    "",
]:
    use(zone)
    print(repr(zone), time.tzname, time.timezone, time.altzone, time.daylight)
    for moment in (-3_000_000_000, 0, WINTER, SUMMER, 4_118_000_000, 200_010_000_000):
        local = time.localtime(moment)
        print(" ", time.strftime("%F %T %Z %z %s", local), local.tm_isdst, time.mktime(local))
    print(" ", time.ctime(SUMMER), date.fromtimestamp(0), in_sqlite(SUMMER))

# A time that the clocks skip, and one that they show twice.
use("America/Chicago")
for fields in ((2024, 3, 10, 2, 30, 0), (2024, 11, 3, 1, 30, 0), (2024, 14, 35, 25, 61, 70)):
    print([time.mktime((*fields, 0, 0, is_dst)) for is_dst in (0, -1, 1, -1)])
for naive in (datetime(2024, 3, 10, 2, 30), datetime(2024, 11, 3, 1, 30)):
    for fold in (0, 1):
        print(naive.replace(fold=fold).timestamp(), naive.replace(fold=fold).astimezone())
print(repr(datetime.fromtimestamp(1_730_619_000)), datetime(2024, 7, 1).strftime("%s"))
print([time.strftime("%Z|%z", (2024, 1, 1, 0, 0, 0, 0, 1, is_dst)) for is_dst in (-1, 0, 1)])
print(time.strptime("2024 CDT", "%Y %Z").tm_isdst, formatdate(SUMMER, localtime=True))
print(datetime.fromtimestamp(SUMMER, tz.tzlocal()), pd.Timestamp.fromtimestamp(SUMMER))
print(pd.to_datetime([WINTER, SUMMER], unit="s", utc=True).tz_convert(tz.tzlocal()).hour.tolist())
print(np.datetime_as_string(np.datetime64(SUMMER, "s"), timezone="local"))
record = logging.makeLogRecord({"created": SUMMER, "msecs": 0})
print(logging.Formatter("%(asctime)s").format(record))

use("Asia/Tokyo")
for now in (datetime.now(), pd.Timestamp.now()):
    print(round((now - datetime.now(UTC).replace(tzinfo=None)).total_seconds() / 3600))

# Without `tzset`, only some functions look at the variable again.
readers = (time.ctime, lambda: time.mktime(time.gmtime(0)), lambda: in_sqlite(0), datetime.now)
for hours, read in enumerate(readers, 1):
    os.environ["TZ"] = f"AAA-{hours}"
    read()
    print(time.localtime(0).tm_hour, time.tzname)

use("Asia/Tokyo")
with mock.patch.dict(os.environ, TZ="America/Lima"):
    time.tzset()
    print(time.tzname)
time.tzset()
print(time.tzname)
