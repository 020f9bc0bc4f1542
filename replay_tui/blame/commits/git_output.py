"""The commits that steps made, by the hash that `git commit` printed."""

import re
from collections.abc import Collection, Iterable, Iterator

from replay_tui.blame.commits.prefilter import may_commit
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.selection import Selection
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.evidence import Evidence

SHORTEST_PRINTED = 7
_COMMIT_MADE = re.compile(rf"(?m)^\[[^\]\n]+ ([0-9a-f]{{{SHORTEST_PRINTED},}})\] ")


def printed_by(evidence: Evidence, steps: Iterable[Node]) -> Iterator[tuple[str, Node]]:
    """Give the shortened hash of each commit that one of these steps made, with the step."""
    for step in steps:
        if may_commit(step):
            output = evidence.get(step.text("output")) or ""
            yield from ((printed, step) for printed in _COMMIT_MADE.findall(output))


def git_commands(graph: Graph, runs: Collection[str]) -> Iterator[Node]:
    return graph.select(Selection(kinds=["command"], runs=runs, words={"git": ()}))


def steps_that_made(graph: Graph, evidence: Evidence, commit: str) -> list[Node]:
    """Find the steps that printed a hash, which may be shortened. Git need not know it."""
    bodies = evidence.candidates_for(commit[:SHORTEST_PRINTED])
    steps = graph.select(Selection(bodies=bodies.references())) if bodies is not None else ()
    return [
        step
        for printed, step in printed_by(evidence, steps)
        if printed.startswith(commit) or commit.startswith(printed)
    ]
