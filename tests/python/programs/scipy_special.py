"""Special functions of integer orders."""

import numpy as np
from scipy import special

degrees = np.array([2, 30])
print(
    special.eval_hermite(degrees, 0.5),
    special.hermite(3)(2.0),
    special.eval_legendre(200, 0.3).round(12),
)
print(
    special.comb(60, 30, exact=True),
    special.factorial(np.array([5, 20]), exact=True),
    special.bdtr(3, 10, 0.5),
)
print(
    special.spherical_jn(degrees, 20.0).round(10),
    special.yn(1, 2.0).round(10),
    special.lambertw(1, 1).round(10),
)
