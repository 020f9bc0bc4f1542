"""The files as the agent sees them. Every write, by any tool, goes through `_change`."""

import difflib
import stat
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from replay_tui.core.base.redaction import MARK, Redactor
from replay_tui.core.base.text import split_lines
from replay_tui.core.model.edits import Edit, diff_lines
from replay_tui.core.model.opcodes import opcodes
from replay_tui.rescue.files.guards import Guards, Refused
from replay_tui.rescue.files.patching import moves_in, patched_files
from replay_tui.rescue.files.worktree import Worktree

CUT = "[cut:"
_LARGEST_FILE = 2_000_000


class Workspace:
    """Reads and changes the project's files, within what the guards allow.

    The change is held here, not read back from the disk: the tests can write there too.
    """

    def __init__(self, worktree: Worktree, guards: Guards) -> None:
        self._worktree, self._guards = worktree, guards
        self._original: dict[str, str | None] = {}
        self._changed: dict[str, str | None] = {}
        self._executable: set[str] = set()
        """The paths to which an executable file was moved."""
        self._unreported: list[Edit] = []

    def read(self, path: str) -> str:
        """Read a file's text, with its secrets replaced."""
        content = self._content(self._guards.readable(path))
        if content is None:
            raise Refused(f"{path} does not exist.")
        return Redactor().text(content)

    def write(self, path: str, content: str) -> None:
        self._change({path: content})

    def apply_patch(self, patch: str) -> None:
        writable = self._guards.writable
        files = patched_files(patch, lambda path: self._content(writable(path)))
        moved = [new for old, new in moves_in(patch) if self._is_executable(writable(old))]
        self._change(files, executable=map(writable, moved))

    def diff(self) -> str:
        """Give the whole change so far, as a unified diff."""
        lines = []
        for path, content in sorted(self._changed.items()):
            old, new = (split_lines(text or "") for text in (self._original[path], content))
            changes = list(difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", lineterm=""))
            lines += changes or [f"--- a/{path}", f"+++ b/{path}"]
        return "\n".join(lines)

    def _content(self, path: str) -> str | None:
        if path in self._changed:
            return self._changed[path]
        file = self._worktree.folder / path
        if not file.exists():
            return None
        if not file.is_file() or file.stat().st_size > _LARGEST_FILE:
            raise Refused(f"{path} is a folder, or too large.")
        try:
            return file.read_bytes().decode()
        except UnicodeDecodeError:
            raise Refused(f"{path} is not UTF-8 text.") from None

    def _is_executable(self, path: str) -> bool:
        file = self._worktree.folder / path
        return file.is_file() and bool(file.stat().st_mode & stat.S_IXUSR)

    def _change(self, files: Mapping[str, str | None], executable: Iterable[str] = ()) -> None:
        """Check and write new contents: for all of the files, or none. None deletes a file."""
        wanted = {self._guards.writable(name): content for name, content in files.items()}
        before = {path: self._content(path) for path in wanted}
        original = before | self._original
        for path, content in wanted.items():
            self._guards.check_content(path, original[path], content)
            if any(
                (content or "").count(mark) > (before[path] or "").count(mark)
                for mark in (MARK, CUT)
            ):
                raise Refused(
                    f"That would put {MARK} or {CUT} in place of text in {path}. Use "
                    f"apply_patch on the lines that you mean."
                )
        changed = {p: c for p, c in (self._changed | wanted).items() if c != original[p]}
        self._guards.check_size(
            len(changed), sum(_lines_changed(original[p], c) for p, c in changed.items())
        )
        to_run = {p for p in (*self._executable, *executable) if changed.get(p) is not None}
        try:
            self._put(wanted, to_run)
        except (OSError, UnicodeError) as error:
            restore(self)
            raise Refused(f"The file cannot be written: {error}") from None
        self._original, self._changed, self._executable = original, changed, to_run
        self._unreported += [
            _as_edit(path, before[path], content) for path, content in wanted.items()
        ]

    def _put(self, files: Mapping[str, str | None], executable: set[str]) -> None:
        for path, content in files.items():
            file = self._worktree.folder / path
            if content is None:
                file.unlink(missing_ok=True)
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content.encode())
                if path in executable:
                    file.chmod(0o755)


# These are for the rescue itself. A user's tool is handed the workspace, so its methods are public.
def restore(workspace: Workspace, *, roll_back: bool = False) -> None:
    """Reset the worktree, and write the change into it again. `roll_back` drops the change."""
    if roll_back:
        workspace._changed, workspace._executable = {}, set()
    workspace._worktree.reset()
    workspace._put(workspace._changed, workspace._executable)


def stage(workspace: Workspace) -> None:
    """Put the change, and nothing else, into the worktree's index."""
    restore(workspace)
    workspace._worktree.stage(changed_paths(workspace), sorted(workspace._executable))


def git_patch(workspace: Workspace) -> str:
    """Give the change as a patch for `git apply`, with modes and line ends as they are."""
    stage(workspace)
    return workspace._worktree.patch()


def readable_paths(workspace: Workspace, is_wanted: Callable[[str], bool]) -> list[str]:
    """List the wanted files that exist with the change, and that the guards allow to be read."""
    paths = []
    for path in filter(is_wanted, sorted({*workspace._worktree.files(), *workspace._changed})):
        # Python before 3.13 raises RuntimeError for a loop of links.
        with suppress(Refused, OSError, RuntimeError):
            if (workspace._worktree.folder / workspace._guards.readable(path)).is_file():
                paths.append(path)
    return paths


def changed_paths(workspace: Workspace) -> list[str]:
    return sorted(workspace._changed)


def take_edits(workspace: Workspace) -> tuple[Edit, ...]:
    """Give the edits made since this was last called."""
    edits, workspace._unreported = tuple(workspace._unreported), []
    return edits


def _lines_changed(old: str | None, new: str | None) -> int:
    return sum(
        line.sign != " " for line in diff_lines(*(split_lines(text or "") for text in (old, new)))
    )


def _as_edit(path: str, before: str | None, after: str | None) -> Edit:
    """Describe a change as an edit.

    It holds only the lines that differ and one around them, so that impact can tell edits apart.
    """
    if before is None or after is None:
        return Edit(
            path, new=after or "", action="create" if before is None else "delete", before=before
        )
    old, new = (split_lines(text, keep_ends=True) for text in (before, after))
    (_, _, head, _, _), *_, (_, tail, end, _, _) = opcodes(old, new)
    start, kept = max(head - 1, 0), max(end - tail - 1, 0)
    edit = Edit(
        path,
        "".join(old[start : len(old) - kept]),
        "".join(new[start : len(new) - kept]),
        before=before,
    )
    return (
        edit
        if edit.applied_to(before) == after
        else Edit(path, new=after, action="write", before=before)
    )
