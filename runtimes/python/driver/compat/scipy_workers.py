"""scipy's `workers=` runs the work inline, where compiled code would start threads.

The functions that use a process pool instead get the one in `pools.py`.
"""

from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

from ..patching import Function, when_imported, wrap


class _InlineThread:
    """As much of a `Thread` as the k-d trees use."""

    def __init__(self, target: Function, args: Iterable[Any]) -> None:
        self._target = target
        self._args = args

    def start(self) -> None:
        self._target(*self._args)

    def join(self) -> None:
        """The work is already done."""


def install() -> None:
    """Change each module when it loads."""
    inline = SimpleNamespace(Thread=_InlineThread)
    when_imported("scipy.spatial._ckdtree", lambda module: setattr(module, "threading", inline))
    when_imported("scipy.stats._qmc", _use_one_worker_in_qmc)
    when_imported("scipy.fft._duccfft.helper", _use_one_worker_in_fft)


def _use_one_worker_in_qmc(module: Any) -> None:
    wrap(module, "_validate_workers", _check_and_give_one)
    # This takes the number unchecked.
    wrap(module, "van_der_corput", lambda f, *args, workers=1, **kwargs: f(*args, **kwargs))


def _use_one_worker_in_fft(module: Any) -> None:
    """`-2` means all cores but one, which must not be refused for leaving none."""
    wrap(module, "_workers", lambda check, workers: check(1 if (workers or 0) < 0 else workers))


def _check_and_give_one(check: Function, workers: int = 1) -> int:
    check(1 if workers == -1 else workers)
    return 1
