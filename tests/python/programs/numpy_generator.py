"""A bootstrap interval with the newer generator."""

import numpy as np

rng = np.random.default_rng(3)
sample = rng.integers(0, 10**10, 50_000)
means = [rng.choice(sample, len(sample)).mean() for _ in range(40)]
print(np.percentile(means, [2.5, 97.5]).round(), rng.permutation(6), rng.normal(size=2).round(8))
print(rng.multivariate_hypergeometric([5, 9], 4), rng.choice(10**6, 3, replace=False))
