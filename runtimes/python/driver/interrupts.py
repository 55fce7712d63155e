"""The host stops a cell by raising SIGINT. Only the user's code may feel it.

The handler raises `KeyboardInterrupt` only inside `run`, and only once, so the driver's own
bookkeeping is never cut short.
"""

from _signal import SIGINT, getsignal, signal
from collections.abc import Callable

_armed = False
requested = False
"""Whether the host has asked the current request to stop."""
substitute: Callable[[], object] | None = None
"""Takes the interrupt in a program, where it means that a signal has come."""


def _on_interrupt(_signal: int, _frame: object) -> None:
    global _armed, requested
    if substitute:
        if _armed:
            substitute()
        return
    requested = True
    if _armed:
        _armed = False
        raise KeyboardInterrupt


def claim() -> None:
    """Take the signal back from a cell that installed a handler of its own."""
    if getsignal(SIGINT) is not _on_interrupt:
        signal(SIGINT, _on_interrupt)


def forget() -> None:
    """Drop an interrupt that was meant for an earlier request."""
    global requested
    requested = False


def run(work: Callable[[], object]) -> BaseException | None:
    """Call `work`, unless the host has already asked to stop, and return what it raised."""
    global _armed
    try:
        try:
            _armed = True
            if requested:
                raise KeyboardInterrupt
            work()
        finally:
            _armed = False
            claim()
    except _Anything as error:
        return error
    return None


# A global of our own, since a cell can rebind the builtin.
_Anything = BaseException
