"""Correlations with many ties."""

from scipy import stats
from shop import orders

df = orders()
for measure in (stats.pearsonr, stats.spearmanr, stats.kendalltau, stats.chatterjeexi):
    print(f"{measure(df.cents + df.order / 10**6, df.revenue).statistic:.8f}")
print(
    f"{stats.kendalltau(df.units, df.returned).pvalue:.4g}",
    f"{stats.somersd(df.units, df.returned).statistic:.8f}",
)
print(
    f"{stats.weightedtau(df.cents[:300], df.revenue[:300]).statistic:.8f}",
    f"{stats.linregress(df.cents, df.revenue).slope:.8f}",
)
