"""Spearman's coefficient by hand, and other arithmetic on indices."""

import numpy as np

rng = np.random.default_rng(1)
n = 80_000
x = rng.normal(size=n)
y = x + rng.normal(size=n)
gaps = x.argsort().argsort() - np.argsort(np.argsort(y))
print((gaps**2).sum(), round(1 - 6 * float((gaps**2).sum()) / (n * (n * n - 1)), 8))
print(repr(x.argmax()), np.argmin(x) * n, (np.where(x > 4)[0] * n), np.flatnonzero(x > 4) ** 2)
print(np.searchsorted(np.sort(x), [1, 2]) ** 2, np.digitize([1], np.sort(x)) ** 2)
