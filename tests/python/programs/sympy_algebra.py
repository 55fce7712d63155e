"""Symbolic answers."""

import numpy as np
import sympy

x, n = sympy.symbols("x n", positive=True)
print(
    sympy.solve(x**2 - 2),
    sympy.summation(x**2, (x, 1, n)).factor(),
    sympy.diff(x**x),
    sympy.factorint(2**64 + 1),
)
print(sympy.N(sympy.pi, 40), sympy.lambdify(x, x**2)(np.array([100_000])))
