"""Ordering, cycles and components of a subgraph, whose nodes are given by their positions.

networkx is imported only where it is needed, since that takes longer than the rest of an `add`.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from networkx import DiGraph

Edges = Collection[Sequence[int]]


def topological_order(nodes: Collection[int], edges: Edges) -> tuple[list[int], list[int]]:
    """Give the nodes that can be ordered, and those on or behind a cycle. Ties go by position."""
    if _all_lead_forward(edges):
        return sorted(nodes), []
    sorter = TopologicalSorter[int](dict.fromkeys(nodes, ()))
    for source, target in edges:
        sorter.add(target, source)
    with suppress(CycleError):
        sorter.prepare()
    ordered, ready = list[int](), sorted(sorter.get_ready())
    while ready:
        ordered.append(heappop(ready))
        sorter.done(ordered[-1])
        for node in sorter.get_ready():
            heappush(ready, node)
    return ordered, sorted(set(nodes).difference(ordered))


def cycles(nodes: Collection[int], edges: Edges) -> list[list[int]]:
    """Give each largest group of nodes that all lead to each other."""
    if _all_lead_forward(edges):
        return []
    import networkx

    graph = _subgraph(nodes, edges)
    groups = map(sorted, networkx.strongly_connected_components(graph))
    return sorted(group for group in groups if group[1:] or graph.has_edge(group[0], group[0]))


def components(nodes: Collection[int], edges: Edges) -> list[list[int]]:
    """Give each group of nodes that edges join, in either direction."""
    if not edges:
        return [[node] for node in sorted(nodes)]
    import networkx

    return sorted(map(sorted, networkx.weakly_connected_components(_subgraph(nodes, edges))))


def _all_lead_forward(edges: Edges) -> bool:
    return all(source < target for source, target in edges)


def _subgraph(nodes: Collection[int], edges: Edges) -> "DiGraph[int]":
    import networkx

    graph: DiGraph[int] = networkx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from((source, target) for source, target in edges)
    return graph
