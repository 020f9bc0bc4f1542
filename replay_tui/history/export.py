"""A history as a networkx graph, for people who analyse it."""

from collections.abc import Iterable

import networkx as nx

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.nodes import Node


def to_networkx(nodes: Iterable[Node], edges: Iterable[Json]) -> "nx.MultiDiGraph[str]":
    """Build a graph whose nodes carry their fields, and whose edges are keyed by their kind.

    An edge whose end is not among the nodes is left out, and a repeated one counts once.
    """
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    graph.add_nodes_from((node.id, node.to_json()) for node in nodes)
    for edge in edges:
        if edge["from"] in graph and edge["to"] in graph:
            graph.add_edge(edge["from"], edge["to"], key=edge["kind"], kind=edge["kind"])
    return graph
