"""Which steps wrote the lines of each commit, computed a file at a time and cached."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import accumulate

from replay_tui.blame.commits.matching import DiffMatcher, LinesByStep
from replay_tui.blame.commits.scripts import Scripts
from replay_tui.blame.lines import Blamer
from replay_tui.blame.tracing.target import CLOCK_SLACK
from replay_tui.core.base.jsontext import content_hash
from replay_tui.core.base.times import EPOCH
from replay_tui.core.base.version import __version__
from replay_tui.core.graph.runs import first_step_of, is_dated
from replay_tui.core.repository.commits import Commit, changed_files, is_cut_off, read_diffs
from replay_tui.history.runs.cache import RunCache

# Raise it when a rule changes which lines go to which step.
_RULES_VERSION = 3


class CommitContents:
    """Matches commits with steps. `on_step` is called often, and may raise to cancel."""

    def __init__(self, blamer: Blamer, on_step: Callable[[], None]) -> None:
        self._store, self._blamer, self._on_step = blamer.store, blamer, on_step
        self._graph = blamer.graph
        self._matcher = DiffMatcher(blamer.changes, Scripts(blamer.actions))
        self._cache = RunCache(blamer.store, "commits")
        self.unread: set[str] = set()
        """The commits whose change is not known, since a shallow or partial clone lacks a part."""

    def lines_by_step(
        self, commits: Sequence[Commit], is_wanted: Callable[[str], bool]
    ) -> dict[str, list[LinesByStep]]:
        """Count each step's lines in the commits: by commit id, one entry for each wanted file."""
        repository = self._blamer.require_repository()
        self.unread.update(commit.id for commit in commits if is_cut_off(repository, commit))
        files = changed_files(repository, (c for c in commits if c.id not in self.unread))
        keys = {
            commit: {
                path: self._key(commit, path)
                for path, status in files[commit.id].items()
                if status != "D" and is_wanted(path)
            }
            for commit in commits
            if commit.id in files
        }
        try:
            self._fill(keys, files)
        finally:
            self._save([key for own in keys.values() for key in own.values()])
        self.unread.update(c.id for c, own in keys.items() if self._missing(own))
        return {
            commit.id: [self._cache.get(key, dict) for key in own.values()]
            for commit, own in keys.items()
            if commit.id not in self.unread
        }

    def _fill(self, keys: dict[Commit, dict[str, str]], files: dict[str, dict[str, str]]) -> None:
        """Compute and cache the files that are not cached yet."""
        missing = {commit: paths for commit, own in keys.items() if (paths := self._missing(own))}
        wanted = {c: _with_former_names(paths, files[c.id]) for c, paths in missing.items()}
        for commit, diffs in read_diffs(self._blamer.require_repository(), wanted):
            by_path = {file.path: file for file in diffs}
            for path in missing[commit]:
                self._on_step()
                file = by_path.get(path)
                count = (
                    partial(self._matcher.lines_by_step, file, commit.committed_at)
                    if file
                    else dict
                )
                self._cache.get(keys[commit][path], count)

    def _missing(self, keys: dict[str, str]) -> list[str]:
        return [path for path, key in keys.items() if key not in self._cache]

    def _save(self, keys: list[str]) -> None:
        """Save these entries, and the other cached ones that are still valid for this history."""
        states = set(self._history[1])
        valid = (key for key in self._cache if key.partition("/")[0] in states)
        self._cache.save({*keys, *valid}, self._graph)

    def state_at(self, commit: Commit) -> str:
        """Hash the part of the history that can affect a commit: the runs that began before it."""
        starts, states = self._history
        return states[bisect_right(starts, (commit.committed_at + CLOCK_SLACK).timestamp())]

    def _key(self, commit: Commit, path: str) -> str:
        return f"{self.state_at(commit)}/{content_hash(commit.id, path)}"

    @cached_property
    def _history(self) -> tuple[list[float], list[str]]:
        """Give the runs' start times in order, and a running hash: of no run, one run, and so on.

        A commit depends only on the runs that began before it, so new runs leave it in the cache.
        """
        graph, checkouts = self._graph, self._blamer.actions.checkouts
        runs = []
        for run, checksum in graph.run_checksums().items():
            self._on_step()
            start = first_step_of(graph, run).created_at if is_dated(graph, run) else EPOCH
            place = checkouts.paths(run).project, checkouts.is_elsewhere(run)
            runs.append((start.timestamp(), run, checksum, place))
        runs.sort()
        prefix = self._blamer.require_repository().prefix
        rules = content_hash(
            __version__, _RULES_VERSION, prefix, self._store.evidence_path.exists()
        )
        return [run[0] for run in runs], list(accumulate(runs, content_hash, initial=rules))


def _with_former_names(paths: list[str], statuses: dict[str, str]) -> list[str]:
    """Add the deleted files, which git needs to see that a new file is only a renamed one."""
    has_new = any(statuses[path] == "A" for path in paths)
    return paths + [path for path, status in statuses.items() if has_new and status == "D"]
