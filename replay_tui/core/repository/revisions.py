"""A project's file at a revision or in the working tree, and the commit that brought each line."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.text import one_line
from replay_tui.core.model.opcodes import opcodes
from replay_tui.core.repository.git import GitFailed, commit_named, git, git_bytes, unquoted

HOW_TO_UNSHALLOW = "`git fetch --unshallow` gets the rest."


class Origin(NamedTuple):
    """The commit that brought a line, and the file's name in that commit."""

    commit: str
    committed_at: datetime
    path: str


@dataclass(frozen=True)
class Repository:
    """The repository that a project's folder is in. Paths are from that folder."""

    root: Path
    prefix: str
    """The project's folder, from the top of the repository."""
    is_shallow: bool
    head: str | None
    """None before the first commit."""

    @classmethod
    def around(cls, root: Path) -> "Repository | None":
        """Find the repository that holds a folder. None if there is none, or no git."""
        try:
            facts = git(root, "rev-parse", "--is-shallow-repository", "--show-prefix")
        except GitFailed:
            return None
        is_shallow, _, prefix = facts.partition("\n")
        return cls(root, prefix, is_shallow == "true", commit_named(root, "HEAD"))

    def commit(self, revision: str) -> str:
        """Give the full id of the commit that a person named, or say why there is none."""
        if commit := commit_named(self.root, revision):
            return commit
        cause = "This repository has no commits yet." if self.head is None else ""
        if self.is_shallow:
            cause = f"This clone is shallow: {HOW_TO_UNSHALLOW}"
        message = f"No commit is named {one_line(revision, 100)!r}. {cause}"
        raise InputError(message.strip(), "replay.not_found")

    def lacks_parent_of(self, commit: str) -> bool:
        """Tell whether a commit that shows no parent has one, which this shallow clone lacks."""
        if not self.is_shallow:
            return False
        stored = git_bytes(self.root, "cat-file", "commit", commit, offline=True)
        return b"\nparent " in stored.partition(b"\n\n")[0]

    def committed_at(self, commit: str) -> datetime:
        listing = git(self.root, "rev-list", "--timestamp", "-1", commit, "--", offline=True)
        return datetime.fromtimestamp(int(listing.split()[0]), UTC)

    def read(self, commit: str, path: str) -> bytes | None:
        """Read a file as it is stored in a commit, or give None if it is not there."""
        with suppress(GitFailed):
            return git_bytes(self.root, "cat-file", "blob", f"{commit}:./{path}", offline=True)
        return None

    def origins(self, commit: str, path: str) -> list[Origin]:
        """Ask `git blame` about each line of a file in a commit."""
        # A repository's settings could name a program to run, or commits to pass over.
        plain = ("--incremental", "--no-textconv", "--no-ignore-revs-file")
        listing = git_bytes(self.root, "blame", *plain, commit, "--", path, offline=True)
        spans = sorted(self._spans(listing))
        return [origin for _, count, origin in spans for _ in range(count)]

    def _spans(self, listing: bytes) -> Iterator[tuple[int, int, Origin]]:
        """Give the first line and the length of each run of lines that share an origin."""
        times: dict[str, datetime] = {}
        header: list[str] = []
        for line in listing.split(b"\n"):
            name, _, value = line.partition(b" ")
            if not header:
                header = line.decode().split()
            elif name == b"committer-time":
                times[header[0]] = datetime.fromtimestamp(int(value), UTC)
            elif name == b"filename":
                commit, _, first, count = header
                path = unquoted(value).removeprefix(self.prefix)
                yield int(first), int(count), Origin(commit, times[commit], path)
                header = []


def origins_after_changes(
    origins: Sequence[Origin | None], then: list[str], now: list[str]
) -> list[Origin | None]:
    """Carry the origins of a file's lines over uncommitted changes. A changed line gets None.

    Git could blame the working tree itself, but would run the repository's filters on it.
    """
    found: list[Origin | None] = [None] * len(now)
    for tag, start, end, now_start, now_end in opcodes(then, now):
        if tag == "equal":
            found[now_start:now_end] = origins[start:end]
    return found
