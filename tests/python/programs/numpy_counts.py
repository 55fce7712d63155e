"""Arithmetic on counts."""

import numpy as np

labels = np.arange(300_000) % 3
counts = np.bincount(labels)
print(counts * (counts - 1) // 2, np.histogram(labels, 3)[0] ** 2)
print(np.unique(labels, return_counts=True)[1] ** 3, np.unique_counts(labels).counts ** 2)
print(np.count_nonzero(labels) * 100_000, (labels > 0).sum() ** 2)
