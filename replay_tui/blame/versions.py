"""Reading a file from a commit or the working tree, with the commit of each line."""

from collections.abc import Container, Sequence
from pathlib import Path
from typing import NamedTuple

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.limits import BLAMED_BYTES, MIB
from replay_tui.core.base.paths import is_absolute
from replay_tui.core.base.text import lines_without_ends
from replay_tui.core.repository.git import GitFailed
from replay_tui.core.repository.revisions import Origin, Repository, origins_after_changes
from replay_tui.core.repository.working_tree import read_working_file


class FileVersion(NamedTuple):
    """A file's lines, with what `git blame` knows of each."""

    path: str
    lines: list[str]
    origins: Sequence[Origin | None]
    notes: tuple[str, ...] = ()
    """What could not be known, and why."""
    wanted: Container[int] | None = None
    """The indexes of the lines to blame, if not all. The others may be left without a step."""

    @classmethod
    def without_origins(cls, path: str, lines: list[str], *notes: str) -> "FileVersion":
        return cls(path, lines, [None] * len(lines), notes)


def committed_version(repository: Repository, path: str, commit: str) -> FileVersion:
    stored = None if is_absolute(path) else repository.read(commit, path)
    if stored is None:
        message = f"{path} is not a file in commit {commit[:8]}, or this clone lacks it."
        raise InputError(message, "replay.not_found")
    return _with_origins(repository, path, _lines_in(path, _decoded(stored)), commit)


def working_version(repository: Repository | None, root: Path, path: str) -> FileVersion:
    """Read a file in the working tree. Its lines that are unchanged since HEAD have an origin."""
    content = read_working_file(root, path)
    if content is None:
        cause = f"{path} is not a file in the project."
        raise InputError(f"{cause} For one that is gone, give --rev.", "replay.not_found")
    lines = _lines_in(path, content)
    if repository is None:
        note = "There is no git repository, so lines are matched by their text alone."
        return FileVersion.without_origins(path, lines, note)
    head = repository.head
    stored = repository.read(head, path) if head else None
    if head is None or stored is None:
        return FileVersion.without_origins(path, lines)
    last = _with_origins(repository, path, lines_without_ends(_decoded(stored)), head)
    return last._replace(
        lines=lines, origins=origins_after_changes(last.origins, last.lines, lines)
    )


def _with_origins(repository: Repository, path: str, lines: list[str], commit: str) -> FileVersion:
    try:
        origins = repository.origins(commit, path)
    except GitFailed as error:
        note = f"Lines are matched by their text alone, since {error.message}"
        return FileVersion.without_origins(path, lines, note)
    note = "This clone is shallow, so older lines are shown in its oldest commit."
    return FileVersion(path, lines, origins, (note,) if repository.is_shallow else ())


def _decoded(content: bytes) -> str:
    return content.decode("utf-8", "surrogateescape")


def _lines_in(path: str, content: str) -> list[str]:
    if "\0" in content:
        raise InputError(f"{path} is a binary file, so it has no lines to blame.")
    if len(content) > BLAMED_BYTES:
        raise InputError(f"{path} is too large to blame: the limit is {BLAMED_BYTES // MIB} MiB.")
    return lines_without_ends(content.removeprefix("\ufeff"))
