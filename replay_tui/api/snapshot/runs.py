"""Whole runs: their summaries, cost, conversations and digests."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from replay_tui.api.snapshot.base import OnStep, SnapshotBase
from replay_tui.core.base.errors import ReplayError
from replay_tui.core.graph import naming
from replay_tui.core.graph.runs import top_level_runs
from replay_tui.core.model.facts import went_wrong
from replay_tui.core.model.nodes import Node

if TYPE_CHECKING:
    from replay_tui.history.conversation import Conversation
    from replay_tui.history.digest import Digest, Week
    from replay_tui.history.net_change import FileChange
    from replay_tui.history.run_diff import Alignment
    from replay_tui.history.runs.spending import Spending
    from replay_tui.history.runs.summary import RunSummary
    from replay_tui.history.tree.groups import Group


class RunQueries(SnapshotBase):
    # Lookups

    def has_run(self, run: str) -> bool:
        return self._graph.first_step(run) is not None

    @cached_property
    def run_count(self) -> int:
        """Count the runs, leaving sub-agents and forks out."""
        return len(top_level_runs(self._graph))

    def short_run_name(self, run: str) -> str:
        return naming.short_run_name(self._graph, run)

    def last_number(self, run: str) -> int:
        return self._graph.last_number(run)

    def failures_in(self, run: str) -> list[Node]:
        return [step for step in self._graph.run_steps(run) if went_wrong(step)]

    def parting_sentence(self, alignment: Alignment) -> str:
        from replay_tui.history.run_diff import parting_sentence

        return parting_sentence(self._graph, alignment)

    # Queries

    def runs(self) -> list[RunSummary]:
        """Summarise every run, sub-agents too: oldest first, after those without a time."""
        return self._run_summaries.oldest_first()

    def summary(self, run: str) -> RunSummary:
        return self._run_summaries.of(run)

    def find_runs(self, text: str) -> list[RunSummary]:
        """List the runs that match words, `branch:`, `agent:`, `since:` and `until:`."""
        from replay_tui.history.runs.filter import parse_filter

        return list(filter(parse_filter(text, self._now()).admits, self.runs()))

    def spending(
        self,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        by: str | None = None,
        runs: Iterable[str] | None = None,
        *,
        branch: str | None = None,
        agent: str | None = None,
    ) -> Spending:
        """Add up usage and cost from `since` to just before `until`, in total and in groups.

        `runs` are names, and bring their sub-agents along.
        """
        from replay_tui.history.runs.filter import RunFilter
        from replay_tui.history.runs.spending import spending

        wanted = RunFilter.of(since, until, branch, agent, self._now())
        ids = None if runs is None else [naming.find_run(self._graph, name) for name in runs]
        return spending(self._run_summaries, wanted, by, ids)

    def with_commits(self, spending: Spending) -> Spending:
        """Fill in the commits of the runs, unless they are only added up in groups."""
        if spending.by or not spending.runs:
            return spending
        # Runs are listed even if evidence or the repository is damaged.
        with suppress(ReplayError), self._commits() as commits:
            spending = replace(spending, runs=commits.added_to(spending.runs))
        return spending

    def digest(self, since: datetime | str | None, until: datetime | str | None) -> Digest:
        from replay_tui.api.digest import DigestMaker
        from replay_tui.history.runs.filter import RunFilter

        span = RunFilter.of(since, until, None, None, self._now())
        return DigestMaker(self._store, self._run_summaries, span, None).digest()

    def digest_of(self, group: Group) -> Digest:
        from replay_tui.api.digest import digest_of_group

        return digest_of_group(self._store, self._run_summaries, group, self._now())

    def latest_weeks(self, count: int) -> list[Week]:
        from replay_tui.history.digest import latest_weeks

        return latest_weeks(self._run_summaries, count)

    def resume_note(self, run: str) -> str:
        """Say why the run's `resume` command may not work on this machine, or else nothing."""
        from replay_tui.importers.finding.own_files import resume_note

        return resume_note(self._graph, self.summary(run))

    def conversation(self, name: str, prompt: str = "") -> Conversation:
        """Read a run's turns or, given the id of one of its prompts, only that turn."""
        from replay_tui.history.conversation import Conversation, read_turns

        run = naming.find_run(self._graph, name)
        by_prompt = self.spending(by="prompt", runs=[run]).groups
        with self._store.evidence() as evidence:
            turns = tuple(read_turns(self._graph, evidence, run, by_prompt, prompt))
        return Conversation(self.summary(run), turns)

    def net_change(
        self, run: str, prompt: str = "", on_step: OnStep = lambda: None
    ) -> list[FileChange]:
        from replay_tui.history.net_change import net_change

        with self._actions() as actions:
            return net_change(actions, run, prompt, on_step)

    def diff(self, left: str, right: str) -> Alignment:
        from replay_tui.history.run_diff import align

        runs = [naming.find_run(self._graph, name) for name in (left, right)]
        with self._store.evidence() as evidence:
            return align(self._graph, evidence, *runs)

    def partial_repair(self, run: str) -> str:
        from replay_tui.rescue.partial import kept_patch

        return kept_patch(self._store, run)
