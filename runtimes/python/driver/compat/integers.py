"""The rest of making numpy's default integer 64 bits, which the module rewrite begins.

What remains is spelled in Python (`np.int_`, `'int'`), or is returned as a C `long` or an index,
both of which have 32 bits here. Arithmetic on such a result would wrap silently, so it is widened.
The bundled libraries hand indices on to compiled code that wants 32 bits, so most of them still
get those.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .. import layout
from ..patching import Function, replace, resolve, when_imported, wrap

_INDEX = np.dtype(np.intp)

# These compute with indices, as in rank statistics, and need them wide just as a cell does.
_STATISTICS = (layout.BUNDLED + "scipy/stats/", layout.BUNDLED + "statsmodels/")

_DRAWS = [
    "binomial",
    "geometric",
    "hypergeometric",
    "logseries",
    "multinomial",
    "negative_binomial",
    "poisson",
    "random_integers",
    "zipf",
]


def _widen(result: Any) -> Any:
    if type(result) is tuple:
        return tuple(map(_widen, result))
    dtype = getattr(result, "dtype", None)
    return result.astype(np.int64) if isinstance(dtype, np.dtype) and dtype == _INDEX else result


# Each rule takes a call's result and its arguments, and widens the parts that are not the caller's
# own data: an array that was given as int32 must come back as int32.
Rule = Callable[[Any, tuple[Any, ...], dict[str, Any]], Any]


def _all(result: Any, _args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return result if kwargs.get("out") is not None else _widen(result)


def _first(result: Any, _args: tuple[Any, ...], _kwargs: dict[str, Any]) -> Any:
    return (_widen(result[0]), *result[1:]) if type(result) is tuple else _widen(result)


def _after_first(result: Any, _args: tuple[Any, ...], _kwargs: dict[str, Any]) -> Any:
    if not isinstance(result, tuple):
        return result
    return getattr(result, "_make", tuple)((result[0], *map(_widen, result[1:])))


def _if_tuple(result: Any, _args: tuple[Any, ...], _kwargs: dict[str, Any]) -> Any:
    return _widen(result) if type(result) is tuple else result


def _if_given_a_count(result: Any, args: tuple[Any, ...], _kwargs: dict[str, Any]) -> Any:
    return _widen(result) if len(args) > 1 and isinstance(args[1], int | np.integer) else result


def _rules(rule: Rule, paths: str) -> dict[str, Rule]:
    return dict.fromkeys(paths.split(), rule)


_COUNTS = {"bincount": _all, "count_nonzero": _all, "histogram": _first}

_INDICES: dict[str, dict[str, Rule]] = {
    "numpy": {
        **_rules(
            _all,
            "argmax argmin argpartition argsort argwhere digitize flatnonzero lexsort nanargmax "
            "nanargmin nonzero ravel_multi_index searchsorted tril_indices triu_indices "
            "tril_indices_from triu_indices_from unravel_index ndarray.argmax ndarray.argmin "
            "ndarray.argpartition ndarray.argsort ndarray.nonzero ndarray.searchsorted",
        ),
        **_rules(_after_first, "intersect1d unique unique_all unique_counts unique_inverse"),
        "where": _if_tuple,
    },
    "numpy.random": {"RandomState.permutation": _if_given_a_count},
    "pandas": {
        **_rules(
            _all,
            "Series.argmax Series.argmin Series.argsort Series.searchsorted Index.argmax "
            "Index.argmin Index.argsort Index.get_indexer Index.searchsorted",
        ),
        **_rules(_first, "cut qcut factorize Series.factorize Index.factorize"),
    },
    "sklearn.preprocessing": _rules(_all, "LabelEncoder.transform LabelEncoder.fit_transform"),
}


def install() -> None:
    """Rename the default integer, and widen counts, random draws and indices."""
    _rename_default()
    for name, rule in _COUNTS.items():
        _widen_results(np, name, rule, for_libraries=True)
    for name in _DRAWS:
        _widen_results(np.random.RandomState, name, _all, for_libraries=True)
    wrap(np.random.RandomState, "randint", _randint)
    wrap(np.random.RandomState, "choice", _choice)
    for module, rules in _INDICES.items():
        when_imported(module, partial(_widen_indices, rules))
    # These functions are methods of one generator, bound before its class was changed.
    for name in (*_DRAWS, "choice", "permutation", "randint"):
        method = getattr(np.random.mtrand._rand, name)
        setattr(np.random, name, method)
        setattr(np.random.mtrand, name, method)


def _rename_default() -> None:
    np.sctypeDict.update({"int": np.int64, "int_": np.int64, "uint": np.uint64})
    for module in (np, np._core, np._core.numeric, np._core.numerictypes):
        vars(module).update(int_=np.int64, uint=np.uint64)
    # The types that the `repr` of an array leaves unsaid.
    implied = np._core.arrayprint._typelessdata
    implied[implied.index(np.intp)] = np.int64


def _widen_indices(rules: dict[str, Rule], module: Any) -> None:
    for path, rule in rules.items():
        _widen_results(*resolve(module, path), rule, for_libraries=False)


def _widen_results(owner: Any, name: str, rule: Rule, *, for_libraries: bool) -> None:
    original = getattr(owner, name)

    def widened(*args: Any, **kwargs: Any) -> Any:
        result = original(*args, **kwargs)
        if not for_libraries:
            caller = sys._getframe(1).f_code.co_filename
            if caller.startswith(layout.LIBRARY) and not caller.startswith(_STATISTICS):
                return result
        return rule(result, args, kwargs)

    replace(owner, name, widened)


def _randint(
    original: Function, state: Any, low: Any, high: Any = None, size: Any = None, dtype: Any = int
) -> Any:
    """`int` means a C long here. Asking for int64 draws the numbers that are drawn natively."""
    if dtype is not int:
        return original(state, low, high, size, dtype)
    drawn = original(state, low, high, size, np.int64)
    return int(drawn) if size is None and drawn.ndim == 0 else drawn


def _choice(original: Function, state: Any, a: Any, *args: Any, **kwargs: Any) -> Any:
    drawn = original(state, a, *args, **kwargs)
    return _widen(drawn) if isinstance(a, int | np.integer) else drawn
