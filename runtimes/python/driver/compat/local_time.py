"""`TZ` and `time.tzset`, as in glibc. This C library knows only UTC.

Setting the variable only names a zone. `tzset` puts it in force, and so do the functions that call
`tzset` in glibc: `mktime`, `strftime` for some directives, and SQLite's 'localtime'.
"""

import os
import time
from datetime import date
from typing import Any

from .. import slots, zones
from ..patching import Function, wrap

_HOUR, _DAY = 3600, 86_400
_YEAR = 365 * _DAY + 6 * _HOUR
_CYCLE_YEARS, _CYCLE_DAYS = 400, 146_097
_EPOCH_DAY = date(1970, 1, 1).toordinal()
_BYTES_HEADER = bytes.__basicsize__ - 1
# How glibc's `mktime` looks for the nearest moment with or without daylight saving time.
_SEARCH_STEP, _SEARCH_REACH = 601_200, 229_222_800

# Bound now, since a cell may mock them.
_localtime, _now = time.localtime, time.time

_setting: str | None = None
_tables: dict[int, bytes] = {}
"""The tables that the slots point to, by address."""
_last_offset = 0
"""`mktime` tries this first, which decides between two moments that have the same local time."""


def install() -> None:
    """Watch the environment, which `os.environ` changes through these two functions."""
    wrap(os, "putenv", _putenv)
    wrap(os, "unsetenv", _unsetenv)
    wrap(time, "mktime", _mktime)
    vars(time)["tzset"] = tzset


def tzset() -> None:
    """Put in force the time zone that the environment variable TZ names."""
    # A zone's file may have been written since it was named.
    _name_zone(_setting)
    _use_named_zone()
    winter, summer = sorted(_january_and_july(), key=lambda moment: moment.tm_gmtoff)
    vars(time).update(
        timezone=-winter.tm_gmtoff,
        altzone=-summer.tm_gmtoff,
        daylight=int(winter.tm_gmtoff != summer.tm_gmtoff),
        tzname=(winter.tm_zone, summer.tm_zone),
    )


def zone_name(is_dst: int) -> str:
    """What `%Z` gives for a time that does not carry its zone's name."""
    _use_named_zone()
    january, july = _january_and_july()
    return "" if is_dst < 0 else (july if july.tm_isdst == bool(is_dst) else january).tm_zone


def seconds_since_epoch(moment: Any) -> int:
    """glibc's `mktime`, of a time whose fields may be out of range."""
    global _last_offset
    _use_named_zone()
    year, month, day, hour, minute, second, _, _, is_dst = map(int, moment)
    # Seconds past the minute's end are added afterwards, and so may cross a change of the clocks.
    within_minute = min(max(second, 0), 59)
    local = _days_since_epoch(year, month, day) * _DAY + hour * _HOUR + minute * 60 + within_minute
    found = _find_moment(local, is_dst)
    _last_offset = local - found
    return found + second - within_minute


def _putenv(original: Function, name: Any, value: Any, /) -> None:
    original(name, value)
    if os.fsdecode(name) == "TZ":
        _name_zone(os.fsdecode(value))


def _unsetenv(original: Function, name: Any, /) -> None:
    original(name)
    if os.fsdecode(name) == "TZ":
        _name_zone(None)


def _name_zone(setting: str | None) -> None:
    global _setting
    address = 0
    if setting is not None:
        table = zones.table_for(setting)
        address = id(table) + _BYTES_HEADER
        _tables[address] = table
    _setting = setting
    slots.values[slots.NAMED_ZONE] = address
    for unused in _tables.keys() - {address, slots.values[slots.ZONE]}:
        del _tables[unused]


def _use_named_zone() -> None:
    slots.values[slots.ZONE] = slots.values[slots.NAMED_ZONE]


def _january_and_july() -> tuple[time.struct_time, time.struct_time]:
    new_year = _now() // _YEAR * _YEAR
    return _localtime(new_year), _localtime(new_year + _YEAR // 2)


def _mktime(original: Function, moment: Any, /) -> float:
    # Only for its errors: its answer is wrong near a change of the clocks.
    original(moment)
    return float(seconds_since_epoch(moment))


def _days_since_epoch(year: int, month: int, day: int) -> int:
    more_years, months = divmod(month - 1, 12)
    cycles, years = divmod(year + more_years - 1, _CYCLE_YEARS)
    first = date(years + 1, months + 1, 1).toordinal() + cycles * _CYCLE_DAYS
    return first - _EPOCH_DAY + day - 1


def _find_moment(local: int, is_dst: int) -> int:
    """The moment at which the clocks show `local`. A negative `is_dst` means that it is unknown."""
    tried: list[int] = []
    guess = local - _last_offset
    while guess not in tried:
        tried.append(guess)
        guess = local - _localtime(guess).tm_gmtoff
    if guess != tried[-1]:
        # The clocks skipped this time. Read in one of the two offsets, it falls in the other.
        falls_in_dst = is_dst <= 0
        for moment in (guess, tried[-1]):
            if _localtime(moment).tm_isdst == falls_in_dst:
                return moment
        if is_dst >= 0:
            raise OverflowError("mktime argument out of range")
        return guess
    if is_dst < 0 or _localtime(guess).tm_isdst == bool(is_dst):
        return guess
    for distance in range(_SEARCH_STEP, _SEARCH_REACH, _SEARCH_STEP):
        for nearby in (_localtime(guess - distance), _localtime(guess + distance)):
            if nearby.tm_isdst == bool(is_dst):
                return local - nearby.tm_gmtoff
    return guess - _HOUR if is_dst else guess + _HOUR
