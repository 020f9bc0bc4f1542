"""Runs, and how they descend from each other. A run's own facts are on its first step."""

from collections.abc import Callable, Collection, Iterable
from datetime import datetime

from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.facts import has_time
from replay_tui.core.model.nodes import Node


def first_step_of(graph: Graph, run: str) -> Node:
    step = graph.first_step(run)
    if step is None:
        raise KeyError(run)
    return step


def run_fact(graph: Graph, run: str, name: str) -> str:
    """Give a run's `agent`, `title`, `model`, `folder`, `parent` or `startedBy`, or else ""."""
    step = graph.first_step(run)
    return fact_on(step, name) if step else ""


def starting_folder(graph: Graph, run: str) -> str:
    """Give the folder in which the agent was started, which may lie below the run's `folder`."""
    return run_fact(graph, run, "startedIn") or run_fact(graph, run, "folder")


def fact_on(first_step: Node, name: str) -> str:
    value = first_step.part("runInfo", name)
    return value if isinstance(value, str) else ""


def is_fork(graph: Graph, run: str) -> bool:
    """Tell whether a person branched a run off its parent, which then does not wait for it."""
    return first_step_of(graph, run).part("runInfo", "isFork") is True


def is_dated(graph: Graph, run: str) -> bool:
    """Tell whether a run recorded when it ran. If not, its steps bear the time of their import."""
    first = graph.first_step(run)
    return first is None or has_time(first)


def earliest_start(graph: Graph, runs: Collection[str]) -> datetime | None:
    """Give the time at which the first of these runs began, or None if any of them has no time."""
    if not all(is_dated(graph, run) for run in runs):
        return None
    return min((first_step_of(graph, run).created_at for run in runs), default=None)


def parent_of(graph: Graph, run: str) -> str:
    """Give the run that started this one, if the store has it."""
    parent = run_fact(graph, run, "parent")
    return parent if parent and parent != run and graph.first_step(parent) else ""


def top_run(graph: Graph, run: str) -> str:
    """Give the outermost run that a sub-agent worked for. For any other run, give itself."""
    seen = {run}
    while (parent := parent_of(graph, run)) and parent not in seen and not is_fork(graph, run):
        seen.add(run := parent)
    return run


def starting_call(graph: Graph, run: str) -> str | None:
    """Find the call that started a sub-agent, or the step after which a fork branched off."""
    parent = parent_of(graph, run)
    sources = graph.sources(first_step_of(graph, run).id) if parent else ()
    return next((source for source in sources if graph[source].run == parent), None)


def runs_started_by_calls(graph: Graph) -> dict[str, list[str]]:
    """Map each step to the sub-agents and forks that start from it."""
    return _runs_by(graph, starting_call)


def top_level_runs(graph: Graph) -> list[str]:
    """List the runs that no other run started, oldest first, after those without a time."""
    runs = [run for run in graph.run_ids() if not parent_of(graph, run)]
    return sorted(
        runs, key=lambda run: (is_dated(graph, run), first_step_of(graph, run).created_at)
    )


def sub_runs(graph: Graph) -> dict[str, list[str]]:
    """Map each run to the runs that it started."""
    return _runs_by(graph, parent_of)


def sub_agents(graph: Graph) -> dict[str, list[str]]:
    """Map each run to the runs of its sub-agents. Unlike `sub_runs`, this leaves out forks."""
    return {
        parent: [run for run in runs if not is_fork(graph, run)]
        for parent, runs in sub_runs(graph).items()
    }


def _runs_by(graph: Graph, key_of: Callable[[Graph, str], str | None]) -> dict[str, list[str]]:
    """Group the runs by a key, leaving out those that have none."""
    groups: dict[str, list[str]] = {}
    for run in graph.run_ids():
        if key := key_of(graph, run):
            groups.setdefault(key, []).append(run)
    return groups


def family_of(graph: Graph, run: str) -> list[str]:
    """List the run, and then all that descend from it."""
    return with_descendants(run, sub_runs(graph))


def with_descendants(run: str, children: dict[str, list[str]]) -> list[str]:
    """List a run, and then all that descend from it. `children` comes from `sub_runs`."""
    family = [run]
    for member in family:
        family += [child for child in children.get(member, ()) if child != run]
    return family


def nodes_of_runs(graph: Graph, runs: Iterable[str]) -> set[str]:
    """Collect the runs' steps, with their late results, their fixes, and the fixes of those."""
    wanted = set(runs)
    found = [node.id for node in graph if node.run in wanted]
    ids = set(found)
    for node_id in found:
        fixes = {fix.id for fix in graph.fixes_of(node_id)} - ids
        ids |= fixes
        found += fixes
    return ids


def other_dated_runs(graph: Graph, run: str) -> list[str]:
    """List the other runs that have times, if this one does. "" is the steps of no run."""
    others = (*graph.run_ids(), "") if is_dated(graph, run) else ()
    return [other for other in others if other != run and is_dated(graph, other)]


def prompt_of(graph: Graph, step: Node) -> Node | None:
    """Find the latest prompt before a step of a run."""
    if not step.run or step.kind == "prompt":
        return None
    ids = graph.run_step_ids(step.run)
    earlier = ids[: ids.index(step.id)] if step.id in ids else ()
    return next((graph[i] for i in reversed(earlier) if graph[i].kind == "prompt"), None)
