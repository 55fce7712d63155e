"""Tests on whole distributions."""

import warnings

from scipy import stats
from shop import orders

df = orders(120_000)
a, b = df.units[::2].to_numpy(), df.units[1::2].to_numpy()
with warnings.catch_warnings(action="ignore"):
    for result in (
        stats.ks_2samp(a, b),
        stats.anderson_ksamp([a, b]),
        stats.cramervonmises_2samp(df.cents[::2], df.cents[1::2]),
        stats.normaltest(df.cents),
        stats.jarque_bera(df.revenue),
        stats.kstest(df.cents, stats.uniform(100, 899_900).cdf),
        stats.levene(a, b),
    ):
        print(f"{result.statistic:.6g} {result.pvalue:.4g}")
