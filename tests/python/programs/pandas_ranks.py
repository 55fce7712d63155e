"""A Gini coefficient from ranks, and keys built from codes."""

import numpy as np
import pandas as pd
from shop import orders

df = orders()
spend = df.revenue.sort_values(kind="stable").to_numpy()
rank = np.arange(1, len(spend) + 1)
print(
    ((2 * rank - len(spend) - 1) * spend).sum(),
    (df.cents.rank(method="first").astype(int) ** 2).sum(),
)
codes, _ = pd.factorize(df.order)
print((codes * len(df) + df.units).max(), df.cents.argmax() ** 2, (df.index * df.index).max())
