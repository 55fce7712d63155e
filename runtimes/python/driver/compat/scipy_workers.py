"""scipy's `workers=` runs the work inline, where compiled code would start threads.

The functions that use Python's threads or a process pool get those of `threads/` and `pools.py`.
"""

from typing import Any

from ..patching import Function, when_imported, wrap


def install() -> None:
    """Change each module when it loads."""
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
