"""Threads, on an interpreter that has one stack.

A thread runs from its start to its end while all other code waits. That gives the native result
for most code that starts threads and joins them. `scheduler.py` raises an error where it does not.
"""

import threading
from typing import Any

from ..patching import Function, replace, when_imported, wrap
from . import own_state, scheduler
from .forecast import may_wait


def install() -> None:
    """Make `Thread` and `Timer` use the scheduler."""
    own_state.install()
    replace(threading.Thread, "start", _start)
    replace(threading.Timer, "run", _run_timer)
    wrap(threading.Timer, "cancel", _cancel_timer)
    wrap(threading.Condition, "wait", _wait_for_condition)
    when_imported("rich.live", _drop_refreshing)
    when_imported("rich.progress", _track_at_the_end)


def _start(thread: Any) -> None:
    if not thread._initialized:
        raise RuntimeError("thread.__init__() not called")
    if thread._started.is_set():
        raise RuntimeError("threads can only be started once")
    is_timer = type(thread).run is threading.Timer.run
    task = scheduler.Task(thread, delay=thread.interval if is_timer else 0)
    # The standard library's `join`, `is_alive` and `repr` ask this.
    thread._os_thread_handle = task
    thread._started.set()
    scheduler.add(task, at_once=not is_timer and not may_wait(thread))


def _run_timer(timer: Any) -> None:
    """The scheduler has already waited for the interval."""
    if not timer.finished.is_set():
        timer.function(*timer.args, **timer.kwargs)
    timer.finished.set()


def _cancel_timer(cancel: Function, timer: Any) -> None:
    task = timer._os_thread_handle
    if not isinstance(task, scheduler.Task) or not task.delay:
        cancel(timer)
        return
    if not task.is_overdue():
        cancel(timer)
    scheduler.hurry(task)


def _wait_for_condition(wait: Function, condition: Any, timeout: float | None = None) -> Any:
    """Events, queues, semaphores and futures all wake a thread through a condition."""
    try:
        return wait(condition, timeout)
    except scheduler.Stranded:
        scheduler.refuse_to_wake(condition)
        raise


def _drop_refreshing(live: Any) -> None:
    """rich redraws its progress bars from a thread, but only on a terminal."""
    replace(live._RefreshThread, "start", lambda _: None)


def _track_at_the_end(progress: Any) -> None:
    replace(progress._TrackThread, "start", lambda _: None)
    replace(progress._TrackThread, "join", lambda thread: thread.run())
