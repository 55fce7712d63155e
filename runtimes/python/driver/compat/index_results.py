"""Indices and counts come out of the libraries as `int64`, as they do natively.

They are made as `np.intp`, which has 32 bits here. The bundled libraries hand indices on to
compiled code that wants 32 bits, so most of them still get those from each other.
"""

import sys
from collections.abc import Iterator
from functools import partial
from types import FrameType, FunctionType
from typing import Any

import numpy as np

from .. import layout
from ..patching import Function, replace, resolve, when_imported, wrap

# These return what they compute from indices, such as ranks, so they get them wide as a cell does.
_STATISTICS = (layout.BUNDLED + "scipy/stats/", layout.BUNDLED + "statsmodels/")

# For each module, the functions whose results are widened for every caller. A method stands for
# those that override it too.
_COUNTS = {
    "numpy": "bincount count_nonzero histogram",
    "scipy.special._basic": "_factorialx_array_exact",
    "sklearn.cluster": """
        AffinityPropagation.predict Birch.predict MeanShift.predict affinity_propagation dbscan
        mean_shift""",
    "sklearn.mixture._base": "BaseMixture.fit_predict BaseMixture.predict",
}

# And those whose results are widened only for the user's code and for statistics.
_INDICES = {
    "numpy": """
        argmax argmin argpartition argsort argwhere digitize flatnonzero intersect1d ix_ lexsort
        mask_indices nanargmax nanargmin nonzero ravel_multi_index searchsorted tril_indices
        tril_indices_from triu_indices triu_indices_from unique unique_all unique_counts
        unique_inverse unravel_index where apply_along_axis
        ndarray.argmax ndarray.argmin ndarray.argpartition ndarray.argsort ndarray.nonzero
        ndarray.searchsorted""",
    "numpy.linalg": "matrix_rank",
    "numpy.ma": """
        apply_along_axis argmax argmin argsort clump_masked clump_unmasked count count_masked
        flatnotmasked_contiguous flatnotmasked_edges nonzero notmasked_contiguous notmasked_edges
        unique where MaskedArray.count""",
    "numpy.char": "count find index rfind rindex str_len",
    "numpy.strings": "count find index rfind rindex str_len",
    "pandas": """
        cut factorize qcut Series.argmax Series.argmin Series.argsort Series.factorize
        Series.searchsorted Index.argmax Index.argmin Index.argsort Index.factorize
        Index.get_indexer Index.get_indexer_for Index.get_indexer_non_unique
        Index.get_slice_bound Index.join Index.reindex Index.searchsorted Index.slice_locs
        Index.sort_values Index.sortlevel Index.asof_locs DatetimeIndex.indexer_at_time
        DatetimeIndex.indexer_between_time MultiIndex.get_locs DataFrame.memory_usage""",
    "pandas.api.extensions": """
        ExtensionArray.argmax ExtensionArray.argmin ExtensionArray.argsort ExtensionArray.factorize
        ExtensionArray.searchsorted""",
    "scipy.cluster.hierarchy": "cut_tree",
    "scipy.ndimage": "extrema maximum_position minimum_position value_indices",
    "scipy.optimize": "isotonic_regression linear_sum_assignment",
    "scipy.signal": """
        argrelextrema argrelmax argrelmin find_peaks find_peaks_cwt peak_prominences""",
    "scipy.spatial": "cKDTree.query cKDTree.query_ball_point",
    "sklearn.ensemble._forest": "BaseForest.apply",
    "sklearn.neighbors": "BallTree.query BallTree.query_radius KDTree.query KDTree.query_radius",
    "sklearn.neighbors._base": "KNeighborsMixin.kneighbors RadiusNeighborsMixin.radius_neighbors",
    "sklearn.tree._classes": "BaseDecisionTree.apply",
    "sklearn.feature_selection": "SelectorMixin.get_support",
    "sklearn.metrics": "pairwise_distances_argmin pairwise_distances_argmin_min",
    "sklearn.preprocessing": "LabelEncoder.fit_transform LabelEncoder.transform",
}


def install() -> None:
    """Wrap each function when its module loads."""
    for for_libraries, table in ((True, _COUNTS), (False, _INDICES)):
        for module, paths in table.items():
            when_imported(module, partial(_wrap_all, paths, for_libraries))
    when_imported("pandas.core.groupby.groupby", _widen_group_indices)
    when_imported("scipy.spatial._ckdtree", _widen_pairs)
    when_imported("sklearn.cluster", _widen_clusterers)
    when_imported("sklearn.model_selection._split", _widen_splits)


def widen(result: Any) -> Any:
    """A result with `int64` wherever it had `np.intp`. An explicit `int32` is another type."""
    kind = type(result)
    if isinstance(result, tuple):
        if kind is tuple or hasattr(kind, "_make"):
            return getattr(kind, "_make", tuple)(map(widen, result))
    elif kind is list:
        return list(map(widen, result))
    elif kind is slice:
        return slice(widen(result.start), widen(result.stop), result.step)
    elif isinstance(result, dict):
        result.update({key: widen(value) for key, value in result.items()})
    elif _holds_indices(result):
        return result.astype(np.int64)
    elif kind is np.ndarray and result.dtype == object and _is_ragged_indices(result):
        return np.fromiter(map(widen, result), object, len(result))
    return result


def _holds_indices(value: object) -> bool:
    return getattr(getattr(value, "dtype", None), "type", None) is np.intp


def _is_ragged_indices(array: Any) -> bool:
    """As a search within a radius gives: an array of indices for each point."""
    return array.ndim == 1 and len(array) > 0 and _holds_indices(array[0])


def _wrap_all(paths: str, for_libraries: bool, module: Any) -> None:
    for path in paths.split():
        owner, name = resolve(module, path)
        for each in {owner, *_overriders(owner, name)}:
            widen_results(each, name, for_libraries=for_libraries)


def _overriders(owner: object, name: str) -> Iterator[type]:
    subclasses: list[type] = type.__subclasses__(owner) if isinstance(owner, type) else []
    for subclass in subclasses:
        if isinstance(vars(subclass).get(name), FunctionType):
            yield subclass
        yield from _overriders(subclass, name)


def widen_results(owner: Any, name: str, *, for_libraries: bool) -> None:
    """Wrap one function. Without `for_libraries`, most of the bundled ones get what it gave."""
    original = getattr(owner, name)

    def widened(*args: Any, **kwargs: Any) -> Any:
        result = original(*args, **kwargs)
        is_wanted = for_libraries or _wants_wide(sys._getframe(1))
        return widen(result) if is_wanted and kwargs.get("out") is None else result

    replace(owner, name, widened)


def _wants_wide(caller: FrameType) -> bool:
    file = caller.f_code.co_filename
    return not file.startswith(layout.LIBRARY) or file.startswith(_STATISTICS)


def _widen_group_indices(module: Any) -> None:
    original = module.BaseGroupBy.indices

    def indices(groups: Any) -> Any:
        found = original.fget(groups)
        if not _wants_wide(sys._getframe(1)):
            return found
        # pandas keeps `found` for its own use. A loop may ask for this once for each group.
        if "_wide_indices" not in vars(groups._grouper):
            groups._grouper._wide_indices = widen(dict(found))
        return groups._grouper._wide_indices

    module.BaseGroupBy.indices = property(indices, doc=original.__doc__)


def _widen_pairs(module: Any) -> None:
    for name in ("query_pairs", "sparse_distance_matrix"):
        wrap(module.cKDTree, name, _pairs_as_int64)


def _pairs_as_int64(original: Function, *args: Any, **kwargs: Any) -> Any:
    """These arrays are made from a description of their bytes, and so come as plain int32."""
    pairs = original(*args, **kwargs)
    if not isinstance(pairs, np.ndarray):
        return pairs
    return pairs.astype([("i", int), ("j", int), ("v", float)] if pairs.dtype.names else int)


def _widen_clusterers(module: Any) -> None:
    for name in module.__all__:
        if hasattr(getattr(module, name), "fit_predict"):
            wrap(getattr(module, name), "fit", _fit_and_widen)


def _fit_and_widen(original: Function, model: Any, *args: Any, **kwargs: Any) -> Any:
    fitted = original(model, *args, **kwargs)
    for name, value in vars(model).items():
        if name.endswith("_") and isinstance(value, np.ndarray | np.generic):
            vars(model)[name] = widen(value)
    return fitted


def _widen_splits(module: Any) -> None:
    def split(original: Function, /, *args: Any, **kwargs: Any) -> Iterator[Any]:
        yield from map(widen, original(*args, **kwargs))

    wrap(module.BaseShuffleSplit, "split", split)
