"""Scores that count pairs of rows."""

import numpy as np
from sklearn import metrics, preprocessing

rng = np.random.default_rng(0)
truth = rng.integers(0, 3, 200_000)
guess = np.where(rng.random(truth.size) < 0.7, truth, 0)
for score in (
    metrics.adjusted_rand_score,
    metrics.matthews_corrcoef,
    metrics.cohen_kappa_score,
    metrics.fowlkes_mallows_score,
    metrics.normalized_mutual_info_score,
):
    print(round(score(truth, guess), 8))
print(
    metrics.classification_report(truth, guess),
    preprocessing.LabelEncoder().fit_transform(np.arange(70_000)).max() ** 2,
)
