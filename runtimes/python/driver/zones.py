"""Turns a value of `TZ` into a table that the C library searches for local time.

The table is little-endian. `src/language/python/hooks.rs` reads it.

| Part | Fields |
|---|---|
| Header | When periods start to repeat every 400 years (8 bytes), their number (4), 4 spare |
| Each period | Its start (8), seconds east of UTC (4), DST (4), its name's place (4), 4 spare |
| Names | Each ends in a zero byte |
"""

import calendar
import re
import struct
import time
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import _common as zone_files

from . import current

_HEADER = struct.Struct("<qI4x")
_PERIOD = struct.Struct("<qiII4x")
_EARLIEST, _NEVER = -(2**63), 2**63 - 1
_HOUR, _DAY = 3600, 86_400
_CYCLE_YEARS = 400

_NAME = r"[A-Za-z]{3,}|<[A-Za-z0-9+-]{3,}>"
_TIME = r"[+-]?\d+(?::\d+){0,2}"
_CHANGE = rf"(?:M(?:0?[1-9]|1[0-2])\.[1-5]\.[0-6]|J?\d{{1,3}})(?:/{_TIME})?"
_POSIX_RULE = re.compile(
    rf"(?P<name>{_NAME})?(?(name)(?P<offset>{_TIME})?)"
    rf"(?(offset)(?:(?P<dst_name>{_NAME})(?P<dst_offset>{_TIME})?"
    rf"(?:,(?P<start>{_CHANGE}))?(?:,(?P<end>{_CHANGE}))?)?)",
    re.ASCII,
)
# A rule that does not say when the clocks change has the dates of the United States.
_DEFAULT_START, _DEFAULT_END = "M3.2.0", "M11.1.0"


class _Clock(NamedTuple):
    offset: int
    """Seconds east of UTC."""
    is_dst: bool
    name: str


class _Period(NamedTuple):
    start: int
    clock: _Clock


def table_for(setting: str) -> bytes:
    """The table of a zone's name, a zone file's path or a POSIX rule. Anything else means UTC."""
    setting = setting.removeprefix(":") or "UTC"
    if found := _read_file(setting):
        return _table(*found)
    rule = _POSIX_RULE.fullmatch(setting)
    if not (rule and rule["offset"]) and setting.upper() not in ("UTC", "GMT"):
        current.notify(
            f"TZ is {setting[:100]!r}, which is neither a known zone, such as 'America/Chicago', "
            "nor a POSIX rule. As natively, an unknown zone means UTC."
        )
    return _table((), setting)


def _read_file(name: str) -> tuple[tuple[_Period, ...], str] | None:
    """A zone's recorded periods, and its rule for the time after them."""
    key = name.removeprefix("/usr/share/zoneinfo/").removeprefix("posix/")
    try:
        with open(key, "rb") if key.startswith("/") else zone_files.load_tzdata(key) as file:
            choices, starts, offsets, dst_flags, names, rule = zone_files.load_data(file)
        clocks = list(map(_Clock, offsets, map(bool, dst_flags), names))
        periods = map(_Period, (_EARLIEST, *starts), (clocks[choice] for choice in (0, *choices)))
        return tuple(periods), (rule or b"").decode()
    except (LookupError, OSError, ValueError, struct.error):
        return None


@lru_cache(maxsize=8)
def _table(recorded: tuple[_Period, ...], rule_text: str) -> bytes:
    rule = _POSIX_RULE.match(rule_text)
    assert rule, "every part of the pattern is optional"
    standard = _Clock(-_offset(rule["offset"] or "0"), False, (rule["name"] or "").strip("<>"))
    if not rule["dst_name"]:
        return _pack(list(recorded or [_Period(_EARLIEST, standard)]), _NEVER)

    offset = -_offset(rule["dst_offset"]) if rule["dst_offset"] else standard.offset + _HOUR
    summer = _Clock(offset, True, rule["dst_name"].strip("<>"))
    last = recorded[-1].start if recorded else _EARLIEST
    first_year = time.gmtime(max(last, 0)).tm_year
    # From the second year on, only the rule has any effect.
    years = range(first_year, first_year + 2 + _CYCLE_YEARS + 1)
    starts = _changes(rule["start"] or _DEFAULT_START, years, standard, summer)
    ends = _changes(rule["end"] or _DEFAULT_END, years, summer, standard)
    ruled = [period for pair in zip(starts, ends, strict=True) for period in pair]
    ruled.sort(key=lambda period: period.start)
    periods = list(recorded or [_Period(_EARLIEST, ruled[1].clock)])
    periods += (period for period in ruled if period.start > last)
    return _pack(periods, _midnight(first_year + 2, 1, 1))


def _changes(change: str, years: range, before: _Clock, after: _Clock) -> Iterator[_Period]:
    """The period that a rule's `DATE/TIME` begins, in each year."""
    date, _, time_of_day = change.partition("/")
    shift = _seconds(time_of_day or "2") - before.offset
    numbers = [int(number) for number in date.lstrip("MJ").split(".")]
    for year in years:
        if date.startswith("M"):
            midnight = _nth_weekday(year, *numbers)
        else:
            (day,) = numbers
            if date.startswith("J"):
                # These count from 1, and leave out 29 February.
                day -= not (day >= 60 and calendar.isleap(year))
            midnight = _midnight(year, 1, 1) + day * _DAY
        yield _Period(midnight + shift, after)


def _nth_weekday(year: int, month: int, week: int, days_after_sunday: int) -> int:
    """The fifth week means the last."""
    first_after_monday, length = calendar.monthrange(year, month)
    day = 1 + (days_after_sunday - first_after_monday - 1) % 7 + 7 * (week - 1)
    return _midnight(year, month, day if day <= length else day - 7)


def _midnight(year: int, month: int, day: int) -> int:
    return calendar.timegm((year, month, day, 0, 0, 0))


def _offset(text: str) -> int:
    """Seconds west of UTC. As in glibc, each field is cut down to its range."""
    return _seconds(text, most=(24, 59, 59))


def _seconds(text: str, most: tuple[int, int, int] = (167, 59, 59)) -> int:
    fields = map(min, map(int, text.lstrip("+-").split(":")), most)
    size = sum(field * unit for field, unit in zip(fields, (_HOUR, 60, 1), strict=False))
    return -size if text.startswith("-") else size


def _pack(periods: list[_Period], cycle_start: int) -> bytes:
    names_start = _HEADER.size + len(periods) * _PERIOD.size
    names, places = bytearray(), {}
    for name in dict.fromkeys(clock.name for _, clock in periods):
        places[name] = names_start + len(names)
        names += name.encode() + b"\0"
    rows = (
        _PERIOD.pack(start, clock.offset, clock.is_dst, places[clock.name])
        for start, clock in periods
    )
    return b"".join((_HEADER.pack(cycle_start, len(periods)), *rows, names))
