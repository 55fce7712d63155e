"""Charts saved in each format."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image
from shop import orders

df = orders()
figure, axes = plt.subplots(2, 2, layout="constrained")
print(
    axes[0, 0].hist(df.revenue, 4)[0],
    axes[0, 1].hexbin(df.cents, df.units, gridsize=5).get_array().max(),
)
df.set_index("at").revenue.resample("ME").sum().cumsum().plot(ax=axes[1, 0], title=r"$\sum x_i$")
axes[1, 1].tricontourf(
    np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1]), np.array([[0, 1, 2], [1, 3, 2]]), np.arange(4)
)
print(np.round(axes[1, 0].get_ylim()))
for extension in ("png", "jpg", "webp", "svg", "pdf"):
    figure.savefig(f"chart.{extension}", dpi=50)
    print(Path(f"chart.{extension}").read_bytes()[:3])
print(plt.imread("chart.jpg").shape, Image.open("chart.webp").size)
plt.close()
