"""A width that is asked for wraps as it does natively."""

import numpy as np

small = np.array([50_000, 2**31 - 1], np.int32)
print(small * small, (small + 1).dtype, small.sum(), small.cumsum().dtype, small.sum(dtype="i4"))
pixels = np.full((3000, 3000, 3), 200, np.uint8)
print(pixels.sum(), (pixels[0, 0] + 100), pixels.sum(axis=(0, 1)), pixels[0, 0].prod().dtype)
print(np.unique(small).dtype, np.where(small > 0, small, small).dtype, np.sort(small).dtype)
print(np.random.RandomState(0).permutation(small).dtype, np.random.choice(small, 2).dtype)
