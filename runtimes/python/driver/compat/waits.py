"""Waits on locks and queues, which would abort the interpreter.

With no other thread, nothing can end a wait early. Conditions, events, semaphores, barriers,
`queue.Queue` and futures all wait on a lock.
"""

import queue
import sys
import time
import traceback
from typing import Any

from .. import current, slots
from ..patching import replace
from . import pools
from .refusals import THREADS

_LONGEST_SLEEP = 1e9
"""In seconds. `time.sleep` cannot take the longest timeout that a lock can."""

# Bound now, since a cell may mock `time.sleep`.
_sleep = time.sleep
_get = queue.SimpleQueue.get


def install() -> None:
    """Have the interpreter call the driver when it finds a lock held."""
    slots.values[slots.WAIT] = id(_wait_for_lock)
    replace(queue.SimpleQueue, "get", _get_from_simple_queue)


def _wait_for_lock(nanoseconds: int) -> None:
    _wait(None if nanoseconds < 0 else nanoseconds / 1e9)


def _get_from_simple_queue(
    self: queue.SimpleQueue[Any], /, block: bool = True, timeout: float | None = None
) -> Any:
    if block and timeout is not None and not timeout >= 0:
        raise ValueError("'timeout' must be a non-negative number")
    if block and queue.SimpleQueue.empty(self):
        _wait(timeout)
    return _get(self, False)


def _wait(seconds: float | None) -> None:
    if seconds is None:
        raise RuntimeError(f"This wait could never end. {THREADS}")
    frames = traceback.walk_stack(sys._getframe())
    if any(frame.f_globals is vars(pools) for frame, _ in frames):
        current.notify(
            "Work in a pool waited until its timeout. Here such work runs when it is submitted, so "
            "nothing that comes after it could end the wait, as it might natively."
        )
    _sleep(min(seconds, _LONGEST_SLEEP))
