"""The filters of a search that choose whole runs. None of them reads through a run's steps."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

from replay_tui.core.base.errors import InputError
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.naming import find_run
from replay_tui.core.graph.runs import run_fact, sub_runs, with_descendants
from replay_tui.core.graph.selection import Selection
from replay_tui.core.store.evidence import Evidence

_HASH = re.compile(r"[0-9a-f]{4,64}")
_COMMIT_MADE = re.compile(r"(?m)^\[[^\]\n]+ ([0-9a-f]{7,})\] ")
_SHORTEST_PRINTED_HASH = 7


def _named(graph: Graph, evidence: Evidence, name: str) -> list[str]:
    return with_descendants(find_run(graph, name), sub_runs(graph))


def _by_agent(graph: Graph, evidence: Evidence, name: str) -> list[str]:
    return [run for run in graph.run_ids() if name.lower() in run_fact(graph, run, "agent").lower()]


def _on_branch(graph: Graph, evidence: Evidence, pattern: str) -> list[str]:
    branches = _newest_facts(graph, evidence, "branch")
    return [run for run, branch in branches.items() if fnmatchcase(branch.lower(), pattern.lower())]


def _at_commit(graph: Graph, evidence: Evidence, commit: str) -> list[str]:
    """List the runs that started at a commit or made it, with their sub-agents."""
    commit = commit.lower()
    if not _HASH.fullmatch(commit):
        raise InputError("After commit: come four or more characters of a commit's hash.")
    starts = _newest_facts(graph, evidence, "commit")
    runs = [run for run, start in starts.items() if _is_same_commit(start, commit)]
    runs += _runs_that_made(graph, evidence, commit)
    children = sub_runs(graph)
    return [member for run in runs for member in with_descendants(run, children)]


def _runs_that_made(graph: Graph, evidence: Evidence, commit: str) -> Iterator[str]:
    start = commit[:_SHORTEST_PRINTED_HASH]
    bodies = evidence.candidates_for(start)
    words = {start: bodies.references() if bodies else ()}
    for step in graph.select(Selection(kinds=["command"], words=words)):
        made = _COMMIT_MADE.findall(evidence.get(step.text("output")) or "")
        if any(_is_same_commit(printed, commit) for printed in made):
            yield step.run


def _is_same_commit(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)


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


RUN_FILTERS: dict[str, Callable[[Graph, Evidence, str], list[str]]] = {
    "branch": _on_branch,
    "agent": _by_agent,
    "commit": _at_commit,
    "run": _named,
}


def runs_passing(
    filters: Mapping[str, Sequence[str]], graph: Graph, evidence: Evidence
) -> set[str] | None:
    """Give the runs that pass all of the run filters among these, or None if there are none."""
    passing = [
        {run for value in filters[name] for run in choose(graph, evidence, value)}
        for name, choose in RUN_FILTERS.items()
        if name in filters
    ]
    return set.intersection(*passing) if passing else None
