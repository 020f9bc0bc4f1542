"""How far a commit has gone: its branches, the merge into the default branch, and its release."""

import re
from pathlib import Path
from typing import NamedTuple

from replay_tui.core.base.text import split_lines
from replay_tui.core.repository.git import git

_USUAL_DEFAULT_BRANCHES = ("main", "master", "trunk", "develop")
_LOCAL, _REMOTE, _TAG = "refs/heads/", "refs/remotes/", "refs/tags/"
_PULL_REQUEST = re.compile(
    r"^Merge pull request #(?P<merged>\d+)(?: from [^/\s]+/(?P<branch>\S+))?"
    r"|\(#(?P<squashed>\d+)\)$"
)
_VERSION = re.compile(r"\d+\.\d")


class Ref(NamedTuple):
    name: str
    """In full, such as `refs/heads/main`."""
    commit: str
    is_checked_out: bool = False

    @property
    def short_name(self) -> str:
        return self.name.split("/", 2)[2]

    @property
    def is_remote(self) -> bool:
        return self.name.startswith(_REMOTE)

    @property
    def branch(self) -> str:
        """Give a branch's name without its remote's."""
        return self.short_name.partition("/")[2] if self.is_remote else self.short_name


class PullRequest(NamedTuple):
    number: int
    branch: str | None


class Reach(NamedTuple):
    """The places that hold a commit."""

    branches: list[Ref]
    """The default branch first, then the one that is checked out, then the newest."""
    is_merged: bool | None
    """Whether the default branch has it. None if the repository has no such branch."""
    release: str | None
    """The oldest tag that is named like a version."""
    pull_request: PullRequest | None


def default_branches(root: Path) -> list[Ref]:
    """Give the default branch, here and on `origin`."""
    fields = "--format=%(refname) %(objectname) %(symref:lstrip=3) %(HEAD)"
    listing = git(root, "for-each-ref", fields, _LOCAL, f"{_REMOTE}origin", offline=True)
    refs, declared = {}, []
    for name, commit, target, mark in (line.split(" ", 3) for line in split_lines(listing)):
        refs[name] = Ref(name, commit, mark == "*")
        if name == f"{_REMOTE}origin/HEAD":
            declared.append(target)
    for branch in (*declared, *_USUAL_DEFAULT_BRANCHES):
        names = (f"{_LOCAL}{branch}", f"{_REMOTE}origin/{branch}")
        if found := [refs[name] for name in names if name in refs]:
            return found
    return []


def reach_of(root: Path, commit: str, defaults: list[Ref]) -> Reach:
    """Find where a commit is. `defaults` are the repository's `default_branches`."""
    refs = _refs_holding(root, commit)
    merged = [ref for ref in defaults if ref in refs]
    others = [ref for ref in reversed(refs) if _is_branch(ref) and ref not in merged]
    others.sort(key=lambda ref: (not ref.is_checked_out, ref.is_remote))
    tags = (ref.short_name for ref in refs if ref.name.startswith(_TAG))
    return Reach(
        branches=merged + others,
        is_merged=bool(merged) if defaults else None,
        release=next(filter(_VERSION.search, tags), None),
        pull_request=_pull_request(root, commit, merged[-1].commit) if merged else None,
    )


def _refs_holding(root: Path, commit: str) -> list[Ref]:
    """List the branches and tags that contain a commit, oldest first."""
    options = ("--format=%(refname) %(objectname) %(HEAD)", "--sort=creatordate", "--contains")
    listing = git(root, "for-each-ref", *options, commit, _LOCAL, _REMOTE, _TAG, offline=True)
    lines = (line.split(" ", 2) for line in split_lines(listing))
    return [Ref(name, tip, mark == "*") for name, tip, mark in lines]


def _is_branch(ref: Ref) -> bool:
    # Entire's own branches hold transcripts and snapshots.
    is_entires = ref.branch.startswith("entire/")
    return not (ref.name.startswith(_TAG) or ref.branch == "HEAD" or is_entires)


def _pull_request(root: Path, commit: str, tip: str) -> PullRequest | None:
    """Find the pull request that brought a commit into the default branch, whose tip is `tip`.

    It is named in the subject of the oldest first-parent commit that contains this one.
    """
    subject_and_parents = ("rev-list", "--encoding=UTF-8", "--format=%H %P%x00%s")
    listing = git(root, *subject_and_parents, "--ancestry-path", f"{commit}..{tip}", offline=True)
    listing += "\n" + git(root, *subject_and_parents, "--no-walk", commit, "--", offline=True)
    first_parents, subjects = {}, {}
    for line in (line for line in listing.split("\n") if "\0" in line):
        ids, _, subject = line.partition("\0")
        own, parent, *_ = ids.split(" ")
        first_parents[own], subjects[own] = parent, subject
    while first_parents.get(tip) in subjects:
        tip = first_parents[tip]
    match = _PULL_REQUEST.search(subjects.get(tip, ""))
    return match and PullRequest(int(match["merged"] or match["squashed"]), match["branch"])
