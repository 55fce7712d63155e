"""Seasons and forecasts."""

import numpy as np
import statsmodels.api as sm
from shop import orders

daily = orders().set_index("at").units.resample("D").sum().iloc[:-1]
print(
    sm.tsa.acf(daily, nlags=3).round(6),
    round(sm.tsa.STL(daily, robust=True).fit().trend.iloc[50], 4),
)
print(
    sm.tsa.ARIMA(daily, order=(1, 0, 0)).fit().forecast(2).round().tolist(),
    sm.tsa.seasonal_decompose(daily).seasonal.iloc[0].round(6),
)
print(
    sm.nonparametric.lowess(daily, np.arange(len(daily)))[100].round(6),
    sm.stats.acorr_ljungbox(orders().units, [5]).round(5),
)
