"""Moments and draws of discrete distributions."""

import numpy as np
from scipy import stats
from shop import orders

for law in (
    stats.randint(0, 100_000),
    stats.binom(10**6, 0.3),
    stats.hypergeom(200_000, 70_000, 50_000),
    stats.nbinom(60_000, 0.5),
):
    print(f"{law.mean():.8g} {law.std():.8g} {law.ppf(0.9):.0f}", law.rvs(2, random_state=1) ** 2)
print(
    np.round(stats.gamma.fit(orders().revenue / 10**6, floc=0), 5),
    stats.mode(np.arange(150_000) % 2).count ** 2,
)
