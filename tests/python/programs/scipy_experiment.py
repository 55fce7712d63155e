"""An A/B test."""

import numpy as np
from scipy import stats
from shop import orders

table = np.array([[52_000, 948_000], [53_100, 946_900]])
print(f"{stats.chi2_contingency(table).pvalue:.6g} {stats.fisher_exact(table).pvalue:.6g}")
print(
    f"{stats.binomtest(52_000, 10**6, 0.0525).pvalue:.6g}",
    f"{stats.contingency.relative_risk(52_000, 10**6, 53_100, 10**6).relative_risk:.8f}",
)
df = orders()
groups = [part.revenue for _, part in df.groupby("region")]
print(
    f"{stats.ttest_ind(*groups[:2], equal_var=False).pvalue:.6g}",
    f"{stats.f_oneway(*groups).pvalue:.6g}",
)
print(
    np.round(
        stats.bootstrap((df.units[:500],), np.mean, n_resamples=200, rng=1).confidence_interval, 6
    )
)
