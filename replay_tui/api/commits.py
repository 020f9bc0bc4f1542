"""Joins a history's runs and steps with the commits of its repository."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from replay_tui.blame.commits.git_output import steps_that_made
from replay_tui.blame.commits.linker import Linker
from replay_tui.blame.commits.links import CommitLink
from replay_tui.blame.commits.view import CommitView, view_commit
from replay_tui.blame.lines import Blamer
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.text import one_line
from replay_tui.core.graph.runs import sub_runs, top_run, with_descendants
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.commits import read_commit
from replay_tui.core.repository.git import commit_named
from replay_tui.history.runs.summary import RunSummary

_HASH = re.compile(r"[0-9a-fA-F]{4,64}")


class Commits:
    """Links runs and steps to commits. Use it on one thread, while its blamer is open."""

    def __init__(self, blamer: Blamer, on_step: Callable[[], None]) -> None:
        self._blamer, self._graph = blamer, blamer.actions.graph
        self._linker = Linker(blamer, on_step)

    def view(self, revision: str, title_of: Callable[[str], str]) -> CommitView:
        repository = self._blamer.require_repository()
        commit = read_commit(repository, repository.commit(revision))
        return view_commit(self._linker, self._blamer.actions, commit, title_of)

    def of_step(self, step: Node) -> list[CommitLink]:
        return self._linker.of_steps([step])

    def of_runs(self, runs: Sequence[str]) -> dict[str, list[CommitLink]]:
        """Give each run's commits, with those of its sub-agents."""
        children = sub_runs(self._graph)
        return self._linker.of_runs({run: with_descendants(run, children) for run in runs})

    def added_to(self, runs: Sequence[RunSummary]) -> list[RunSummary]:
        links = self.of_runs([run.id for run in runs])
        return [replace(run, commits=tuple(each.commit for each in links[run.id])) for run in runs]

    def runs_behind(self, revision: str) -> set[str]:
        """Give the runs of a commit. A step may have printed a hash that git no longer knows."""
        repository, graph = self._blamer.repository, self._graph
        if repository and (commit := commit_named(repository.root, revision)):
            runs = {tie.run for tie in self._linker.of_commit(read_commit(repository, commit))}
        elif _HASH.fullmatch(revision):
            makers = steps_that_made(graph, self._blamer.actions.evidence, revision.lower())
            runs = {step.run for step in makers}
        else:
            raise InputError(f"No commit is named {one_line(revision, 100)!r}.")
        return {top_run(graph, run) for run in runs if run}
