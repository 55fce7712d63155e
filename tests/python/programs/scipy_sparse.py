"""A customer and product matrix, and paths in a graph."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from shop import orders

df = orders()
matrix = sparse.coo_array((df.cents, (df.customer, df["product"].str[1:].astype(int)))).tocsr()
print(matrix.sum(), (matrix.T @ matrix).max(), matrix[np.array([3, 4])].nnz)
ring = sparse.csr_array((np.ones(50_000), (np.arange(50_000), (np.arange(50_000) + 1) % 50_000)))
print(csgraph.connected_components(ring)[0], csgraph.dijkstra(ring, False, np.array([0])).max())
print(len(csgraph.reverse_cuthill_mckee(ring)), csgraph.minimum_spanning_tree(ring).sum())
