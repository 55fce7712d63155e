"""Default integers given where numpy wants indices."""

import numpy as np

a = np.arange(12).reshape(3, 4)
at = np.array([2, 0, 1])
print(np.repeat(at, at), np.take(a, at), np.choose(at, a[:, :3]), np.add.reduceat(a[0], at))
print(np.delete(a, at[:1], 1), np.insert(at, at, 9), np.split(a[0], at[2:]), np.roll(at, at[0]))
print(np.unravel_index(at, (2, 2)), np.partition(a[0], at[:1]), np.pad(at, at[:2]))
np.put(a, at, -1)
np.add.at(a, (at, at), 100)
print(a, np.take_along_axis(a, at[:, None], 1), np.searchsorted(at, 1, sorter=np.array([1, 2, 0])))
