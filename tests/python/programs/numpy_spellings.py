"""Every way of asking for the default integer."""

import io

import numpy as np

for spelling in (int, "int", "int_", np.int_, "uint", np.uint):
    print(np.dtype(spelling), np.iinfo(spelling).max, np.array([3e9]).astype(spelling))
print(repr(np.array([1, 2])), repr(np.array([1], "int32")), repr(np.full(2, 7)[0]))
print(np.fromiter(range(3), int).dtype, np.indices((2,)).dtype, np.eye(2, dtype=int).dtype)
print(np.loadtxt(io.StringIO("5000000000 1"), dtype=int), np.array(["7000000000"]).astype(int))
