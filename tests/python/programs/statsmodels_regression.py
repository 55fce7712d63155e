"""Linear and logistic models from formulas."""

import statsmodels.api as sm
import statsmodels.formula.api as smf
from shop import orders

df = orders().astype({"returned": int})
fit = smf.ols(
    "revenue ~ units * cents + I(order ** 2) + C(region)",
    df.assign(revenue=df.revenue + df.customer, order=df.order / 1000),
).fit()
print(
    round(fit.params["Intercept"], 1),
    sm.stats.anova_lm(smf.ols("units ~ region", df).fit()).round(4),
)
logit = smf.logit("returned ~ I(cents / 100000) + units", df).fit(
    disp=0, cov_type="cluster", cov_kwds={"groups": df.customer}
)
print(logit.params.round(6).tolist(), logit.bse.round(6).tolist())
