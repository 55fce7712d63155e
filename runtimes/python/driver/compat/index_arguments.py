"""Narrows the arguments of compiled functions that take indices, which have 32 bits here.

Their callers pass default integers, trusting those to be the size of an index. Cython refuses the
wider array with "Buffer dtype mismatch".
"""

import pkgutil
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from pandas.core.internals.managers import BlockManager

from ..patching import Function, resolve, when_imported, wrap

# Module, function, and the positions or keywords of the arguments. The function must only read
# them, since it gets a copy.
_ARGUMENTS: dict[str, dict[str, tuple[int | str, ...]]] = {
    "pandas._libs.lib": {"maybe_indices_to_slice": (0,), "get_reverse_indexer": (0,)},
    "scipy.signal._peak_finding": {"_arg_peaks_as_expected": (0,)},
    "scipy.signal._peak_finding_utils": {"_peak_widths": (4, 5)},
    # These sort for themselves. Called from here, they get indices that have not been widened.
    "scipy.sparse.csgraph._reordering": {"reverse_cuthill_mckee": ()},
    "scipy.stats._stats": {"_toint64": (), "_weightedrankedtau": ()},
}

# These were compiled when int32 was C's `long`, and do not recognise C's `int` as the same.
_WANT_LONG = {
    "scipy.integrate._vode": ("dvode", "zvode"),
    "scipy.ndimage._nd_image": ("value_indices",),
    "scipy.optimize._lbfgsb": ("setulb",),
    "scipy.optimize._slsqplib": ("slsqp",),
}

# These make such arrays themselves, with `dtype=int` or `arange`.
_MODULES = ("sklearn.utils._random",)


class _NarrowNumpy:
    """numpy as a compiled module expects it, with `int` the size of an index."""

    def __getattr__(self, name: str) -> Any:
        found = getattr(np, name)
        return partial(_make_narrow, found) if name in ("arange", "empty", "zeros") else found


def _make_narrow(make: Function, *args: Any, **kwargs: Any) -> Any:
    if kwargs.get("dtype") is int:
        return make(*args, **kwargs | {"dtype": np.intp})
    return make(*args, **kwargs) if "dtype" in kwargs else _narrow(make(*args, **kwargs))


def install() -> None:
    """Wrap each function when its module loads."""
    for module, functions in _ARGUMENTS.items():
        when_imported(module, partial(_wrap_all, functions))
    for module in _MODULES:
        when_imported(module, lambda loaded: setattr(loaded, "np", _NarrowNumpy()))
    for module, names in _WANT_LONG.items():
        when_imported(module, partial(_wrap_for_long, names))
    when_imported("scipy.special._ufuncs", _wrap_ufuncs)
    wrap(BlockManager, "_insert_update_blklocs_and_blknos", _insert_column)


def _narrow(value: Any) -> Any:
    """Default integers as indices, or ValueError if they do not fit. Anything else as it is."""
    array = np.asarray(value) if type(value) in (int, list, tuple, range) else value
    if getattr(array, "dtype", None) != np.int64:
        return value
    narrowed = np.asarray(array).astype(np.intp, casting="same_value")
    return narrowed if isinstance(array, np.ndarray | np.generic) else array.astype(np.intp)


def _insert_column(original: Function, manager: Any, place: int) -> None:
    """Adding a column appends Python integers to a frame's two maps of indices, widening them."""
    original(manager, place)
    manager._blknos = manager._blknos.astype(np.intp, copy=False)
    manager._blklocs = manager._blklocs.astype(np.intp, copy=False)


class _NarrowUfunc:
    """A special function with a loop for integer orders, which int64 would miss.

    It would then fail, or run the loop for real orders, which is slower and less exact.
    """

    def __init__(self, ufunc: Any, places: set[int]) -> None:
        self.__wrapped__ = ufunc
        self.__doc__ = ufunc.__doc__
        self._places = places

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __reduce__(self) -> tuple[Function, tuple[str]]:
        return pkgutil.resolve_name, (f"scipy.special._ufuncs:{self.__name__}",)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # An order too large for an integer loop is left for the real one.
        with suppress(ValueError):
            args = tuple(_narrow(a) if at in self._places else a for at, a in enumerate(args))
        return self.__wrapped__(*args, **kwargs)


def _wrap_ufuncs(module: Any) -> None:
    for name, ufunc in list(vars(module).items()):
        loops = [loop.partition("->")[0] for loop in getattr(ufunc, "types", ())]
        places = {at for loop in loops for at, letter in enumerate(loop) if letter == "l"}
        if places and "q" not in "".join(loops):
            setattr(module, name, _NarrowUfunc(ufunc, places))


def _wrap_all(functions: dict[str, tuple[int | str, ...]], module: Any) -> None:
    for path, places in functions.items():
        wrap(*resolve(module, path), partial(_call_narrowed, places))


def _call_narrowed(
    places: tuple[int | str, ...], original: Function, /, *args: Any, **kwargs: Any
) -> Any:
    return original(
        *(_narrow(value) if place in places else value for place, value in enumerate(args)),
        **{key: _narrow(value) if key in places else value for key, value in kwargs.items()},
    )


def _wrap_for_long(functions: tuple[str, ...], module: Any) -> None:
    for name in functions:
        wrap(module, name, lambda original, *args: original(*map(_view_as_long, args)))
        # As a compiled function does, it must take no `self` when a class holds it.
        setattr(module, name, staticmethod(getattr(module, name)))


def _view_as_long(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype in (np.int32, np.uint32):
        return value.view(np.long if value.dtype.kind == "i" else np.ulong)
    return value
