"""Relating a sub-agent's step to the person's run, whose prompt it answers."""

from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.runs import starting_call, top_run
from replay_tui.core.model.nodes import Node


def step_in_top_run(graph: Graph, step: Node) -> Node:
    """Follow a sub-agent's step up to the call that started it in a person's run.

    Any other step is given back as it is.
    """
    top = top_run(graph, step.run)
    while step.run != top and (call := starting_call(graph, step.run)):
        step = graph[call]
    return step
