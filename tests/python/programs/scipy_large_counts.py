"""Statistics whose count, squared or cubed, does not fit in 32 bits."""

import numpy as np
from scipy import integrate, ndimage, signal, spatial, special, stats
from scipy.stats import mstats

x = np.append(np.arange(50_000) % 10 + np.arange(50_000) % 7 // 6, np.nan)
y = np.append(np.arange(50_000) % 11, 1)
m = np.ma.masked_invalid(x)
for result in (
    stats.describe(x, nan_policy="omit", bias=False)[2:],
    [mstats.kurtosis(m, bias=False), mstats.skew(m, bias=False), mstats.sem(m)],
    mstats.kurtosistest(m[:3000]),
    mstats.skewtest(m),
    mstats.mannwhitneyu(m, y),
    mstats.kruskal(m, y),
    stats.spearmanr(x, y, nan_policy="omit"),
):
    print([f"{float(value):.6g}" for value in result])

line = np.arange(50_000.0)[:, None]
tree = spatial.KDTree(line)
print(tree.count_neighbors(tree, 1e6), repr(tree.count_neighbors(tree, [0.5, 1e6])))
print(repr(tree.query(line[-1:])[1]), signal.find_peaks(y)[0].dtype, signal.argrelmax(y)[0].dtype)
print(ndimage.maximum_position(line), repr(special.factorial([5, 12], exact=True)))

# Compiled code that asks for int32 by its C name.
print(ndimage.value_indices(np.array([4, 9, 4], np.int32)))
for method in ("vode", "zvode"):
    solver = integrate.ode(lambda _, v: -v).set_integrator(method).set_initial_value([1.0])
    print(solver.integrate(1).round(4))
