"""Proportions, contingency tables and survival."""

import numpy as np
import statsmodels.api as sm
from shop import orders

print(np.round(sm.stats.proportions_ztest(np.array([52_000, 53_100]), np.array([10**6, 10**6])), 6))
table = sm.stats.Table2x2(np.array([[60_000, 70_000], [80_000, 90_000]]))
print(round(table.oddsratio, 8), sm.stats.multipletests([0.01, 0.04, 0.03], method="fdr_bh")[1])
df = orders()
print(
    sm.SurvfuncRight(df.cents // 1000, df.returned).quantile_ci(0.1),
    sm.stats.runstest_1samp(df.cents.to_numpy())[0].round(6),
)
