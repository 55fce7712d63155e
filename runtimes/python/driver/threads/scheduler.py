"""Decides when each thread runs, and fails where threads would have to take turns.

A thread runs inside the wait of some other code, on top of it in the stack. That code cannot go on
until the thread has ended. Each has a clock that only its sleeps advance, which tells when it would
have taken each step natively, and so when running it to its end changes the order.
"""

import contextvars
import math
import time
from collections.abc import Callable
from typing import Any, NoReturn

from .. import current, interrupts, slots
from ..processes import children
from . import own_state

LIMIT = (
    "Threads that take turns are not available in this sandbox, where each runs from its start to "
    "its end while all other code waits. Use asyncio, or call the functions one after another."
)

_LONGEST_SLEEP = 1e9
"""In seconds. `time.sleep` cannot take the longest timeout that a lock can."""
_TIE = 1e-6
"""Clocks that differ by less than this, from rounding, tell the same time."""
_POLLS_BEFORE_JOINING = 1000

# Bound now, since a cell may mock them.
_real_sleep, _monotonic = time.sleep, time.monotonic


class Stranded(BaseException):
    """Unwinds a thread that cannot go on."""


class _Waiter:
    """Code in the stack: the main program, or a thread."""

    def __init__(self, clock: float) -> None:
        self.clock = clock
        self.deadline = math.inf
        self.is_over: Callable[[], bool] = bool
        """Whether what it waits for has happened."""


class Task(_Waiter):
    """A thread that has been started. It has what `threading` asks of a native thread's handle."""

    def __init__(self, thread: Any, delay: float) -> None:
        super().__init__(_stack[-1].clock + delay)
        self.thread = thread
        self.delay = delay
        self.due = _monotonic() + delay
        self.has_ended = False
        self.has_slept = False
        self._polls = 0

    def __str__(self) -> str:
        return f"The thread {self.thread.name!r}"

    def is_overdue(self) -> bool:
        """Whether its delay has passed."""
        return _monotonic() >= self.due

    def is_done(self) -> bool:
        """Code that asks this again and again is waiting for the end."""
        self._polls += 1
        if self._polls > _POLLS_BEFORE_JOINING and self in _pending:
            self.join()
        return self.has_ended

    def join(self, timeout: float | None = None) -> None:
        """Wait for the end."""
        wait(lambda: self.has_ended, timeout)
        if self.has_ended:
            _stack[-1].clock = max(_stack[-1].clock, self.clock)


_stack = [_Waiter(0)]
_pending: list[Task] = []
_stranded: list[Task] = []
"""Daemon threads that were unwound. The clock of each tells when it would have gone on."""
_last_sleeper: Task | None = None
_pool_depth = 0
_failure: str | None = None
"""Why the threads in the stack are being unwound."""


def add(task: Task, *, at_once: bool) -> None:
    """Run a thread now, or when other code next waits."""
    own_state.enrol(task.thread)
    slots.values[slots.SLEEP] = id(_sleep)
    if at_once:
        _run(task)
    else:
        _pending.append(task)


def call_for_pool(work: Callable[[], Any]) -> Any:
    """Do a pool's work at once. If it sleeps, other work would natively have overtaken it."""
    global _pool_depth
    slots.values[slots.SLEEP] = id(_sleep)
    _pool_depth += 1
    try:
        return work()
    finally:
        _pool_depth -= 1


def has_threads() -> bool:
    """Whether this cell or program has started any, or given work to a pool."""
    return slots.values[slots.SLEEP] != 0


def hurry(timer: Task) -> None:
    """Run a timer now, if it has not run."""
    if timer in _pending:
        if timer.is_overdue():
            current.notify(f"{timer} was due earlier, but ran only when it was cancelled. {LIMIT}")
        _pending.remove(timer)
        timer.clock, timer.due = _stack[-1].clock, 0
        _run(timer)


def wait(is_over: Callable[[], bool], seconds: float | None) -> None:
    """Run threads until `is_over` or the timeout."""
    left = run_until(is_over, seconds)
    if left is None:
        _give_up("waits for something that only later code could do", math.inf)
    pause(left)


def run_until(is_over: Callable[[], bool], seconds: float | None) -> float | None:
    """Run threads while the caller waits, and give the time that is left of its wait."""
    waiter, began = _stack[-1], _monotonic()
    waiter.is_over = is_over
    waiter.deadline = math.inf if seconds is None else waiter.clock + seconds
    try:
        while not is_over() and (task := _next_due()):
            _pending.remove(task)
            _run(task)
            if task.has_ended:
                waiter.clock = max(waiter.clock, task.clock)
        deadline = waiter.deadline
    finally:
        waiter.is_over, waiter.deadline = bool, math.inf
    if is_over():
        return 0
    if seconds is None:
        return None
    _advance_to(deadline)
    return max(0, began + seconds - _monotonic())


def finish() -> None:
    """End the threads with their cell or program, which waits for those that are not daemons."""
    run_until(lambda: len(_stack) == 1 and all(task.thread.daemon for task in _pending), None)
    # A daemon may be there to read a child's output, and would wait for it for ever.
    if not children.has_started_any():
        run_until(bool, 0)


def forget() -> None:
    """Drop the threads that are left, and say so."""
    global _failure, _last_sleeper
    slots.values[slots.SLEEP] = 0
    for task in _pending:
        current.notify("A thread had not begun when its cell ended, and never will.")
        _end(task)
    for task in _stranded:
        _end(task)
    _pending.clear()
    _stranded.clear()
    del _stack[1:]
    _failure = _last_sleeper = None


def refuse_to_wake(condition: Any) -> None:
    """Make it an error to notify the condition that the running thread is leaving in vain."""
    task = _stack[-1]

    def refuse(*_args: object, **_kwargs: object) -> NoReturn:
        del condition.notify
        _fail(f"{task} should wake now, but was ended as it waited.")

    if _failure is None:
        condition.notify = refuse


def _next_due() -> Task | None:
    horizon = min(waiter.deadline for waiter in _stack)
    task = min(_pending, key=lambda task: task.clock, default=None)
    return task if task and task.clock <= horizon + _TIE else None


def _run(task: Task) -> None:
    pause(task.due - _monotonic())
    _stack.append(task)
    try:
        with own_state.of(task.thread):
            _call(task)
    finally:
        _stack.pop()
        if task not in _stranded:
            _end(task)
    if _failure:
        _fail(_failure)
    if task.has_slept and task.has_ended:
        _check_order(task)


def _call(task: Task) -> None:
    thread = task.thread
    try:
        (thread._context or contextvars.Context()).run(thread.run)
    except BaseException as error:
        if interrupts.requested:
            current.notify(f"{task} was running when the cell was stopped. {LIMIT}")
            raise
        if not _failure and task not in _stranded:
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
            thread._invoke_excepthook(thread)


def _end(task: Task) -> None:
    task.has_ended = True
    own_state.strike_off(task.thread)


def _check_order(task: Task) -> None:
    global _last_sleeper
    earlier, _last_sleeper = _last_sleeper, task
    if earlier and task.clock < earlier.clock - _TIE:
        _fail(f"{task} would have ended before {earlier.thread.name!r}, which sleeps longer.")


def _sleep(seconds: Any) -> None:
    """Stands in for `time.sleep` once a thread has been started."""
    if _pool_depth:
        current.notify(
            "Work in a pool slept. Here it runs when it is submitted, so it ends in that order, no "
            "timeout cuts it short, and the sleeps add up."
        )
    if not isinstance(seconds, int | float) or not 0 <= seconds < math.inf:
        _pause_exactly(seconds)
    elif len(_stack) == 1:
        wait(bool, seconds)
    else:
        # Other threads are not begun meanwhile, since they would then end before this one.
        _advance_to(_stack[-1].clock + seconds)
        pause(seconds)


def _advance_to(moment: float) -> None:
    """Let the running code sleep until `moment`, unless other code should go on before that."""
    waiter = _stack[-1]
    if moment <= waiter.clock:
        return
    if any(below.is_over() or below.deadline < moment - _TIE for below in _stack[:-1]):
        _give_up("sleeps while other code should go on", moment)
    for task in _stranded:
        if task is not waiter and task.clock < moment - _TIE:
            _fail(f"{task} should go on now, but was ended as it slept.")
    waiter.clock = moment
    if isinstance(waiter, Task):
        waiter.has_slept = True
        current.notify(
            "A thread slept. Here each thread runs from its start to its end while all other code "
            "waits, so steps that would interleave natively did not, and the sleeps add up."
        )


def _give_up(cause: str, wakes_at: float) -> NoReturn:
    """The running code cannot go on. Only a daemon may be left so, as a native exit leaves it."""
    task = _stack[-1]
    if not isinstance(task, Task):
        _fail("This wait could never end.")
    if not task.thread.daemon or task in _stranded:
        _fail(f"{task} {cause}.")
    task.clock = wakes_at
    _stranded.append(task)
    current.notify(
        "A daemon thread was ended where it waited, and its finally blocks were run. Here a thread "
        "cannot be put aside and go on later."
    )
    raise Stranded


def _fail(cause: str) -> NoReturn:
    """Raise the error in the main program, where no thread's handler can swallow it."""
    global _failure
    if len(_stack) > 1:
        _failure = cause
        raise Stranded
    _failure = None
    raise RuntimeError(f"{cause} {LIMIT}")


def pause(seconds: float) -> None:
    """Sleep, and run no thread."""
    if seconds > 0:
        _pause_exactly(min(seconds, _LONGEST_SLEEP))


def _pause_exactly(seconds: Any) -> None:
    hook, slots.values[slots.SLEEP] = slots.values[slots.SLEEP], 0
    try:
        _real_sleep(seconds)
    finally:
        slots.values[slots.SLEEP] = hook
