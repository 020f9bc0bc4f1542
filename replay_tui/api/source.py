"""A file for the Code screen: its blame, with each step's check and each commit's subject."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from replay_tui.blame.browsing import subjects_of
from replay_tui.blame.lines import Blamer, FileBlame
from replay_tui.blame.places import Place
from replay_tui.blame.review.checks import LaterChecks
from replay_tui.core.effects.checks.coverage import needs_check
from replay_tui.core.model.facts import check_of
from replay_tui.core.model.nodes import Node
from replay_tui.history.step_context import origins_of


@dataclass(frozen=True)
class Source:
    blame: FileBlame
    checks: dict[str, Node]
    """By step: the last check in its run that covered the file afterwards, if there was one."""
    subjects: dict[str, str]
    """By commit: the first line of its message."""
    needs_check: bool

    @property
    def step_ids(self) -> set[str]:
        return {*self.blame.steps, *(check.id for check in self.checks.values())}

    def check_after(self, step_id: str) -> str | None:
        """Give the outcome, or None if there was no check and the file needs none."""
        if check := self.checks.get(step_id):
            return check_of(check)
        return "none" if self.needs_check else None


def read_source(
    blamer: Blamer,
    root: Path,
    path: str,
    commit: str | None,
    removers: Iterable[str],
    is_deleted: bool,
) -> Source:
    """Read a file. `removers` are steps that only removed lines, and are described too."""
    graph, evidence = blamer.actions.graph, blamer.actions.evidence
    blame = FileBlame(path, commit, (), {}, ()) if is_deleted else blamer.blame(Place(path), commit)
    others = origins_of(graph, evidence, filter(graph.__contains__, removers))
    blame = replace(blame, steps=blame.steps | others)
    later = LaterChecks(blamer.actions)
    checks = {step: graph[c] for step in blame.steps if (c := later.after(step, path).step)}
    commits = {line.commit for line in blame.lines if line.commit}
    return Source(blame, checks, subjects_of(root, commits), needs_check(path))
