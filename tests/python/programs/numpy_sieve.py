"""Primes, and a hash that needs all 64 bits."""

import numpy as np

prime = np.ones(2_000_000, bool)
prime[:2] = False
for factor in range(2, 1415):
    if prime[factor]:
        prime[factor * factor :: factor] = False
primes = np.nonzero(prime)[0]
print(len(primes), primes.sum(), (primes * primes % 1_000_003).sum(), np.diff(primes).max())
print((np.arange(1, 4) * 6364136223846793005 + 1442695040888963407) >> 33)
