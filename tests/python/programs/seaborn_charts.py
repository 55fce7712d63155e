"""The numbers that common charts draw."""

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from shop import orders

df = orders(3_000)
print([bar.get_height() for bar in sns.histplot(df, x="units", discrete=True).patches][:4])
plt.close()
print(
    [round(bar.get_height()) for bar in sns.barplot(df, x="region", y="revenue", n_boot=20).patches]
)
for draw in (sns.boxplot, sns.violinplot, sns.stripplot, sns.pointplot):
    plt.close()
    print(len(draw(df[:200], x="region", y="cents", hue="returned").get_xticks()))
plt.close()
print([text.get_text() for text in sns.heatmap(df[["units", "revenue"]].corr(), annot=True).texts])
print(sns.clustermap(pd.crosstab(df.units, df.region)).dendrogram_col.reordered_ind)
print(sns.lmplot(df[:100], x="cents", y="revenue", col="returned", n_boot=10).axes.shape)
plt.close("all")
