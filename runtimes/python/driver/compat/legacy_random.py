"""`np.random`'s functions and `RandomState` draw integers as a C `long`, which has 32 bits here."""

from typing import Any

import numpy as np

from ..patching import Function, wrap
from .index_results import widen_results

_MOST = np.iinfo(np.long).max

# These refuse parameters that could give too large a number.
_BOUNDED = ("binomial", "choice", "hypergeometric", "multinomial", "poisson")
# These would give the largest `long` in its place.
_UNBOUNDED = ("geometric", "logseries", "negative_binomial")


def install() -> None:
    """Make the draws `int64`, and the ones that native Python makes from the same seed."""
    state = np.random.RandomState
    for name in _UNBOUNDED:
        wrap(state, name, _draw_and_check)
    for name in (*_BOUNDED, *_UNBOUNDED):
        widen_results(state, name, for_libraries=True)
    widen_results(state, "permutation", for_libraries=False)
    wrap(state, "randint", _randint)
    wrap(state, "random_integers", _random_integers)
    wrap(state, "zipf", _zipf)
    # These functions are methods of one generator, bound before its class was changed.
    for name in (*_BOUNDED, *_UNBOUNDED, "permutation", "randint", "random_integers", "zipf"):
        method = getattr(np.random.mtrand._rand, name)
        setattr(np.random, name, method)
        setattr(np.random.mtrand, name, method)


def _draw_and_check(original: Function, *args: Any, **kwargs: Any) -> Any:
    drawn = original(*args, **kwargs)
    if drawn == _MOST if type(drawn) is int else (drawn == _MOST).any():
        raise OverflowError(
            f"np.random.{original.__name__} drew a number that needs more than the 32 bits it has "
            "in this sandbox: use np.random.default_rng()"
        )
    return drawn


def _randint(
    original: Function, state: Any, low: Any, high: Any = None, size: Any = None, dtype: Any = int
) -> Any:
    """`int` means a C long here. Asking for int64 draws the numbers that are drawn natively."""
    if dtype is not int:
        return original(state, low, high, size, dtype)
    drawn = original(state, low, high, size, np.int64)
    return int(drawn) if size is None and drawn.ndim == 0 else drawn


def _random_integers(
    original: Function, state: Any, low: Any, high: Any = None, size: Any = None
) -> Any:
    drawn = original(state, low, high, size)
    return drawn.astype(np.int64) if isinstance(drawn, np.ndarray | np.generic) else drawn


def _zipf(original: Function, state: Any, a: Any, size: Any = None) -> Any:
    """The compiled one rejects what a `long` cannot hold, which cuts off the long tail."""
    exponents = np.asarray(a, float)
    if not (exponents > 1).all():
        return original(state, a, size)
    shape = exponents.shape if size is None else size
    if exponents.ndim:
        each = np.broadcast_to(exponents, shape).flat
        return np.array([_draw_zipf(state, one, 1)[0] for one in each], np.int64).reshape(shape)
    drawn = _draw_zipf(state, exponents[()], int(np.prod(shape)))
    return int(drawn[0]) if size is None else drawn.reshape(shape)


def _draw_zipf(state: Any, exponent: Any, count: int) -> Any:
    """Devroye's rejection method. It draws no more uniform numbers than it uses."""
    drawn = np.ones(count, np.int64)
    power, done = exponent - 1, 0
    bound = 2**power
    # Past the range of floats nothing would be accepted, and every draw is 1.
    while done < count and np.isfinite(bound):
        uniform, test = state.random_sample((count - done, 2)).T
        value = np.floor((1 - uniform) ** (-1 / power))
        ratio = (1 + 1 / value) ** power
        is_accepted = (value < 2**63) & (test * value * (ratio - 1) / (bound - 1) <= ratio / bound)
        accepted = value[is_accepted]
        drawn[done : done + len(accepted)] = accepted
        done += len(accepted)
    return drawn
