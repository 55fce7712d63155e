"""Labels, neighbours, leaves and counts of pairs have 64 bits."""

import numpy as np
from sklearn import cluster, ensemble, mixture, neighbors, tree

X = np.random.default_rng(0).normal(size=(60, 2))
y = X[:, 0] > 0
for model in (
    cluster.AgglomerativeClustering(),
    cluster.Birch(),
    cluster.DBSCAN(),
    cluster.KMeans(2),
    cluster.OPTICS(),
    mixture.GaussianMixture(2),
):
    print(type(model).__name__, model.fit_predict(X).dtype)
nearest = neighbors.NearestNeighbors().fit(X)
print(nearest.kneighbors(X)[1].dtype, nearest.radius_neighbors(X)[1][0].dtype)
print(tree.DecisionTreeClassifier().fit(X, y).apply(X).dtype)
print(ensemble.RandomForestClassifier(2).fit(X, y).apply(X).dtype)
line = np.arange(50_000.0)[:, None]
print(repr(neighbors.KDTree(line).two_point_correlation(line, [0.5, 1e6], dualtree=True)))
