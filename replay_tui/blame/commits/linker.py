"""Finding the commits of a step or a run, and the steps of a commit."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from replay_tui.blame.commits.contents import CommitContents
from replay_tui.blame.commits.git_output import (
    SHORTEST_PRINTED,
    git_commands,
    printed_by,
    steps_that_made,
)
from replay_tui.blame.commits.links import CommitLink, LinkReason, Share
from replay_tui.blame.commits.scripts import Scripts
from replay_tui.blame.commits.trailers import runs_of_checkpoints
from replay_tui.blame.lines import Blamer
from replay_tui.core.base.paths import is_inside_project
from replay_tui.core.graph.runs import earliest_start, is_dated
from replay_tui.core.graph.selection import Selection
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.commits import Commit, list_commits


class Linker:
    """Links commits with steps and runs. It reads only the commits and files that can be linked."""

    def __init__(self, blamer: Blamer, on_step: Callable[[], None]) -> None:
        self.contents = CommitContents(blamer, on_step)
        self._blamer, self._actions, self._graph = blamer, blamer.actions, blamer.graph
        self._may_have_changed = blamer.changes.may_have_changed

    def of_steps(self, steps: Collection[Node]) -> list[CommitLink]:
        """Give the commits that hold these steps' lines or that they made, oldest first."""
        paths, ids = self._paths_changed_by(steps), {step.id for step in steps}
        printed = list(printed_by(self._actions.evidence, steps))
        if not (paths or printed) or not self._blamer.repository:
            return []
        is_all_dated = all(is_dated(self._graph, step.run) for step in steps)
        since = min(step.created_at for step in steps) if is_all_dated else None
        commits = list_commits(self._blamer.repository, since, () if printed else paths)
        reasons = [*self._by_content(commits, paths.__contains__), *_by_output(commits, printed)]
        return _links(reason for reason in reasons if reason.step in ids)

    def of_runs(self, families: Mapping[str, Sequence[str]]) -> dict[str, list[CommitLink]]:
        """Give each run's commits, oldest first. `families` maps it to itself and its sub-runs."""
        graph, members = self._graph, {run for family in families.values() for run in family}
        if not members or not self._blamer.repository:
            return {run: [] for run in families}
        commits = list_commits(self._blamer.repository, earliest_start(graph, members))
        is_wanted: Callable[[str], bool] = self._may_have_changed
        if len(families) == 1:
            steps = graph.select(Selection(runs=members, except_kinds=("read", "search")))
            is_wanted = self._paths_changed_by(steps).__contains__
        printed = printed_by(self._actions.evidence, git_commands(graph, members))
        by_run = defaultdict(list)
        for reason in (
            *self._by_content(commits, is_wanted),
            *_by_output(commits, printed),
            *self._by_trailer(commits),
        ):
            by_run[reason.run].append(reason)
        return {
            run: _links(reason for member in family for reason in by_run[member])
            for run, family in families.items()
        }

    def of_commit(self, commit: Commit) -> list[LinkReason]:
        """Give every reason to link a commit with a run. A merge counts the lines it brought in."""
        makers = steps_that_made(self._graph, self._actions.evidence, commit.id)
        return [
            *self._held_by([commit], self._may_have_changed),
            *(LinkReason(commit, "output", step.run, step.id) for step in makers),
            *self._by_trailer([commit]),
        ]

    def _by_content(
        self, commits: list[Commit], is_wanted: Callable[[str], bool]
    ) -> Iterator[LinkReason]:
        """Link by content, without merges: their lines already belong to the merged commits."""
        return self._held_by([commit for commit in commits if len(commit.parents) < 2], is_wanted)

    def _held_by(
        self, commits: list[Commit], is_wanted: Callable[[str], bool]
    ) -> Iterator[LinkReason]:
        files = self.contents.lines_by_step(commits, is_wanted) if commits else {}
        for commit in commits:
            for file in files.get(commit.id, ()):
                for step, (run, added, removed) in file.items():
                    yield LinkReason(commit, "content", run, step, added, removed)

    def _by_trailer(self, commits: list[Commit]) -> Iterator[LinkReason]:
        named = {checkpoint for commit in commits for checkpoint in commit.checkpoints}
        runs = runs_of_checkpoints(self._blamer.require_repository().root, named)
        stored = set(self._graph.run_ids())
        for commit in commits:
            for checkpoint in commit.checkpoints:
                for run in sorted(stored.intersection(runs.get(checkpoint, ()))):
                    yield LinkReason(commit, "trailer", run)

    def _paths_changed_by(self, steps: Iterable[Node]) -> set[str]:
        """Collect the files in which steps may have left lines, under their later names too."""
        checkouts, scripts = self._actions.checkouts, Scripts(self._actions)
        named = (p for step in steps for p in (*checkouts.files(step), *scripts.paths_in(step)))
        paths = list(dict.fromkeys(path for path in named if is_inside_project(path)))
        for path in paths:
            paths += [new for new in self._renames.get(path, ()) if new not in paths]
        return set(filter(self._may_have_changed, paths))

    @cached_property
    def _renames(self) -> dict[str, list[str]]:
        renames = defaultdict(list)
        for step in self._graph.commands_with("mv"):
            for effect in self._actions.of(step).effects if len(step.files) > 1 else ():
                if effect.verb == "move" and is_inside_project(effect.paths[1]):
                    renames[effect.paths[0]].append(effect.paths[1])
        return renames


def _by_output(commits: list[Commit], printed: Iterable[tuple[str, Node]]) -> Iterator[LinkReason]:
    by_start = defaultdict(list)
    for commit in commits:
        by_start[commit.id[:SHORTEST_PRINTED]].append(commit)
    for start, step in printed:
        for commit in by_start[start[:SHORTEST_PRINTED]]:
            if commit.id.startswith(start):
                yield LinkReason(commit, "output", step.run, step.id)


def _links(reasons: Iterable[LinkReason]) -> list[CommitLink]:
    by_commit = defaultdict(list)
    for reason in reasons:
        by_commit[reason.commit].append(reason)
    links = (CommitLink(c.id, c.subject, c.committed_at, Share.of(t)) for c, t in by_commit.items())
    return sorted(links, key=lambda link: (link.committed_at, link.commit))
