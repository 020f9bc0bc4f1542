"""The difference between two versions of the project, as files and hunks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.limits import BLAMED_BYTES
from replay_tui.core.base.text import lines_without_ends, one_line
from replay_tui.core.repository.git import (
    NOT_THE_STORE,
    WITHOUT_THE_STORE,
    GitFailed,
    git,
    git_bytes,
    paths_from,
    unquoted,
)
from replay_tui.core.repository.ranges import DiffRange
from replay_tui.core.repository.revisions import Repository
from replay_tui.core.repository.working_tree import read_working_file

PATCH_OPTIONS = (
    *("--patch", "--unified=0", "--inter-hunk-context=0", "--diff-algorithm=histogram"),
    *("--find-renames", "-l1000", "--relative", "--src-prefix=a/", "--dst-prefix=b/"),
    *("--no-color", "--no-ext-diff", "--no-textconv"),
    *("--submodule=short", "--ignore-submodules=dirty"),
)
"""With these, `git log` too prints what `parse_diff` reads, and runs no diff driver."""

_FILE_START = re.compile(rb"(?m)^diff --git ")
_HUNK_START = re.compile(rb"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@.*\n")
_CHANGED_LINES = re.compile(r"-+\+*|\++")
_NOT_TEXT = re.compile(rb"(?m)^Binary files |^(?:index \S+|\w+ file mode) 1[26]0000$")


@dataclass(frozen=True)
class Hunk:
    """Lines that were replaced, with no context. Lines count from 1 and have no line ends.

    A side with no lines starts at the line that follows the gap.
    """

    old_start: int
    new_start: int
    removed: tuple[str, ...]
    added: tuple[str, ...]

    @property
    def old_lines(self) -> range:
        return range(self.old_start, self.old_start + len(self.removed))

    @property
    def new_lines(self) -> range:
        return range(self.new_start, self.new_start + len(self.added))


@dataclass(frozen=True)
class FileDiff:
    """One file's change. Paths are from the project's folder."""

    old_path: str | None
    """None if the file is new."""
    new_path: str | None
    """None if the file was deleted."""
    hunks: tuple[Hunk, ...] = ()
    is_binary: bool = False
    """It has no lines to show. This also holds for a link, a submodule and a huge new file."""

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""

    @property
    def is_renamed(self) -> bool:
        return bool(self.old_path and self.new_path) and self.old_path != self.new_path


def read_diff(repository: Repository, span: DiffRange) -> list[FileDiff]:
    """Give the files that differ, by path. In the working tree, untracked files count as new."""
    root = repository.root
    base = span.base or git(root, "hash-object", "-t", "tree", "--stdin")
    if span.head is not None:
        command = ("diff-tree", "-r", *PATCH_OPTIONS, base, span.head, *WITHOUT_THE_STORE)
        return parse_diff(_patch(root, command))
    against_tree = ("diff-index", *PATCH_OPTIONS, base, *WITHOUT_THE_STORE)
    patch = _patch(root, against_tree, _without_filters(root))
    files = {file.path: file for file in (*parse_diff(patch), *_untracked(root))}
    return [files[path] for path in sorted(files)]


def parse_diff(patch: bytes) -> list[FileDiff]:
    """Read git's patch of one commit or range. Text before its first file is skipped."""
    return [_parse_file(part) for part in _FILE_START.split(patch)[1:]]


def _patch(root: Path, command: Sequence[str], settings: Sequence[str] = ()) -> bytes:
    try:
        return git_bytes(root, *command, offline=True, settings=settings)
    except GitFailed as error:
        if "promisor" not in error.message:
            raise
        cause = "This partial clone lacks files of that range"
        raise GitFailed(f"{cause}. Run `git diff` on it once, which fetches them.") from error


def _parse_file(part: bytes) -> FileDiff:
    header, *rest = _HUNK_START.split(part)
    old_path, new_path = _paths_in(header)
    if _NOT_TEXT.search(header):
        return FileDiff(old_path, new_path, is_binary=True)
    hunks: list[Hunk] = []
    for at in range(0, len(rest), 5):
        old, old_count, new, new_count, body = rest[at : at + 5]
        hunks += _hunks_in(body, _start(old, old_count), _start(new, new_count))
    return FileDiff(old_path, new_path, tuple(hunks))


def _paths_in(header: bytes) -> tuple[str | None, str | None]:
    if renamed := re.search(rb"(?m)^rename from (.*)\nrename to (.*)$", header):
        return unquoted(renamed[1]), unquoted(renamed[2])
    # The first line has the same name twice, which may hold spaces.
    names = header.partition(b"\n")[0]
    path = unquoted(names[: len(names) // 2]).removeprefix("a/")
    is_new, is_deleted = b"\nnew file mode " in header, b"\ndeleted file mode " in header
    return None if is_new else path, None if is_deleted else path


def _start(number: bytes, count: bytes | None) -> int:
    return int(number) + 1 if count == b"0" else int(number)


def _hunks_in(body: bytes, old_start: int, new_start: int) -> Iterator[Hunk]:
    """Split one of git's hunks at its context, which `GIT_DIFF_OPTS` can force on us."""
    text = body.decode("utf-8", "surrogateescape")
    lines = [line for line in lines_without_ends(text) if not line.startswith("\\")]
    signs = "".join(line[:1] or " " for line in lines)
    for run in _CHANGED_LINES.finditer(signs):
        before, changed = signs[: run.start()], lines[run.start() : run.end()]
        yield Hunk(
            old_start=old_start + len(before) - before.count("+"),
            new_start=new_start + len(before) - before.count("-"),
            removed=tuple(line[1:] for line in changed if line[0] == "-"),
            added=tuple(line[1:] for line in changed if line[0] == "+"),
        )


def _without_filters(root: Path) -> list[str]:
    """Give settings that turn off each filter, which git would run on the working tree's files."""
    keys = paths_from(root, "config", "--list", "--name-only")
    filters = sorted({key.rpartition(".")[0] for key in keys if key.startswith("filter.")})
    if name := next((name for name in filters if "=" in name), None):
        raise InputError(f"Git's {one_line(name, 100)!r} cannot be turned off. Give a range.")
    return [f"{name}.{key}=" for name in filters for key in ("clean", "process", "required")]


def _untracked(root: Path) -> Iterator[FileDiff]:
    options = ("--others", "--exclude-standard", "--", ".", NOT_THE_STORE)
    for path in paths_from(root, "ls-files", *options, offline=True):
        text = read_working_file(root, path) if _is_small_file(root / path) else None
        if text is None or "\0" in text:
            yield FileDiff(None, path.removesuffix("/"), is_binary=True)
        elif text:
            yield FileDiff(None, path, (Hunk(1, 1, (), tuple(lines_without_ends(text))),))
        else:
            yield FileDiff(None, path)


def _is_small_file(path: Path) -> bool:
    try:
        return not path.is_symlink() and path.stat().st_size <= BLAMED_BYTES
    except OSError:
        return False
