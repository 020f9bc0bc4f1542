"""The rescue's own git worktree and branch. The user's branch, index and files are only read."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from replay_tui.core.base.errors import InputError
from replay_tui.core.execution.throwaway import copy_uncommitted
from replay_tui.core.repository.git import GitFailed, commit_named, git, paths_from, tracked_changes
from replay_tui.rescue.files.guards import is_secret

_UNFINISHED = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD")
_AUTHOR = ("-c", "user.name=replay-tui rescue", "-c", "user.email=rescue@replay-tui.invalid")


@dataclass
class Worktree:
    top: Path
    prefix: str
    """The path from `top` to the project's folder: empty, or ending in a slash."""
    branch: str
    is_kept: bool = False

    @property
    def folder(self) -> Path:
        return self.top / self.prefix

    def reset(self) -> None:
        git(self.top, "reset", "--quiet", "--hard")
        git(self.top, "clean", "--quiet", "-ffdx")

    def modified(self) -> set[str]:
        return set(paths_from(self.folder, "diff", "--name-only", "--relative", "HEAD"))

    def files(self) -> list[str]:
        return paths_from(self.folder, "ls-files")

    def mentioned(self, words: Iterable[str]) -> list[str]:
        """Give those of the words that are in the project's Python code or its settings."""
        patterns = [argument for word in words for argument in ("-e", word)]
        options = ("-FhIow", "--no-color", "--no-line-number", "--no-column")
        kinds = ("*.py", "*.toml", "*.ini", "*.cfg")
        try:
            found = git(self.folder, "grep", *options, *patterns, "--", *kinds) if patterns else ""
        except GitFailed as error:
            if error.status != 1:
                raise
            return []
        return sorted(set(found.split()))

    def stage(self, paths: Sequence[str], executable: Sequence[str]) -> None:
        add = ("--literal-pathspecs", "add", "--force")
        git(self.folder, *add, "--all", "--", *paths)
        # With core.fileMode off, git would not notice.
        if executable:
            git(self.folder, *add, "--chmod=+x", "--", *executable)

    def patch(self) -> str:
        return tracked_changes(self.top).decode(errors="replace")

    def commit(self, message: str) -> str:
        """Commit what is staged, and give its summary. The branch now outlives the worktree."""
        _commit(self.top, message)
        self.is_kept = True
        return git(self.top, "diff", "--stat", "--no-color", "HEAD~1", "HEAD")


def _commit(top: Path, message: str) -> None:
    git(
        top,
        *_AUTHOR,
        "commit",
        "--quiet",
        "--no-gpg-sign",
        "--file",
        "-",
        stdin=message.encode(errors="replace"),
    )


def preflight(project: Path) -> Path:
    """Check that the repository is fit for a rescue, and give its top folder."""
    if not project.is_dir() or commit_named(project, "HEAD") is None:
        raise InputError(f"{project} is not in a git repository that has a commit.")
    state = Path(git(project, "rev-parse", "--absolute-git-dir"))
    if any((state / name).exists() for name in _UNFINISHED):
        raise InputError("A merge, rebase or cherry-pick is under way. Finish it first.")
    return Path(git(project, "rev-parse", "--show-toplevel"))


@contextmanager
def own_worktree(project: Path, top: Path, name: str) -> Iterator[Worktree]:
    """Make a temporary worktree on a new branch, with the user's uncommitted changes in it."""
    prefix = git(project, "rev-parse", "--show-prefix")
    with tempfile.TemporaryDirectory(prefix="replay-tui-", ignore_cleanup_errors=True) as scratch:
        copy = Path(scratch).resolve() / "worktree"
        worktree = Worktree(copy, prefix, _unused_branch(project, name))
        try:
            git(project, "worktree", "add", "--quiet", "-b", worktree.branch, str(copy), "HEAD")
            # A secret that the user has not committed must not be committed for them.
            copy_uncommitted(top, copy, leave_out=is_secret)
            git(copy, "add", "--all")
            if git(copy, "status", "--porcelain"):
                _commit(copy, "Uncommitted changes, as they were before the rescue")
            yield worktree
        finally:
            with suppress(GitFailed):
                git(project, "worktree", "remove", "--force", "--force", str(copy))
            with suppress(GitFailed):
                if not worktree.is_kept:
                    git(project, "branch", "--quiet", "-D", worktree.branch)


def _unused_branch(project: Path, name: str) -> str:
    branch, number = name, 1
    while commit_named(project, f"refs/heads/{branch}"):
        number += 1
        branch = f"{name}-{number}"
    return branch
