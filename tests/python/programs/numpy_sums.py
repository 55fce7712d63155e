"""Sums, squares and products past 32 bits."""

import numpy as np

n = np.arange(100_000)
print(n.sum(), (n**2).sum(), (n * n[::-1]).max(), n @ n, n.cumsum()[-1])
print(np.prod(np.arange(1, 21)), np.sum([2**31 - 1] * 4), np.einsum("i,i", n, n))
print(np.outer(n[-2:], n[-2:]), np.convolve(n[-3:], n[-3:]), np.trace(np.diag(n[-3:] ** 2)))
