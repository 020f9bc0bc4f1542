"""A history at one moment, and the questions that surfaces ask of it.

It is for this package's own surfaces, and is not public. A feature is imported when it is first
used, to keep `add` and `show` quick.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from replay_tui.blame.commits.steps import may_have_commits
from replay_tui.core.base.errors import InputError, ReplayError
from replay_tui.core.graph import naming
from replay_tui.core.graph.graph import Counts, Graph
from replay_tui.core.graph.runs import top_level_runs
from replay_tui.core.model.facts import went_wrong
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.worktrees import checkout_around
from replay_tui.core.store.store import Store
from replay_tui.history import views

if TYPE_CHECKING:
    from pathlib import Path

    from replay_tui.api.commits import Commits
    from replay_tui.api.source import Source
    from replay_tui.blame.commits.links import CommitLink
    from replay_tui.blame.commits.view import CommitView
    from replay_tui.blame.fixed_by import FixedBy
    from replay_tui.blame.line_history import Blame
    from replay_tui.blame.lines import Blamer, FileBlame, Place
    from replay_tui.blame.review.results import Review
    from replay_tui.core.effects.actions import Action, ActionReader
    from replay_tui.core.repository.diffs import FileDiff
    from replay_tui.core.store.detail import Detail
    from replay_tui.history.conversation import Conversation
    from replay_tui.history.digest import Digest, Week
    from replay_tui.history.net_change import FileChange
    from replay_tui.history.run_diff import Alignment
    from replay_tui.history.runs.spending import Spending
    from replay_tui.history.runs.summaries import RunSummaries
    from replay_tui.history.runs.summary import RunSummary
    from replay_tui.history.search.matches import Match
    from replay_tui.history.tree.groups import Group, Grouping
    from replay_tui.history.tree.outline import Outline
    from replay_tui.history.tree.rows import Row
    from replay_tui.history.tree.sections import Sections
    from replay_tui.impact.grading.grades import Impact
    from replay_tui.impact.triage.lists import Triage
    from replay_tui.impact.triage.suggestions import Suggester
    from replay_tui.impact.undo.result import Undo
    from replay_tui.loop.remedies import Remedy

OnStep = Callable[[], None]
"""Is called again and again during long work, and may raise to cancel it."""


@dataclass(frozen=True)
class SearchResult:
    """The matches of a query, and the words and phrases that it looked for."""

    matches: list[Match]
    words: tuple[str, ...]
    has_more: bool
    hint: str
    """Points out a word that was probably meant as a filter."""


class Snapshot:
    """A read-only view of the history, in which later writes change nothing.

    Every id in one of its answers is one of its own nodes. A parameter called `name` takes any of
    the ways in which a person names a node or a run.
    """

    def __init__(self, store: Store, graph: Graph, now: Callable[[], datetime]) -> None:
        self._store, self._graph, self._now = store, graph, now

    def load(self) -> None:
        """Do the disk and bulk work that the lookups would otherwise do at their first use."""
        self._graph.load()
        _ = self.outline, self.run_count, self.listed_runs, self.failure_ids

    # Lookups. After `load` they work in memory, so a UI thread may make them.

    def __contains__(self, node_id: object) -> bool:
        return node_id in self._graph

    def __getitem__(self, node_id: str) -> Node:
        return self._graph[node_id]

    def get(self, node_id: str) -> Node | None:
        return self._graph.get(node_id)

    @cached_property
    def counts(self) -> Counts:
        return self._graph.counts

    @cached_property
    def outline(self) -> Outline:
        """Give the whole history as one tree, oldest first."""
        from replay_tui.history.tree.outline import Outline

        return Outline(self._sections)

    @cached_property
    def listed_runs(self) -> dict[str, RunSummary]:
        """Give the runs that have a row of their own, by id. The others hang from a step."""
        return {run.id: run for run in self.runs() if run.id in self._sections.by_run}

    def run_list(self, by: Grouping, only: Iterable[str] | None = None) -> Outline:
        """Give the tree with its runs in groups, newest first. One run alone needs no groups."""
        from replay_tui.history.tree.groups import group_runs
        from replay_tui.history.tree.outline import Outline

        runs, sections = self.listed_runs, self._sections
        if only is not None:
            wanted = {sections.of_run(run).run for run in only if self.has_run(run)}
            groups = group_runs((runs[run] for run in runs if run in wanted), by, "Matching runs")
            return Outline(sections, groups, only_runs=True)
        return Outline(sections, group_runs(runs.values(), by, "All runs") if len(runs) > 1 else ())

    def ranked_list(self, runs: Iterable[str]) -> Outline:
        """Give the tree of only these listed runs, in this order, and of the steps of no run."""
        from replay_tui.history.tree.groups import Group
        from replay_tui.history.tree.outline import Outline

        listed = tuple(self.listed_runs[run] for run in runs if run in self.listed_runs)
        return Outline(self._sections, [Group("ranked", "rest", "Best matches first", listed)])

    @cached_property
    def run_count(self) -> int:
        """Count the runs, leaving sub-agents and forks out."""
        return len(top_level_runs(self._graph))

    def short_name(self, node_id: str) -> str:
        """Give a name for the node that is quick to type, such as `d817:3`."""
        return naming.short_name(self._graph, node_id)

    def short_run_name(self, run: str) -> str:
        return naming.short_run_name(self._graph, run)

    def number(self, node_id: str) -> int | None:
        """Give a call's number in its run. Prompts, messages and fixes have none."""
        return self._graph.number(node_id)

    def number_beside(self, node_id: str, other_id: str) -> str:
        """Give a call's number, with a sign of its run if the other node is in another."""
        return naming.number_beside(self._graph, node_id, other_id)

    def last_number(self, run: str) -> int:
        return self._graph.last_number(run)

    def facts_of(self, node: Node) -> list[tuple[str, str]]:
        return views.facts_of(self._graph, node)

    def fixes(self) -> list[Node]:
        """List the fixes in the order recorded."""
        return self._graph.fixes()

    def fixes_of(self, node_id: str) -> list[Node]:
        return self._graph.fixes_of(node_id)

    def may_have_commits(self, step: Node) -> bool:
        return may_have_commits(step)

    def has_run(self, run: str) -> bool:
        return self._graph.first_step(run) is not None

    @cached_property
    def failure_ids(self) -> frozenset[str]:
        """Give the steps that failed, or whose check did."""
        return frozenset(self._graph.ids_that_went_wrong())

    def failures_in(self, run: str) -> list[Node]:
        return [step for step in self._graph.run_steps(run) if went_wrong(step)]

    def parting_sentence(self, alignment: Alignment) -> str:
        from replay_tui.history.run_diff import parting_sentence

        return parting_sentence(self._graph, alignment)

    def holds(self, triage: Triage) -> bool:
        """Tell whether every node is here that a list, perhaps of another moment, names."""
        named = (node_id for item in triage.items for node_id in item.step.node_ids)
        return triage.fix.id in self and all(node_id in self for node_id in named)

    # Queries. They walk much of the history, read the disk or ask git, so a UI uses a worker.

    def overview(self, limit: int = 10) -> views.Overview:
        return views.overview(self._graph, limit)

    def show(self, name: str) -> views.NodeView:
        from replay_tui.history.step_context import StepContext, context_of

        node, context = self._find(name), StepContext()
        # A node is shown even if evidence is damaged, which `check` then reports.
        with suppress(ReplayError), self._store.evidence() as evidence:
            # Reading a shell command is slow to start, and only one that names files has a diff.
            may_edit = node.command and node.files
            detail = self.action(node.id).detail if may_edit else self.detail(node.id)
            context = context_of(self._graph, evidence, node, detail)
        return views.view_node(self._graph, node, context)

    def prompt_of(self, step: Node) -> Node | None:
        from replay_tui.history.step_context import prompt_of

        return prompt_of(self._graph, step)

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

    def nodes(self) -> list[Node]:
        return self._graph.without_late_results()

    def downstream(self, node_id: str) -> list[str]:
        return self._graph.downstream(node_id)

    def rows_from(self, node_id: str) -> list[Row]:
        """Lay out one node and all that is downstream of it as a tree."""
        from replay_tui.history.tree.rows import rows_from

        return rows_from(self._graph, node_id)

    def runs(self) -> list[RunSummary]:
        """Summarise every run, sub-agents too: oldest first, after those without a time."""
        return self._run_summaries.oldest_first()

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

    def summary(self, run: str) -> RunSummary:
        return self._run_summaries.of(run)

    def detail(self, name: str) -> Detail:
        """Read a step's bodies as they were recorded."""
        from replay_tui.core.store.detail import load_detail

        with self._store.evidence() as evidence:
            return load_detail(evidence, self._find(name))

    def action(self, node_id: str) -> Action:
        """Work out what a step did. An edit that a shell command made is in its detail too."""
        with self._actions() as actions:
            action = actions.of(self[node_id])
        edits = action.detail.edits or tuple(action.edits)
        return replace(action, detail=replace(action.detail, edits=edits))

    def raw_records(self, detail: Detail) -> list[str]:
        """Read the transcript's own records of a step."""
        with self._store.evidence() as evidence:
            return [body for body in map(evidence.get, detail.raw_refs) if body]

    def search(
        self,
        text: str,
        *,
        limit: int | None = None,
        sort: str = "newest",
        on_step: OnStep = lambda: None,
    ) -> SearchResult:
        from replay_tui.history.search.matches import search
        from replay_tui.history.search.query import parse_query

        with self._store.evidence() as evidence:
            query = parse_query(text, self._graph, evidence, self._now(), self._runs_behind)
            found = search(self._graph, evidence, query, sort, on_step)
            matches = list(islice(found, limit))
            has_more = next(found, None) is not None
        return SearchResult(matches, query.words, has_more, query.hint(has_matches=bool(matches)))

    def remedies(self, error: str) -> list[Remedy]:
        from replay_tui.loop.remedies import remedies_for

        with self._store.evidence() as evidence:
            return remedies_for(self._graph, evidence, error)

    def matches_by_run(self, found: SearchResult) -> dict[str, list[Match]]:
        """Group matches in their order, by the run under whose row they stand, if any."""
        groups: dict[str, list[Match]] = {}
        for match in found.matches:
            section = self._sections.of_node(match.id)
            groups.setdefault(section.run if section else "", []).append(match)
        return groups

    def diff(self, left: str, right: str) -> Alignment:
        from replay_tui.history.run_diff import align

        runs = [naming.find_run(self._graph, name) for name in (left, right)]
        with self._store.evidence() as evidence:
            return align(self._graph, evidence, *runs)

    def impact(
        self, name: str, *, upstream: bool = False, on_step: OnStep = lambda: None
    ) -> Impact:
        if upstream:
            from replay_tui.impact.grading.upstream import upstream_of

            with self._actions() as actions:
                return upstream_of(actions, self._find(name), on_step)
        from replay_tui.impact.short_answer import Today

        with self._blamer() as blamer:
            return Today(blamer, self._store.root).impact_of(self._find(name), on_step)

    def grades(self, name: str, on_step: OnStep = lambda: None) -> Impact:
        """Grade the later steps, without the work of the short answer."""
        from replay_tui.impact.grading.downstream import impact_of

        with self._actions() as actions:
            return impact_of(actions, self._find(name), on_step)

    def blame(self, place: str) -> Blame:
        from replay_tui.blame.line_history import history_of
        from replay_tui.blame.lines import Place

        with self._blamer() as blamer:
            return history_of(blamer, Place.parse(place.strip()))

    def blame_lines(self, place: str, rev: str | None = None) -> FileBlame:
        from replay_tui.blame.lines import Place

        with self._blamer() as blamer:
            return blamer.blame(Place.parse(place), rev)

    def fixed_by(self, rev: str) -> FixedBy:
        from replay_tui.blame.fixed_by import fixed_by

        with self._blamer() as blamer:
            return fixed_by(blamer, rev)

    def review(self, range: str | None = None, on_step: OnStep = lambda: None) -> Review:
        from replay_tui.api.review import review_of

        with self._blamer() as blamer:
            return review_of(self._store, blamer, self._run_summaries, range, on_step)

    def source(
        self, path: str, commit: str | None, removers: Iterable[str] = (), is_deleted: bool = False
    ) -> Source:
        from replay_tui.api.source import read_source

        with self._blamer() as blamer:
            return read_source(blamer, self._store.root, path, commit, removers, is_deleted)

    def project_files(self, commit: str | None = None) -> list[str]:
        from replay_tui.blame.browsing import project_files

        with self._blamer() as blamer:
            return project_files(blamer, self._store.root, commit)

    def standing_lines(self, step_id: str) -> dict[str, list[range]]:
        """Find a step's lines in the working tree, by file."""
        from replay_tui.impact.short_answer import Today

        found: dict[str, list[range]] = {}
        with self._blamer() as blamer:
            for span in Today(blamer, self._store.root).spans_of([step_id])[step_id]:
                found.setdefault(span.path, []).append(range(span.start, span.end + 1))
        return found

    def find_place(self, text: str, folder: Path) -> Place | None:
        """Read `PATH[:LINE]`, from a folder or else from the project's. None if it is no file."""
        from replay_tui.blame.browsing import find_place

        with self._blamer() as blamer:
            return find_place(blamer, self._store.root, text, folder)

    def names_a_commit(self, name: str) -> bool:
        """Tell whether a name is a revision, and that of no single node. A node's name wins."""
        try:
            self._find(name)
        except InputError as error:
            from replay_tui.core.repository.revisions import Repository

            repository = Repository.around(self._store.root)
            if repository is None:
                return False
            try:
                return bool(repository.commit(name))
            except InputError as other:
                raise InputError(f"{error.message} {other.message}", error.code) from None
        return False

    def names_a_range(self, text: str) -> bool:
        """Tell whether `review` would take some text as a range or a commit."""
        from replay_tui.core.repository.ranges import resolve_range
        from replay_tui.core.repository.revisions import Repository

        repository = Repository.around(self._store.root)
        try:
            return repository is not None and bool(resolve_range(repository, text))
        except InputError as error:
            if error.code == "replay.not_found":
                return False
            raise

    def show_commit(self, revision: str) -> CommitView:
        with self._commits() as commits:
            return commits.view(revision, lambda run: self.summary(run).title)

    def commits_of_step(self, name: str, on_step: OnStep = lambda: None) -> list[CommitLink]:
        step = self._find(name)
        if not may_have_commits(step) or not checkout_around(self._store.root):
            return []
        with self._commits(on_step) as commits:
            return commits.of_step(step)

    def commits_of_run(self, name: str, on_step: OnStep = lambda: None) -> list[CommitLink]:
        run = naming.find_run(self._graph, name)
        with self._commits(on_step) as commits:
            return commits.of_runs([run])[run]

    def with_commits(self, spending: Spending) -> Spending:
        """Fill in the commits of the runs, unless they are only added up in groups."""
        if spending.by or not spending.runs:
            return spending
        # Runs are listed even if evidence or the repository is damaged.
        with suppress(ReplayError), self._commits() as commits:
            spending = replace(spending, runs=commits.added_to(spending.runs))
        return spending

    def undo_patch(self, name: str, check: str | None = None) -> Undo:
        from replay_tui.impact.undo.undoing import undo_step

        with self._blamer() as blamer:
            return undo_step(blamer, self._store, self._find(name), check)

    def undo_run(self, name: str, check: str | None = None) -> Undo:
        from replay_tui.impact.undo.undoing import undo_run

        with self._blamer() as blamer:
            return undo_run(blamer, self._store, naming.find_run(self._graph, name), check)

    def partial_repair(self, run: str) -> str:
        from replay_tui.rescue.partial import kept_patch

        return kept_patch(self._store, run)

    def brief(self, triage: Triage, on_step: OnStep = lambda: None) -> str:
        from replay_tui.impact.triage.brief import Brief

        # That of a fix whose step is missing still has its list.
        target = triage.fix.fix_of
        answer = self.impact(target, on_step=on_step).short_answer if target in self else None
        with self._blamer() as blamer:
            return Brief(blamer, self._store.root, triage, answer).text()

    @contextmanager
    def suggester(self, on_step: OnStep = lambda: None) -> Iterator[Suggester]:
        from replay_tui.impact.triage.suggestions import Suggester

        with self._blamer() as blamer:
            yield Suggester(self._store, blamer, on_step)

    def has_repository(self) -> bool:
        return checkout_around(self._store.root) is not None

    def commit_id(self, revision: str) -> str:
        with self._blamer() as blamer:
            return blamer.require_repository().commit(revision)

    def commit_diff(self, revision: str) -> list[FileDiff]:
        from replay_tui.core.repository.diffs import read_diff
        from replay_tui.core.repository.ranges import resolve_range

        with self._blamer() as blamer:
            repository = blamer.require_repository()
            return read_diff(repository, resolve_range(repository, revision))

    def with_current_verdicts(self, lists: list[Triage]) -> list[Triage]:
        """Bring the verdicts of earlier lists up to date, without grading their steps again.

        A list that names a node which is no longer here is dropped.
        """
        from replay_tui.impact.triage.lists import standing_verdicts, triage_of

        verdicts = standing_verdicts(self._store.ledger())
        return [
            triage_of(self._graph, old.fix, [item.step for item in old.items], verdicts[old.fix.id])
            for old in filter(self.holds, lists)
        ]

    def _runs_behind(self, revision: str) -> set[str]:
        with self._commits() as commits:
            return commits.runs_behind(revision)

    def _find(self, name: str) -> Node:
        return naming.find_node(self._graph, name)

    @cached_property
    def _sections(self) -> Sections:
        from replay_tui.history.tree.sections import Sections

        return Sections(self._graph)

    @cached_property
    def _run_summaries(self) -> RunSummaries:
        from replay_tui.history.runs.summaries import RunSummaries

        return RunSummaries(self._store, self._graph)

    @contextmanager
    def _blamer(self) -> Iterator[Blamer]:
        from replay_tui.blame.lines import Blamer

        with self._actions() as actions:
            yield Blamer(self._store, actions)

    @contextmanager
    def _commits(self, on_step: OnStep = lambda: None) -> Iterator[Commits]:
        from replay_tui.api.commits import Commits

        with self._blamer() as blamer:
            yield Commits(self._store, blamer, on_step)

    @contextmanager
    def _actions(self) -> Iterator[ActionReader]:
        from replay_tui.core.effects.actions import read_actions

        with read_actions(self._store, self._graph) as actions:
            yield actions
