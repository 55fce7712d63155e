"""Products of indices and counts do not wrap, wherever they came from."""

import pickle

import numpy as np

at = np.array([59_999, 3], np.intp)
print(
    at * at, at**2, at * 10**10, 2**31 + at, -(2**31) - at, at << 20, np.lcm(at, at[::-1] + 59_997)
)
print(at @ at, at.dot(at), np.inner(at, at), np.vdot(at, at), np.einsum("i,i", at, at))
print(np.outer(at, at)[0], np.multiply.outer(at, at)[0], np.convolve(at, at), np.square(at))
print(repr(at[0] * at[0]), at[0] ** 2, 10**10 - at[0], at[0] * 0.5, [0] * at[1], at[1] * "ab")
print(np.array([70_000], np.uintp) ** 2, np.array([70_000], "l") ** 2, np.ma.array(at) * at)
at += 1
at *= at > 4
print(at, np.multiply(at, at, out=np.zeros(2, int)), np.polyval([1, 0, 0], at))

# An explicit int32 is another type, under each of its names.
for spelling in (np.int32, "int32", "i4", "<i4", np.intc, np.uint32, "u4"):
    small = np.array([70_000], spelling)
    print(small * small, small.dtype.type, type(small.dtype), isinstance(small[0], np.int32))
print(
    np.dtypes.Int32DType(), pickle.loads(pickle.dumps((np.int32, np.intp))) == (np.int32, np.intp)
)
