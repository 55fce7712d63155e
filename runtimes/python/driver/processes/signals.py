"""Signal handlers in a program.

The host keeps a caught signal until it is asked for, and tells of it by interrupting the
interpreter. So the handlers are kept here, and the interpreter's own is the one for that interrupt.
"""

import _signal
import errno
import operator
import os
import signal
import sys
import time
from signal import SIGINT, SIGKILL, SIGPIPE, SIGSTOP
from typing import Any

from .. import interrupts
from . import identity
from .calls import ask

_DEFAULT, _IGNORE = int(signal.SIG_DFL), int(signal.SIG_IGN)
_LONG_SLEEP = 3600

_handlers: dict[int, Any] = {int(SIGINT): signal.default_int_handler, int(SIGPIPE): _IGNORE}
_pending: list[int] = []

# Bound now, since they are replaced.
sleep_until_signal = time.sleep
_raise_signal, _monotonic = signal.raise_signal, time.monotonic


def take_over() -> None:
    """Make the `signal` module act on this process, with the handlers that Python starts with."""
    vars(_signal).update(signal=_set_handler, getsignal=_get_handler)
    vars(signal).update(raise_signal=send_to_self, pause=_pause)
    vars(time)["sleep"] = _Sleep()
    interrupts.substitute = deliver
    _tell_host()


def deliver() -> bool:
    """Run the handlers of the signals that have come, and say whether there were any."""
    if not identity.is_program:
        return False
    _pending.extend(ask("process_signals", None))
    had_any = bool(_pending)
    while _pending:
        number = _pending.pop(0)
        if callable(handler := _handlers.get(number)):
            handler(number, sys._getframe(1))
    return had_any


def send_to_self(number: int, /) -> None:
    """As natively, the handler has run when this returns."""
    handler = signal.getsignal(number)
    if handler == _DEFAULT:
        ask("process_kill", {"pid": identity.pid, "signal": number})
    elif not identity.is_program:
        _raise_signal(number)
    elif callable(handler):
        handler(int(number), sys._getframe(1))


def die_of(number: int) -> None:
    """End this program by a signal, so that its parent sees the cause."""
    if number in _handlers:
        _set_handler(number, _DEFAULT)
    send_to_self(number)


def _get_handler(number: int, /) -> Any:
    if not 0 < operator.index(number) < signal.NSIG:
        raise ValueError("signal number out of range")
    return _handlers.get(number, _DEFAULT)


def _set_handler(number: int, handler: Any, /) -> Any:
    previous = _get_handler(number)
    if not callable(handler) and handler not in (_DEFAULT, _IGNORE):
        raise TypeError(
            "signal handler must be signal.SIG_IGN, signal.SIG_DFL, or a callable object"
        )
    if number in (SIGKILL, SIGSTOP):
        raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
    _handlers[number] = handler
    _tell_host()
    return previous


def _tell_host() -> None:
    catch = [number for number, handler in _handlers.items() if callable(handler)]
    ignore = [number for number, handler in _handlers.items() if handler == _IGNORE]
    handling = {"catch": catch, "ignore": ignore, "interrupt": True}
    _pending.extend(ask("process_signals", handling))


def _pause() -> None:
    """Wait until a signal arrives."""
    while True:
        start = _monotonic()
        sleep_until_signal(_LONG_SLEEP)
        if deliver() or _monotonic() - start < _LONG_SLEEP:
            return


class _Sleep:
    """`time.sleep`, which goes on after a handler has run. A function would bind as a method."""

    __name__ = "sleep"

    def __call__(self, seconds: float, /) -> None:
        start = _monotonic()
        sleep_until_signal(seconds)
        while (left := start + seconds - _monotonic()) > 0:
            deliver()
            sleep_until_signal(left)
