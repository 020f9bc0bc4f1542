"""One project's history. A feature is imported when it is first used, to keep `add` quick."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from copy import copy
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from replay_tui.api.preferences import Preferences
from replay_tui.api.snapshot import Snapshot
from replay_tui.core.base.errors import InputError, ReplayError, how_to_install
from replay_tui.core.base.times import format_time, parse_time
from replay_tui.core.graph.document import Document
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.naming import find_node
from replay_tui.core.graph.transaction import graph_of
from replay_tui.core.model.nodes import Edge, Node, Status
from replay_tui.core.repository.root import open_store
from replay_tui.core.repository.store_folder import find_root
from replay_tui.core.store import operations
from replay_tui.history import views

if TYPE_CHECKING:
    import networkx as nx

    from replay_tui.api.blocks import Blocks
    from replay_tui.api.loop import Loop
    from replay_tui.api.memory import Memory
    from replay_tui.api.triage import TriageLists
    from replay_tui.blame.commits.links import CommitLink
    from replay_tui.blame.commits.view import CommitView
    from replay_tui.blame.fixed_by import FixedBy
    from replay_tui.blame.line_history import Blame
    from replay_tui.blame.lines import FileBlame
    from replay_tui.blame.review.results import Review
    from replay_tui.core.base.jsontext import Json
    from replay_tui.core.store.detail import Detail
    from replay_tui.history.check import Problem
    from replay_tui.history.conversation import Conversation
    from replay_tui.history.digest import Digest
    from replay_tui.history.forgetting.removal import Forgotten
    from replay_tui.history.run_diff import Alignment
    from replay_tui.history.runs.spending import Spending
    from replay_tui.history.runs.summary import RunSummary
    from replay_tui.history.search.matches import Match
    from replay_tui.hooks.setup import Setup
    from replay_tui.impact.result import Impact
    from replay_tui.impact.triage.dependents import Dependent
    from replay_tui.impact.undo.result import Undo
    from replay_tui.importers.finding.places import TranscriptPlace
    from replay_tui.importers.report import ImportReport
    from replay_tui.loop.analyzer import Analyzer
    from replay_tui.rescue.outcome import Rescued

PathName = str | os.PathLike[str]


class StoreVersion(NamedTuple):
    """Two tokens that change whenever any process changes what a reader would see."""

    history: object
    decisions: object
    """Changes with the ledger and the policy, but not when steps come in."""


class Project:
    """A project's history, and all that can be done with it.

    Opening one creates nothing. A node is named as on the command line.
    """

    def __init__(
        self,
        root: PathName | None = None,
        *,
        now: datetime | str | None = None,
        analyzers: Iterable[Analyzer] = (),
    ) -> None:
        self._store = open_store(None if root is None else Path(root))
        self.root = self._store.root
        self._now = None if now is None else parse_time(now)
        self._analyzers = tuple(analyzers)

    def at(self, now: datetime | str) -> Project:
        """Give the same project with its clock stopped at `now`."""
        stopped = copy(self)
        stopped._now = parse_time(now)
        vars(stopped).pop("triage", None)
        return stopped

    def now(self) -> datetime:
        """Give the time by this project's clock, to the millisecond."""
        if self._now is not None:
            return self._now
        time = datetime.now(UTC)
        return time.replace(microsecond=time.microsecond // 1000 * 1000)

    def add(
        self,
        label: str,
        *,
        command: str | None = None,
        summary: str | None = None,
        files: Iterable[str] = (),
        tags: Iterable[str] = (),
        tool: str | None = None,
        status: Status | None = None,
        error: str | None = None,
        run: str | None = None,
        after: str | None = None,
    ) -> Node:
        """Add a step, linked after the node `after` in the same write."""
        meta = _meta(command, summary, files, tags)
        meta |= {"tool": tool, "status": status or (error and "error"), "error": error, "run": run}
        return operations.add_step(self._store, label, meta, after, self.now())

    def link(self, source: str, target: str) -> Edge:
        """Add a `next` edge from one step to another."""
        return operations.link(self._store, source, target)

    def fix(
        self,
        target: str,
        label: str,
        *,
        impact: Iterable[str] | None = None,
        impact_from: Literal["downstream", "evidence", "changes"] = "downstream",
        commit: str | None = None,
        command: str | None = None,
        summary: str | None = None,
        files: Iterable[str] = (),
        tags: Iterable[str] = (),
    ) -> operations.Fix:
        """Record a fix. It impacts the nodes named in `impact`, or else all that is `downstream`,
        the steps with `evidence` of depending on the target, or its `changes` and `escapes`.

        `commit` is the one that fixed it. Its own steps are left off the list.
        """
        names = _listed(impact or ())
        if impact_from not in ("downstream", "evidence", "changes"):
            choices = "from downstream, from evidence or from changes"
            raise InputError(f"Impact is {choices}, not {impact_from!r}.")
        if impact is not None and impact_from != "downstream":
            raise InputError(f"Name the impacted steps or take them from {impact_from}, not both.")
        meta = _meta(command, summary, files, tags)
        meta["impactFrom"] = impact_from if impact is None else "named"
        own: list[str] = []
        if commit is not None:
            view = self.show_commit(commit)
            own = [step for run in view.runs for prompt in run.prompts for step in prompt.steps]
            time = format_time(view.commit.committed_at)
            meta |= {"commit": view.commit.id, "committedAt": time, "commitSteps": own}
        first = self._first_list(target, own) if impact_from == "changes" else []
        meta["dependents"] = [each.to_json() for each in first]

        def chosen(graph: Graph, target_id: str) -> list[str]:
            if impact is not None:
                return [find_node(graph, name).id for name in names]
            if impact_from == "downstream":
                return graph.downstream(target_id)
            if impact_from == "changes":
                return [find_node(graph, each.id).id for each in first]
            return [step.id for step in self.snapshot().grades(target_id).affected]

        def impacted(graph: Graph, target_id: str) -> list[str]:
            return [step_id for step_id in chosen(graph, target_id) if step_id not in own]

        recorded = operations.add_fix(self._store, target, label, meta, impacted, self.now())
        self._remember(recorded.node)
        return recorded

    def _first_list(self, target: str, without: list[str]) -> list[Dependent]:
        from replay_tui.impact.triage.dependents import first_list

        return first_list(self.impact(target), without)

    def _remember(self, fix: Node) -> None:
        from replay_tui.core.effects.actions import read_actions
        from replay_tui.impact.grading.downstream import failures_behind
        from replay_tui.memory.fixes import record_fix

        # The fix stands whatever happens here: memory also reads a fix that has no event.
        with suppress(ReplayError):
            with read_actions(self._store, self._store.graph()) as actions:
                failures = failures_behind(actions, fix)
            record_fix(self._store, fix, failures, self.now())

    def impact(
        self, name: str, *, upstream: bool = False, on_step: Callable[[], None] = lambda: None
    ) -> Impact:
        """Grade the steps that depend on this one or, with `upstream`, that it depends on.

        `on_step` is called before each step is graded, and may raise to cancel.
        """
        return self.snapshot().impact(name, upstream=upstream, on_step=on_step)

    def blame(self, place: str) -> Blame:
        """Find the steps that wrote a file, or one line of it given as `PATH:LINE`."""
        return self.snapshot().blame(place)

    def blame_lines(self, place: str, *, rev: str | None = None) -> FileBlame:
        """Find the step that last wrote each line of `PATH[:LINE[-LINE]]`, now or at a revision."""
        return self.snapshot().blame_lines(place, rev)

    def fixed_by(self, rev: str) -> FixedBy:
        """Find the steps that wrote the lines which a commit removed or changed."""
        return self.snapshot().fixed_by(rev)

    def review(self, range: str | None = None) -> Review:
        """Trace each hunk of `A..B`, `A...B` or one commit to its steps and its check.

        By default, review from the merge base with the default branch to the working tree.
        """
        return self.snapshot().review(range)

    def undo_patch(self, name: str, *, check: str | None = None) -> Undo:
        """Make a patch that undoes an edit, or all that a prompt led to. Apply nothing.

        `check` is a shell command to run on the patched tree, in a throwaway checkout.
        """
        return self.snapshot().undo_patch(name, check)

    def undo_run(self, run: str, *, check: str | None = None) -> Undo:
        """Make a patch that undoes a run and its sub-agents, as `undo_patch` does a prompt."""
        return self.snapshot().undo_run(run, check)

    def overview(self, limit: int = 10) -> views.Overview:
        """Count the steps and fixes, and list the latest."""
        return self.snapshot().overview(limit)

    def show(self, name: str) -> views.NodeView:
        """Describe one node, with its links, its fixes and its prompt."""
        return self.snapshot().show(name)

    def show_commit(self, rev: str) -> CommitView:
        """Find the runs and prompts behind a commit, with the lines of each."""
        return self.snapshot().show_commit(rev)

    def commits_of_step(self, name: str) -> list[CommitLink]:
        """List the commits that hold a step's lines, or that it made, oldest first."""
        return self.snapshot().commits_of_step(name)

    def commits_of_run(self, run: str) -> list[CommitLink]:
        """List a run's commits, oldest first, each with its lines and how the link is known."""
        return self.snapshot().commits_of_run(run)

    def nodes(self) -> list[Node]:
        """List every step and fix in the order recorded, with late results folded into calls."""
        return self.snapshot().nodes()

    def to_networkx(self) -> nx.MultiDiGraph[str]:
        """Build a networkx graph of `nodes()`, with their fields, and the edges between them."""
        from replay_tui.history.export import to_networkx

        return to_networkx(self.nodes(), self._store.graph().text.edges())

    def detail(self, name: str) -> Detail:
        """Read a step's bodies: its text, command, edits and output."""
        return self.snapshot().detail(name)

    def runs(
        self,
        *,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        branch: str | None = None,
        agent: str | None = None,
    ) -> list[RunSummary]:
        """Summarise the runs, oldest first: all, or those of a span of time, branch or agent."""
        return self.spending(since=since, until=until, branch=branch, agent=agent).runs

    def spending(
        self,
        *,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        branch: str | None = None,
        agent: str | None = None,
        run: str | None = None,
        by: str | None = None,
    ) -> Spending:
        """Add up usage and estimated cost: in total and, with `by`, in groups."""
        runs = None if run is None else [run]
        snapshot = self.snapshot()
        spending = snapshot.spending(since, until, by, runs, branch=branch, agent=agent)
        return snapshot.with_commits(spending)

    def conversation(self, run: str) -> Conversation:
        """Read a run's prompts and answers in full, with its calls between them."""
        return self.snapshot().conversation(run)

    def digest(
        self, *, since: datetime | str | None = "7d", until: datetime | str | None = None
    ) -> Digest:
        """Say what was done in a span of time, by branch, what it cost, and what needs a look."""
        return self.snapshot().digest(since, until)

    def search(
        self,
        query: str,
        *,
        limit: int | None = None,
        sort: Literal["newest", "relevance"] = "newest",
    ) -> list[Match]:
        """Find steps by literal words, quoted phrases, and filters such as `kind:prompt`."""
        return self.snapshot().search(query, limit=limit, sort=sort).matches

    def diff(self, left: str, right: str) -> Alignment:
        """Align the calls of two runs."""
        return self.snapshot().diff(left, right)

    def forget(self, run: str, *, confirm: bool = False) -> Forgotten:
        """Remove a run for good. Without `confirm`, only say what would go."""
        from replay_tui.history.forgetting.forget import forget, preview_forget

        return forget(self._store, run, self.now()) if confirm else preview_forget(self._store, run)

    def check(self, *, include_private: bool = False) -> list[Problem]:
        """Verify the store, and list what is wrong with it."""
        from replay_tui.history.check import check_store

        return check_store(self._store, include_private)

    def import_transcripts(
        self,
        *paths: PathName,
        format: str | None = None,
        progress: Callable[[int, int], None] | None = None,
        from_git: bool = False,
    ) -> ImportReport:
        """Import files and folders, and with `from_git` the transcripts kept in git's refs.

        With neither, it imports all of this project's: those that agents keep, and those in git.
        """
        from replay_tui.importers.importing import import_paths

        named = [Path(path) for path in paths]
        return import_paths(self._store, named, format, self.now(), progress, from_git)

    def find_transcripts(
        self, *, format: str | None = None, from_git: bool = False
    ) -> list[TranscriptPlace]:
        """List where an import with no path looks, with how many transcripts each place has."""
        from replay_tui.importers.importing import find_places

        return find_places(self._store, format, from_git)

    def follow_transcripts(
        self, *paths: PathName, format: str | None = None, from_git: bool = False
    ) -> Iterator[ImportReport]:
        """Keep importing for as long as it is iterated. Each report is what one scan added."""
        from replay_tui.importers.following import follow

        return follow(self._store, [Path(path) for path in paths], format, self.now, from_git)

    def setup(self, *agents: str, remove: bool = False, confirm: bool = False) -> Setup:
        """Turn on import, guards and MCP in the settings of these agents, or of all with hooks.

        Without `confirm`, only say what would change.
        """
        from replay_tui.hooks.setup import set_up

        return set_up(self.root, agents, remove=remove, confirm=confirm)

    def hook(self, agent: str, event: Json) -> Json | None:
        """Answer an agent's hook event by the adopted guards, or give None if none objects."""
        from replay_tui.api.hook import answer_event

        return answer_event(agent, event, self.root)

    @cached_property
    def triage(self) -> TriageLists:
        from replay_tui.api.triage import TriageLists

        return TriageLists(self._store, self.now, self.fix)

    def rescue(
        self,
        path: PathName | None = None,
        *,
        config: PathName | None = None,
        model: str | None = None,
        max_iterations: int | None = None,
        timeout: float | None = None,
        allow_test_edits: bool | None = None,
        sandbox: bool = True,
        tools: Iterable[Callable[..., object]] = (),
        progress: Callable[[str], None] = lambda line: None,
    ) -> Rescued:
        """Have a model repair failing tests on a new branch. Arguments win over `config`."""
        try:
            from replay_tui.api.rescue import rescue
        except ModuleNotFoundError as error:
            cause = f"Rescue needs its extra, and {error.name} is missing"
            message = f"{cause}. {how_to_install('rescue')}"
            raise ReplayError(message, "rescue.not_installed") from None
        flags = {
            "model": model,
            "max_iterations": max_iterations,
            "timeout": timeout,
            "allow_test_edits": allow_test_edits,
        }
        folder, file = Path(path or self.root).resolve(), None if config is None else Path(config)
        return rescue(self._store, self.now, folder, file, flags, sandbox, list(tools), progress)

    @property
    def blocks(self) -> Blocks:
        from replay_tui.api.blocks import Blocks

        return Blocks(self._store)

    @property
    def memory(self) -> Memory:
        from replay_tui.api.memory import Memory

        return Memory(self._store, self.now)

    @property
    def loop(self) -> Loop:
        from replay_tui.api.loop import Loop

        return Loop(self._store, self.now, self._analyzers)

    # The rest is for this package's own surfaces, and is not public.

    def snapshot(self) -> Snapshot:
        """Read the history as it is now."""
        return Snapshot(self._store, self._store.graph(), self.now)

    def empty_snapshot(self) -> Snapshot:
        """Give a history with no nodes, to stand in for one that cannot be read."""
        return Snapshot(self._store, graph_of(Document()), self.now)

    def version(self) -> StoreVersion:
        """Tell cheaply whether a snapshot is out of date: take this before it, and compare."""
        try:
            graph, ledger, policy, evidence = self._store.version()
        except OSError as error:
            return StoreVersion(str(error), str(error))
        return StoreVersion((graph, evidence), (ledger, policy))

    def missing_evidence_file(self) -> Path | None:
        """Give the path of the evidence file, if steps need it and it is gone."""
        return self._store.evidence_path if self._store.has_lost_evidence() else None

    def lost_attachments(self) -> list[str]:
        """List the audits whose attachments are not in this store's evidence."""
        from replay_tui.history.check import lost_attachments

        return lost_attachments(self._store)

    @property
    def preferences(self) -> Preferences:
        return Preferences(self._store)


def root_around(folder: Path) -> Path:
    """Find the root of the project that a folder is in."""
    return find_root(folder.resolve())


def _meta(
    command: str | None, summary: str | None, files: Iterable[str], tags: Iterable[str]
) -> dict[str, object]:
    return {"command": command, "summary": summary, "files": _listed(files), "tags": _listed(tags)}


def _listed(items: Iterable[str]) -> list[str]:
    return [items] if isinstance(items, str) else list(dict.fromkeys(map(os.fspath, items)))
