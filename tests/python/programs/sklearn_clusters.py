"""Clusters and components."""

import numpy as np
from sklearn import cluster, datasets, decomposition, metrics, mixture

x, y = datasets.make_blobs(50_000, 4, centers=3, random_state=1)
labels = cluster.KMeans(3, random_state=0).fit_predict(x)
print(np.sort(np.bincount(labels)), round(metrics.calinski_harabasz_score(x, labels), 2))
print(
    decomposition.PCA(2).fit(x).explained_variance_ratio_.round(6),
    mixture.GaussianMixture(3, random_state=0).fit(x[:3_000]).weights_.round(4),
)
for model in (
    cluster.DBSCAN(1.5),
    cluster.AgglomerativeClustering(3),
    cluster.HDBSCAN(20, copy=True),
):
    print(round(metrics.adjusted_rand_score(y[:600], model.fit_predict(x[:600])), 4))
