"""The calls that a step, a prompt or a run stands for, with those of its sub-agents."""

from collections.abc import Iterable
from itertools import takewhile

from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.runs import (
    is_fork,
    runs_started_by_calls,
    sub_agents,
    with_descendants,
)
from replay_tui.core.model.nodes import Node


def calls_of_step(graph: Graph, step: Node) -> list[Node]:
    """List a call or, for a prompt, the calls up to the next prompt."""
    if step.kind not in ("prompt", "agent"):
        return [step]
    steps = [step]
    if step.kind == "prompt" and step.run:
        in_run = graph.run_steps(step.run)
        later = in_run[[each.id for each in in_run].index(step.id) + 1 :]
        steps += takewhile(lambda each: each.kind != "prompt", later)
    hanging = runs_started_by_calls(graph)
    started = [run for each in steps for run in hanging.get(each.id, ())]
    return _calls(graph, steps, [run for run in started if not is_fork(graph, run)])


def calls_of_run(graph: Graph, run: str) -> list[Node]:
    return _calls(graph, [], [run])


def _calls(graph: Graph, steps: Iterable[Node], runs: list[str]) -> list[Node]:
    """Add the steps of some runs and of their sub-agents, and keep those that may change files."""
    children = sub_agents(graph)
    family = dict.fromkeys(each for run in runs for each in with_descendants(run, children))
    every = (*steps, *(step for run in family for step in graph.run_steps(run)))
    calls = (step for step in every if step.is_action and step.kind not in ("read", "search"))
    return sorted(calls, key=lambda step: graph.moment(step.id))
