"""Listing a repository's commits, and reading what many of them changed at once.

Only git's plumbing is used, which no setting can make check a signature or run a program.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from replay_tui.core.repository.diffs import PATCH_OPTIONS, FileDiff, parse_diff
from replay_tui.core.repository.git import GitFailed, git_bytes, literal_pathspecs, unquoted
from replay_tui.core.repository.revisions import Repository

_FORMAT = "--format=%x00%H%x00%P%x00%ct%x00%an%x00%s%x00%B%x00"
# A squash indents the messages that it joins, so git no longer takes these for trailers.
_TRAILER = re.compile(r"(?m)^[ \t]*Entire-Checkpoint: *(\w+)")
# Entire's own branches hold transcripts, and snapshots that are nobody's commits.
_BRANCHES = ("--exclude=entire/*", "--branches", "--exclude=*/entire/*", "--remotes", "--tags")
_COMMIT_LINE = re.compile(rb"(?m)^([0-9a-f]{40,64})\n")
_MOST_PATHS_IN_A_COMMAND = 200


@dataclass(frozen=True)
class Commit:
    id: str
    parents: tuple[str, ...]
    committed_at: datetime
    author: str
    subject: str
    checkpoints: tuple[str, ...]
    """The ids in its `Entire-Checkpoint` trailers."""


def read_commit(repository: Repository, commit: str) -> Commit:
    return _listed(repository, "--no-walk", commit, "--")[0]


def list_commits(
    repository: Repository, since: datetime | None, paths: Collection[str] = ()
) -> list[Commit]:
    """List the commits of all branches and tags, oldest first.

    With `paths`, most of those that changed none of them are left out.
    """
    tips = [*_BRANCHES, repository.head] if repository.head else _BRANCHES
    age = _not_before(since)
    narrowed = literal_pathspecs(paths) if len(paths) <= _MOST_PATHS_IN_A_COMMAND else []
    return _listed(repository, "--full-history", "--reverse", *age, *tips, "--", *narrowed)


def commits_in(
    repository: Repository, base: str | None, head: str, since: datetime | None
) -> list[Commit]:
    """List the commits that `head` has and `base` lacks, newest first and without merges."""
    without = [f"^{base}"] if base else []
    return _listed(repository, "--no-merges", *_not_before(since), head, *without, "--")


def changed_files(repository: Repository, commits: Iterable[Commit]) -> dict[str, dict[str, str]]:
    """Give each commit's files, with git's letter for what became of each. No file is read."""
    options = ("--name-status", "--no-renames", "--relative")
    return {
        commit: {unquoted(line[2:]): chr(line[0]) for line in listing.splitlines()}
        for commit, listing in _diff_trees(repository, commits, *options)
    }


def read_diffs(
    repository: Repository, wanted: Mapping[Commit, Collection[str]]
) -> Iterator[tuple[Commit, list[FileDiff]]]:
    """Diff some paths of each commit. One whose files a partial clone lacks is left out."""
    for batch in _batches(wanted):
        with suppress(GitFailed):
            yield from _diffs(repository, batch)
            continue
        for commit in batch if len(batch) > 1 else ():
            with suppress(GitFailed):
                yield from _diffs(repository, {commit: batch[commit]})


def is_cut_off(repository: Repository, commit: Commit) -> bool:
    """Tell whether a shallow clone lacks a commit's parent, so that its change is not known."""
    return not commit.parents and repository.lacks_parent_of(commit.id)


def _batches(wanted: Mapping[Commit, Collection[str]]) -> Iterator[dict[Commit, Collection[str]]]:
    batch: dict[Commit, Collection[str]] = {}
    for commit, paths in wanted.items():
        if batch and sum(map(len, batch.values())) + len(paths) > _MOST_PATHS_IN_A_COMMAND:
            yield batch
            batch = {}
        batch[commit] = paths
    if batch:
        yield batch


def _diffs(
    repository: Repository, batch: Mapping[Commit, Collection[str]]
) -> list[tuple[Commit, list[FileDiff]]]:
    paths = literal_pathspecs({path for each in batch.values() for path in each})
    patches = dict(_diff_trees(repository, batch, *PATCH_OPTIONS, "--", *paths))
    return [(commit, parse_diff(patches.get(commit.id, b""))) for commit in batch]


def _diff_trees(
    repository: Repository, commits: Iterable[Commit], *options: str
) -> Iterator[tuple[str, bytes]]:
    """Compare each commit with its first parent, and give what git prints for it."""
    pairs = "".join(" ".join((commit.id, *commit.parents[:1])) + "\n" for commit in commits)
    command = ("diff-tree", "--stdin", "-r", "--root", *options)
    output = git_bytes(repository.root, *command, stdin=pairs.encode(), offline=True)
    parts = _COMMIT_LINE.split(output)
    return zip(map(bytes.decode, parts[1::2]), parts[2::2], strict=True)


def _listed(repository: Repository, *arguments: str) -> list[Commit]:
    command = ("rev-list", "--encoding=UTF-8", _FORMAT, *arguments)
    fields = git_bytes(repository.root, *command, offline=True).decode(errors="replace").split("\0")
    return [_commit(*fields[start : start + 6]) for start in range(1, len(fields), 7)]


def _commit(name: str, parents: str, time: str, author: str, subject: str, message: str) -> Commit:
    committed_at = datetime.fromtimestamp(int(time or 0), UTC)
    checkpoints = tuple(dict.fromkeys(_TRAILER.findall(message)))
    return Commit(name, tuple(parents.split()), committed_at, author, subject, checkpoints)


def _not_before(since: datetime | None) -> list[str]:
    return [f"--max-age={max(int(since.timestamp()), 0)}"] if since else []
