"""Neighbours, hulls, clusters and blobs."""

import numpy as np
from scipy import ndimage, spatial
from scipy.cluster import hierarchy

points = np.random.default_rng(2).random((50_000, 2))
tree = spatial.KDTree(points)
print(
    tree.query(points[:2], 2)[1],
    tree.count_neighbors(tree, 0.002),
    round(spatial.ConvexHull(points).volume, 8),
)
links = hierarchy.linkage(points[:200], "ward", optimal_ordering=True)
print(np.bincount(hierarchy.fcluster(links, 3, "maxclust")), hierarchy.cut_tree(links, 2).sum())
blobs, count = ndimage.label(points[:, 0].reshape(200, 250) > 0.6)
print(count, ndimage.sum_labels(blobs > 0, blobs, np.arange(1, 4)))
