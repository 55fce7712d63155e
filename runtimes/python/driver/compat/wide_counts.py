"""Compiled code that counts pairs of points in 32 bits, which 46,341 points can overflow."""

from typing import Any

import numpy as np

from ..patching import Function, when_imported, wrap

_MOST = int(np.iinfo(np.intp).max)


def install() -> None:
    """Wrap each method when its module loads."""
    when_imported(
        "scipy.spatial._ckdtree", lambda it: wrap(it.cKDTree, "count_neighbors", _count_neighbors)
    )
    when_imported("sklearn.neighbors._ball_tree", lambda it: _wrap_tree(it.BallTree))
    when_imported("sklearn.neighbors._kd_tree", lambda it: _wrap_tree(it.KDTree))


def _wrap_tree(tree: type) -> None:
    wrap(tree, "two_point_correlation", _count_pairs)


def _count_neighbors(
    original: Function,
    tree: Any,
    other: Any,
    r: Any,
    p: float = 2.0,
    weights: Any = None,
    cumulative: bool = True,
) -> Any:
    """Weighted pairs are counted in floats, which are exact up to 2**53."""
    if any(given is not None for given in (weights if isinstance(weights, tuple) else [weights])):
        return original(tree, other, r, p, weights, cumulative)
    if tree.n * getattr(other, "n", 0) > _MOST:
        weights = (np.ones(tree.n), None)
    counts = original(tree, other, r, p, weights, cumulative)
    return counts.astype(np.int64) if np.ndim(counts) else int(counts)


def _count_pairs(original: Function, tree: Any, X: Any, r: Any, dualtree: bool = False) -> Any:
    """Counts for so few points at a time that no count can overflow."""
    step = max(_MOST // len(tree.data), 1)
    parts = [X] if len(X) <= step else [X[at : at + step] for at in range(0, len(X), step)]
    return sum(original(tree, part, r, dualtree).astype(np.int64) for part in parts)
