"""The filters of a search that choose whole runs. None of them reads through a run's steps."""

from collections.abc import Callable, Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import partial

from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.naming import find_run
from replay_tui.core.graph.runs import run_fact, sub_runs, with_descendants
from replay_tui.core.store.evidence import Evidence

RUN_FILTERS = ("branch", "agent", "commit", "run")
RunsBehind = Callable[[str], Collection[str]]
"""Gives the runs that are linked to the commit of a name."""


def _named(graph: Graph, evidence: Evidence, name: str) -> list[str]:
    return with_descendants(find_run(graph, name), sub_runs(graph))


def _by_agent(graph: Graph, evidence: Evidence, name: str) -> list[str]:
    return [run for run in graph.run_ids() if name.lower() in run_fact(graph, run, "agent").lower()]


def _on_branch(graph: Graph, evidence: Evidence, pattern: str) -> list[str]:
    branches = _newest_facts(graph, evidence, "branch")
    return [run for run, branch in branches.items() if fnmatchcase(branch.lower(), pattern.lower())]


def _at_commit(graph: Graph, evidence: Evidence, name: str, runs_behind: RunsBehind) -> list[str]:
    """List a commit's runs or, if it has none, those that started at it, with their sub-agents."""
    runs = runs_behind(name)
    if not runs:
        starts, name = _newest_facts(graph, evidence, "commit"), name.lower()
        runs = [run for run, at in starts.items() if at.startswith(name) or name.startswith(at)]
    children = sub_runs(graph)
    return [member for run in runs for member in with_descendants(run, children)]


def runs_about(graph: Graph, evidence: Evidence, words: Sequence[str]) -> set[str]:
    """Collect the runs whose title and branch, between them, have all of some words."""
    titles, branches = (_newest_facts(graph, evidence, name) for name in ("title", "branch"))
    names = {
        run: f"{titles.get(run, '')} {branches.get(run, '')}".lower() for run in titles | branches
    }
    parts = " ".join(words).split()
    return {run for run, name in names.items() if all(part in name for part in parts)}


def _newest_facts(graph: Graph, evidence: Evidence, name: str) -> dict[str, str]:
    """Give one fact of each run that has it. A sub-agent that recorded none has its parent's."""
    learned = evidence.fact_of_every_run(name)
    own = {run: learned.get(run) or run_fact(graph, run, name) for run in graph.run_ids()}
    facts = {run: fact or own.get(run_fact(graph, run, "parent")) for run, fact in own.items()}
    return {run: fact for run, fact in facts.items() if fact}


def runs_passing(
    filters: Mapping[str, Sequence[str]], graph: Graph, evidence: Evidence, runs_behind: RunsBehind
) -> set[str] | None:
    """Give the runs that pass all of the run filters among these, or None if there are none."""
    choosers: dict[str, Callable[[Graph, Evidence, str], list[str]]] = {
        "branch": _on_branch,
        "agent": _by_agent,
        "commit": partial(_at_commit, runs_behind=runs_behind),
        "run": _named,
    }
    passing = [
        {run for value in filters[name] for run in choose(graph, evidence, value)}
        for name, choose in choosers.items()
        if name in filters
    ]
    return set.intersection(*passing) if passing else None
