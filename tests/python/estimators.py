"""Fits and applies every scikit-learn estimator, on dense, sparse and integer input.

A change to numpy's default integer breaks compiled code loudly, so running is the test.
"""

import warnings

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.utils import all_estimators, get_tags
from sklearn.utils._test_common.instance_generator import _construct_instances
from sklearn.utils.estimator_checks import _enforce_estimator_tags_X, _enforce_estimator_tags_y

warnings.simplefilter("ignore")
FLOATS = np.random.default_rng(0).random((60, 5))
LABELS = np.arange(60) % 3
TEXTS, RECORDS = ["one two", "two three"], [{"a": 1}, {"b": 2}]
OWN_INPUT = {
    **dict.fromkeys(("CountVectorizer", "HashingVectorizer", "TfidfVectorizer"), TEXTS),
    **dict.fromkeys(("DictVectorizer", "FeatureHasher"), RECORDS),
    **dict.fromkeys(("LabelBinarizer", "LabelEncoder"), LABELS),
    "MultiLabelBinarizer": [[1, 2], [3]],
    "PatchExtractor": np.ones((2, 20, 20)),
    "SparseCoder": FLOATS[:, :3],
}
METHODS = ("predict", "predict_proba", "transform", "score_samples", "kneighbors", "apply")


def exercise(name, estimator):
    if name in OWN_INPUT:
        estimator.fit(OWN_INPUT[name]).transform(OWN_INPUT[name])
        return
    y = _enforce_estimator_tags_y(estimator, LABELS % 2 if name == "ClassifierChain" else LABELS)
    inputs = [_enforce_estimator_tags_X(estimator, x) for x in (FLOATS, (FLOATS * 20).astype(int))]
    if get_tags(estimator).input_tags.sparse and name != "PCA":
        inputs.append(sparse.csr_array(inputs[0]))
    for x in inputs:
        fitted = clone(estimator).fit(x, y)
        for method in METHODS:
            if hasattr(fitted, method):
                getattr(fitted, method)(x)


for name, kind in all_estimators():
    frozen = [FrozenEstimator(Ridge().fit(FLOATS, LABELS))] if kind is FrozenEstimator else None
    for estimator in frozen or _construct_instances(kind):
        exercise(name, estimator)
print(len(all_estimators()), "estimators")
