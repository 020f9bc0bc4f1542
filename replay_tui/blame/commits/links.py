"""Links between commits and the steps and runs behind them, each with how it is known."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from posixpath import basename
from typing import Literal, NamedTuple

from replay_tui.blame.commits.contents import CommitContents
from replay_tui.blame.commits.output import (
    SHORTEST_PRINTED,
    git_commands,
    printed_by,
    steps_that_made,
)
from replay_tui.blame.commits.scripts import Scripts
from replay_tui.blame.commits.trailers import runs_of_checkpoints
from replay_tui.blame.lines import Blamer
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.paths import is_absolute
from replay_tui.core.base.times import format_time
from replay_tui.core.graph.runs import first_step_of, is_dated
from replay_tui.core.graph.selection import Selection
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.commits import Commit, list_commits
from replay_tui.core.store.store import Store

KnownBy = Literal["content", "output", "trailer"]
_IN_WORDS = {"content": "content", "output": "git's output", "trailer": "trailer"}


class Tie(NamedTuple):
    """One reason to link a commit with a run. A trailer names no step."""

    commit: Commit
    known_by: KnownBy
    run: str
    step: str = ""
    added: int = 0
    removed: int = 0


@dataclass(frozen=True)
class Share:
    """The part that a step, a prompt or a run has in a commit."""

    known_by: tuple[KnownBy, ...]
    lines_added: int
    lines_removed: int

    @classmethod
    def of(cls, ties: Collection[Tie]) -> "Share":
        known_by = tuple(sorted({tie.known_by for tie in ties}))
        return cls(known_by, sum(t.added for t in ties), sum(t.removed for t in ties))

    @property
    def lines_changed(self) -> str:
        """Word its lines as `+84 −12`, or as nothing if it has none."""
        has_lines = self.lines_added or self.lines_removed
        return f"+{self.lines_added:,} −{self.lines_removed:,}" if has_lines else ""

    @property
    def in_words(self) -> str:
        """Word it as `+84 −12 by content, trailer`."""
        reasons = ", ".join(_IN_WORDS[each] for each in self.known_by)
        return f"{self.lines_changed} by {reasons}".strip()

    def to_json(self) -> Json:
        return vars(self) | {"known_by": list(self.known_by)}


@dataclass(frozen=True)
class CommitLink:
    """A commit, as seen from a step or a run."""

    commit: str
    subject: str
    committed_at: datetime
    share: Share

    def to_json(self) -> Json:
        time = format_time(self.committed_at)
        fields = {"commit": self.commit, "subject": self.subject, "committed_at": time}
        return fields | self.share.to_json()


class Linker:
    """Finds the ties of a step, of runs or of a commit. It looks only where they can be."""

    def __init__(self, store: Store, blamer: Blamer, on_step: Callable[[], None]) -> None:
        self.contents = CommitContents(store, blamer, on_step)
        self._blamer, self._actions, self._graph = blamer, blamer.actions, blamer.actions.graph

    def of_steps(self, steps: Collection[Node]) -> list[CommitLink]:
        """Give the commits that hold these steps' lines or that they made, oldest first."""
        paths, ids = self._paths_changed_by(steps), {step.id for step in steps}
        printed = list(printed_by(self._actions.evidence, steps))
        if not (paths or printed) or not self._blamer.repository:
            return []
        is_all_dated = all(is_dated(self._graph, step.run) for step in steps)
        since = min(step.created_at for step in steps) if is_all_dated else None
        commits = list_commits(self._blamer.repository, since, () if printed else paths)
        ties = [*self._by_content(commits, paths.__contains__), *_by_output(commits, printed)]
        return _links(tie for tie in ties if tie.step in ids)

    def of_runs(self, families: Mapping[str, Sequence[str]]) -> dict[str, list[CommitLink]]:
        """Give each run's commits, oldest first. Its family is the runs that count as it."""
        graph, members = self._graph, {run for family in families.values() for run in family}
        if not members or not self._blamer.repository:
            return {run: [] for run in families}
        is_all_dated = all(is_dated(graph, run) for run in members)
        since = min(first_step_of(graph, r).created_at for r in members) if is_all_dated else None
        commits = list_commits(self._blamer.repository, since)
        is_wanted: Callable[[str], bool] = self._is_named
        if len(families) == 1:
            steps = graph.select(Selection(runs=members, except_kinds=("read", "search")))
            is_wanted = self._paths_changed_by(steps).__contains__
        printed = printed_by(self._actions.evidence, git_commands(graph, members))
        by_run = defaultdict(list)
        for tie in (
            *self._by_content(commits, is_wanted),
            *_by_output(commits, printed),
            *self._by_trailer(commits),
        ):
            by_run[tie.run].append(tie)
        return {
            run: _links(tie for member in family for tie in by_run[member])
            for run, family in families.items()
        }

    def of_commit(self, commit: Commit) -> list[Tie]:
        """Give a commit's ties. A merge has those of the lines that it brought in."""
        makers = steps_that_made(self._graph, self._actions.evidence, commit.id)
        return [
            *self._held_by([commit], self._is_named),
            *(Tie(commit, "output", step.run, step.id) for step in makers),
            *self._by_trailer([commit]),
        ]

    def _by_content(self, commits: list[Commit], is_wanted: Callable[[str], bool]) -> Iterator[Tie]:
        return self._held_by([commit for commit in commits if len(commit.parents) < 2], is_wanted)

    def _held_by(self, commits: list[Commit], is_wanted: Callable[[str], bool]) -> Iterator[Tie]:
        shares = self.contents.shares(commits, is_wanted) if commits else {}
        for commit in commits:
            for file in shares.get(commit.id, ()):
                for step, (run, added, removed) in file.items():
                    yield Tie(commit, "content", run, step, added, removed)

    def _by_trailer(self, commits: list[Commit]) -> Iterator[Tie]:
        named = {checkpoint for commit in commits for checkpoint in commit.checkpoints}
        runs = runs_of_checkpoints(self._blamer.require_repository().root, named)
        stored = set(self._graph.run_ids())
        for commit in commits:
            for checkpoint in commit.checkpoints:
                for run in sorted(stored.intersection(runs.get(checkpoint, ()))):
                    yield Tie(commit, "trailer", run)

    def _paths_changed_by(self, steps: Iterable[Node]) -> set[str]:
        """Collect the files in which steps may have left lines, under their later names too."""
        checkouts, scripts = self._actions.checkouts, Scripts(self._actions)
        named = (p for step in steps for p in (*checkouts.files(step), *scripts.paths_in(step)))
        paths = list(dict.fromkeys(path for path in named if _is_inside(path)))
        for path in paths:
            paths += [new for new in self._renames.get(path, ()) if new not in paths]
        return set(filter(self._is_named, paths))

    @cached_property
    def _renames(self) -> dict[str, list[str]]:
        renames = defaultdict(list)
        for step in self._graph.commands_with("mv"):
            for effect in self._actions.of(step).effects if len(step.files) > 1 else ():
                if effect.verb == "move" and _is_inside(effect.paths[1]):
                    renames[effect.paths[0]].append(effect.paths[1])
        return renames

    def _is_named(self, path: str) -> bool:
        return basename(path) in self._names

    @cached_property
    def _names(self) -> set[str]:
        """Collect the last parts of the recorded paths, which are the same in every checkout."""
        return {basename(path.replace("\\", "/")) for path in self._graph.files()}


def _is_inside(path: str) -> bool:
    return not (is_absolute(path) or path.partition("/")[0] == ".." or "\0" in path)


def _by_output(commits: list[Commit], printed: Iterable[tuple[str, Node]]) -> Iterator[Tie]:
    by_start = defaultdict(list)
    for commit in commits:
        by_start[commit.id[:SHORTEST_PRINTED]].append(commit)
    for start, step in printed:
        for commit in by_start[start[:SHORTEST_PRINTED]]:
            if commit.id.startswith(start):
                yield Tie(commit, "output", step.run, step.id)


def _links(ties: Iterable[Tie]) -> list[CommitLink]:
    by_commit = defaultdict(list)
    for tie in ties:
        by_commit[tie.commit].append(tie)
    links = (CommitLink(c.id, c.subject, c.committed_at, Share.of(t)) for c, t in by_commit.items())
    return sorted(links, key=lambda link: (link.committed_at, link.commit))
