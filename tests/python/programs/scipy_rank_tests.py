"""Rank tests, whose statistics grow as n squared or cubed."""

from scipy import stats
from shop import orders

df = orders(100_000)
a, b = df.cents[df.returned], df.cents[~df.returned]
for result in (
    stats.mannwhitneyu(df.units[::2], df.units[1::2]),
    stats.ranksums(a, b),
    stats.kruskal(*(part.units for _, part in df.groupby("region"))),
    stats.wilcoxon(df.units[:50_000].to_numpy() - df.units[50_000:].to_numpy()),
    stats.brunnermunzel(a, b),
    stats.mood(df.units[::2], df.units[1::2]),
    stats.ansari(a, b),
):
    print(f"{result.statistic:.9g} {result.pvalue:.5g}")
