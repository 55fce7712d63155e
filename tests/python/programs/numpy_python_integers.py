"""Ufuncs given nothing but Python integers and bools."""

import numpy as np

print(np.power(10, 15), np.square(100_000), np.multiply(2**20, 2**20), np.left_shift(1, 40))
print(np.abs(-(2**40)), np.lcm(99_991, 99_989), np.negative(2**35), np.maximum(2**33, 1))
flags = np.array([True, False])
print(flags * 2**40, np.where(flags, 100_000, 1) ** 2, np.select([flags], [70_000]) ** 2)
print(np.clip(2**35, 0, 2**34), np.polyval([1, 0, 0], 100_000), np.round(2**40 + 123, -2))
