"""Fitting, linear and integer programs, and assignment."""

import numpy as np
from scipy import optimize

x = np.linspace(0, 5, 50_000)
y = 3 * np.exp(-1.3 * x) + np.random.default_rng(0).normal(0, 0.05, x.size)
print(optimize.curve_fit(lambda x, a, b: a * np.exp(-b * x), x, y)[0].round(5))
print(
    optimize.linprog([-3, -5], [[1, 0], [0, 2], [3, 2]], [4, 12, 18]).x,
    optimize.minimize(optimize.rosen, [0, 0]).x.round(3),
)
weight = optimize.LinearConstraint([[5, 4, 6, 3]], ub=10)
print(
    optimize.milp(
        [-10, -40, -30, -50], integrality=np.ones(4, int), bounds=(0, 1), constraints=weight
    ).fun
)
print([part.tolist() for part in optimize.linear_sum_assignment([[4, 1, 3], [2, 0, 5], [3, 2, 2]])])
