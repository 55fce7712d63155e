"""Retention by month of first order."""

from shop import orders

df = orders()
month = df["at"].dt.to_period("M")
cohort = month.groupby(df.customer).transform("min")
age = month.astype(int) - cohort.astype(int)
print(
    df.groupby([cohort.rename("cohort"), age.rename("age")])
    .customer.nunique()
    .unstack()
    .iloc[:4, :4]
)
