"""The project on this machine, with which recorded folders and files are compared."""

from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from zlib import crc32

from replay_tui.core.base.files import signature_of
from replay_tui.core.base.paths import (
    is_absolute,
    join,
    normalize_path,
    relative_to,
    worktree_folders,
)
from replay_tui.core.repository.git import (
    GitFailed,
    first_commits,
    git,
    git_bytes,
    literal_pathspecs,
    paths_from,
)
from replay_tui.core.repository.working_tree import is_file, is_folder
from replay_tui.core.repository.worktrees import checkout_around, project_folders


class ProjectTree:
    """Answers from the working tree and from git. Its paths start at the checkout's top.

    In a monorepo the project may be one folder of its checkout, and `prefix` is then that folder.
    """

    def __init__(self, root: Path) -> None:
        self._checkout = checkout_around(root)
        self.top = self._checkout.top if self._checkout else root
        self.prefix = "/".join(root.relative_to(self.top).parts)
        self._folders = [normalize_path(str(folder)) for folder in project_folders(root)]
        self._is_file: dict[str, bool] = {}

    def fingerprint(self, recorded_folders: Iterable[str]) -> object:
        """Give a value that changes with the checkouts, the project's files and the remotes.

        Only names count, so an edit, a commit or a `git status` leaves it as it is. A file below
        the top counts once it is staged.
        """
        here = [Path(folder) for folder in recorded_folders if _is_here(folder)]
        return (
            self._folders,
            self._checkout and signature_of(self._checkout.git_folder / "shallow"),
            self._checksum_of("ls-files"),
            self._checksum_of("for-each-ref", "--format=%(refname)", "refs/remotes"),
            sorted(path.name for path in self.top.glob("*")),
            [(str(folder), str(checkout_around(folder))) for folder in here],
        )

    def _checksum_of(self, *listing: str) -> int | None:
        try:
            return crc32(git_bytes(self.top, *listing, offline=True)) if self._checkout else None
        except GitFailed:
            return None

    def has_file(self, path: str) -> bool:
        if path not in self._is_file:
            self._is_file[path] = is_file(f"{self.top}/{path}")
        return self._is_file[path]

    def has_folder(self, path: str) -> bool:
        return is_folder(self.top / path)

    @cached_property
    def is_empty(self) -> bool:
        """Tell whether the store stands alone, with no code beside it to compare runs with."""
        return all(path.name.startswith(".") for path in self.top.glob("*"))

    def never_committed(self, paths: Collection[str]) -> set[str] | None:
        """Pick the paths that no commit on any branch has. None if git cannot tell."""
        if not self._first_commits:
            return None
        literal = literal_pathspecs(paths)
        listing = ("log", "--all", "--format=", "--name-only", "--no-renames", "--", *literal)
        try:
            return set(paths).difference(
                paths_from(self.top, *listing, offline=True) if paths else ()
            )
        except GitFailed:
            return None

    def once_had(self, path: str, line: str) -> bool:
        """Tell whether git knows of a commit that added a line to a file, or removed it."""
        search = ("log", "--all", "-1", "--format=%H", "--no-textconv", f"-S{line}")
        search_in_file = (*search, "--", *literal_pathspecs([path]))
        try:
            return bool(self._first_commits and git(self.top, *search_in_file, offline=True))
        except GitFailed:
            return False

    def in_checkout(self, top: str) -> str:
        """Give the project's folder in the checkout at `top`."""
        return join(top, self.prefix)

    def top_of(self, project: str) -> str:
        """Give the top of the checkout in which the project's folder is `project`."""
        return project.removesuffix(f"/{self.prefix}") if self.prefix else project

    def local_project(self, folder: str) -> str | None:
        """Give the project's folder in the checkout on this machine that holds `folder`."""
        holders = [each for each in self._folders if _is_inside(folder, self.top_of(each))]
        known = max(holders, key=len, default=None)
        found = checkout_around(Path(folder)) if _is_here(folder) else None
        if found and self._checkout and found.git_folder == self._checkout.git_folder:
            top = normalize_path(str(found.top))
            if known is None or _is_inside(top, self.top_of(known)):
                return self.in_checkout(top)
        return known

    def other_clone(self, folder: str) -> tuple[str, bool] | None:
        """Give the top of the local clone that holds `folder`, and whether it is of this project.

        None if there is no such clone, or if git cannot tell.
        """
        found = checkout_around(Path(folder)) if _is_here(folder) else None
        # A repository around the project, such as a home folder's, does not show what a run is on.
        if found is None or self.top.is_relative_to(found.top) or not self._first_commits:
            return None
        theirs = first_commits(found.top)
        return (
            (normalize_path(str(found.top)), bool(theirs & self._first_commits)) if theirs else None
        )

    def nested_worktree(self, top: str, path: str) -> str | None:
        """Give the worktree, such as `TOP/.worktrees/x`, that holds an absolute path.

        One named for a branch may be several folders deep. It ends where the project's own files
        and folders begin.
        """
        inside = relative_to(path, top)
        candidates = worktree_folders(inside)
        for candidate in candidates:
            if _is_here(top) and is_file(Path(top, candidate, ".git")):
                return join(top, candidate)
        for candidate in candidates:
            name = inside[len(candidate) + 1 :].partition("/")[0]
            if name and (self.has_file(name) or self.has_folder(name)):
                return join(top, candidate)
        return join(top, candidates[0]) if candidates else None

    @cached_property
    def _first_commits(self) -> set[str]:
        return first_commits(self.top) if self._checkout else set()


def _is_inside(path: str, folder: str) -> bool:
    return folder != "/" and is_absolute(path) and not is_absolute(relative_to(path, folder))


def _is_here(folder: str) -> bool:
    """Tell whether a recorded folder exists on this machine. A network share is never tried."""
    return not folder.startswith("//") and is_folder(folder) and Path(folder).is_absolute()
