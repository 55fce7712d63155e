"""Waits on locks and queues, which would abort the interpreter.

Only a thread that has yet to run can end a wait early. Conditions, events, semaphores, barriers,
`queue.Queue` and futures all wait on a lock.
"""

import queue
import sys
import traceback
from collections.abc import Callable
from typing import Any

from .. import current, slots
from ..patching import replace
from ..threads import scheduler
from . import pools

_LOCKED = 1
_get = queue.SimpleQueue.get


def install() -> None:
    """Have the interpreter call the driver when it finds a lock held."""
    slots.values[slots.WAIT] = id(_wait_for_lock)
    replace(queue.SimpleQueue, "get", _get_from_simple_queue)


def _wait_for_lock(nanoseconds: int) -> None:
    state = slots.words_at(slots.values[slots.LOCK], 1).cast("B")
    _wait(lambda: not state[0] & _LOCKED, None if nanoseconds < 0 else nanoseconds / 1e9)


def _get_from_simple_queue(
    self: queue.SimpleQueue[Any], /, block: bool = True, timeout: float | None = None
) -> Any:
    if block and timeout is not None and not timeout >= 0:
        raise ValueError("'timeout' must be a non-negative number")
    if block and queue.SimpleQueue.empty(self):
        _wait(lambda: not queue.SimpleQueue.empty(self), timeout)
    return _get(self, False)


def _wait(is_over: Callable[[], bool], seconds: float | None) -> None:
    scheduler.wait(is_over, seconds)
    frames = traceback.walk_stack(sys._getframe())
    if not is_over() and any(frame.f_globals is vars(pools) for frame, _ in frames):
        current.notify(
            "Work in a pool waited until its timeout. Here such work runs when it is submitted, so "
            "nothing that comes after it could end the wait, as it might natively."
        )
