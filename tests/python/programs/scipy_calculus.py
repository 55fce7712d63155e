"""Integrals, an epidemic and splines."""

import numpy as np
from scipy import integrate, interpolate

print(
    round(integrate.quad(lambda x: np.exp(-x * x), -np.inf, np.inf)[0], 10),
    integrate.trapezoid(np.arange(100_000) ** 2),
)
run = integrate.solve_ivp(
    lambda _, y: [-0.3 * y[0] * y[1], (0.3 * y[0] - 0.1) * y[1]], (0, 100), [0.99, 0.01]
)
print(run.y[:, -1].round(6), interpolate.CubicSpline(np.arange(5), np.arange(5) ** 3)(2.5).round(8))
print(interpolate.RegularGridInterpolator((np.arange(2), np.arange(2)), np.eye(2))([0.25, 0.5]))
