"""A seed draws the same numbers, as 64-bit integers."""

import numpy as np

np.random.seed(42)
print(np.random.randint(0, 100_000, 4) ** 2, np.random.randint(10**12), np.random.rand(2))
print(np.random.choice(100_000, 3) ** 2, np.random.permutation(100_000)[:3] ** 2)
print(np.random.poisson(70_000, 2) ** 2, np.random.binomial(200_000, 0.5, 2) ** 2)
print(np.random.multinomial(300_000, [0.5, 0.5]) ** 2, np.random.choice(9, 2, p=[1 / 9] * 9))
print(repr(np.random.RandomState(1).randint(5, size=2, dtype="int16")), repr(np.random.randint(5)))
np.random.seed(3)
tail = np.random.zipf(1.1, (50, 2))
print(tail.max(), tail.shape, repr(np.random.zipf(2)), np.random.zipf([1.2, 3]), np.random.rand())
