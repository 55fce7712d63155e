"""Linux's clocks. This build has no thread clock, and its `os.times` counts in the wrong unit."""

import errno
import operator
import os
import time
from collections.abc import Callable
from typing import Any

from ..patching import Function, replace, wrap

# Bound now, since a cell may mock them.
_monotonic, _process_time = time.monotonic, time.process_time

# This build numbers its clocks by address, and would take any small number for the time of day.
_CLOCKS: dict[str, tuple[int, Callable[[], int]]] = {
    "CLOCK_REALTIME": (0, time.time_ns),
    "CLOCK_MONOTONIC": (1, time.monotonic_ns),
    "CLOCK_PROCESS_CPUTIME_ID": (2, time.process_time_ns),
    "CLOCK_THREAD_CPUTIME_ID": (3, time.process_time_ns),
    "CLOCK_MONOTONIC_RAW": (4, time.monotonic_ns),
    "CLOCK_BOOTTIME": (7, time.monotonic_ns),
}
_READERS = dict(_CLOCKS.values())
_NANOSECOND = 1e-9


def install() -> None:
    """There is one thread, so its time is that of the process."""
    vars(time).update({name: number for name, (number, _) in _CLOCKS.items()})
    vars(time).update(thread_time=time.process_time, thread_time_ns=time.process_time_ns)
    replace(time, "clock_gettime_ns", _read)
    replace(time, "clock_gettime", lambda clock, /: _read(clock) * _NANOSECOND)
    replace(time, "clock_getres", _resolution)
    replace(time, "pthread_getcpuclockid", lambda _, /: _CLOCKS["CLOCK_THREAD_CPUTIME_ID"][0])
    wrap(time, "get_clock_info", _describe)
    replace(os, "times", lambda: os.times_result((_process_time(), 0.0, 0.0, 0.0, _monotonic())))


def _read(clock: int, /) -> int:
    reader = _READERS.get(operator.index(clock))
    if reader is None:
        raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
    return reader()


def _resolution(clock: int, /) -> float:
    _read(clock)
    return _NANOSECOND


def _describe(original: Function, name: str, /) -> Any:
    return original("process_time" if name == "thread_time" else name)
