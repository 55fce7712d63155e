"""Centrality and communities."""

import networkx as nx

graph = nx.karate_club_graph()
print(
    max(nx.pagerank(graph).items(), key=lambda pair: pair[1])[0],
    nx.diameter(graph),
    round(nx.average_clustering(graph), 8),
)
print(
    sorted(map(len, nx.community.louvain_communities(graph, seed=1))),
    nx.gnm_random_graph(50_000, 60_000, seed=1).degree[0],
)
