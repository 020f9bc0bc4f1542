"""Finding a node or a run by the name that a person typed, and giving each a short name."""

from collections.abc import Sequence

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.text import one_line
from replay_tui.core.graph.graph import RUN_PREFIX, Graph
from replay_tui.core.graph.runs import is_dated, top_level_runs
from replay_tui.core.model.nodes import Node

_SHORTEST_PREFIX = 4


def find_node(graph: Graph, name: str) -> Node:
    """Find a node by id, then by label, then by a prefix of the id, then as `RUN:12`."""
    if name in graph:
        return graph[name]
    labelled = graph.labelled(name)
    prefixed = [] if len(labelled) == 1 else _with_prefix(graph, name)
    for candidates in (labelled, prefixed):
        if len(candidates) == 1:
            return candidates[0]
    if labelled or prefixed:
        choices = [f"{node.short_id} ({one_line(node.label, 30)})" for node in labelled or prefixed]
        raise ambiguous(name, "nodes", choices)
    run_name, colon, number = name.rpartition(":")
    if colon and number.isdecimal() and len(number) < 10:
        return _numbered(graph, find_run(graph, run_name) if run_name else "", int(number))
    hint = "`replay-tui show` lists the recent ones."
    if name == "last" or (name and any(run.startswith(name) for run in graph.run_ids())):
        hint = f"That names a run, whose first step is {name}:1."
    raise not_found(f"No step or fix is named {name!r}. {hint}")


def find_run(graph: Graph, name: str) -> str:
    """Find a run by its id or a prefix of it. `last` is the one that was active most recently."""
    run_ids = graph.run_ids()
    if name in run_ids:
        return name
    if name == "last":
        ends = [step for run in top_level_runs(graph) if (step := graph.last_step(run))]
        if ends:
            return max(
                reversed(ends), key=lambda end: (is_dated(graph, end.run), end.created_at)
            ).run
    matches = [run for run in run_ids if name and run.startswith(name)]
    if len(matches) > 1:
        raise ambiguous(name, "runs", matches)
    if not matches:
        raise not_found(f"No run is named {name!r}. `replay-tui runs` lists them.")
    return matches[0]


def short_name(graph: Graph, node_id: str) -> str:
    """Give a name for the node that is quick to type and that `find_node` takes."""
    node, number = graph[node_id], graph.number(node_id)
    if not node.run or number is None:
        return node.short_id
    return f"{short_run_name(graph, node.run)}:{number}"


def number_beside(graph: Graph, node_id: str, other_id: str) -> str:
    """Give a step's number for a narrow column, with its run if the other step is in another."""
    node, number, other = graph[node_id], graph.number(node_id), graph.get(other_id)
    if number is None or (other and other.run == node.run):
        return str(number or "")
    return f"{one_line(node.run[:4])}:{number}"


def short_run_name(graph: Graph, run: str) -> str:
    rivals = [other for other in graph.runs_that_start_like(run) if other != run]
    length = RUN_PREFIX if len(run) > 12 else len(run)
    while length < len(run) and any(rival.startswith(run[:length]) for rival in rivals):
        length += 1
    return run[:length] if rivals else run[:length].rstrip(".")


def not_found(message: str) -> InputError:
    return InputError(message, "replay.not_found")


def ambiguous(name: str, things: str, choices: Sequence[str]) -> InputError:
    listed = ", ".join(choices[:5]) + (", …" if len(choices) > 5 else "")
    return InputError(
        f"{name!r} names {len(choices)} {things}: {listed}. Give more of the id.",
        "replay.ambiguous_id",
    )


def _with_prefix(graph: Graph, name: str) -> list[Node]:
    prefix = name.removeprefix("node_")
    if len(prefix) < _SHORTEST_PREFIX:
        return []
    alike = graph.ids_containing(prefix)
    return [graph[i] for i in alike if i.removeprefix("node_").startswith(prefix)]


def _numbered(graph: Graph, run: str, number: int) -> Node:
    last = graph.last_number(run)
    if not 1 <= number <= last:
        raise not_found(f"Run {run!r} has no step {number}: its calls go up to {last}.")
    return next(graph[i] for i in graph.run_step_ids(run) if graph.number(i) == number)
