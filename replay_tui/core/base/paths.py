"""Paths as transcripts record them. They may be from another system, so no file is touched."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase

_DRIVE = re.compile(r"[A-Za-z]:[\\/]|\\\\")
# Where Claude Code, and people, keep worktrees inside a checkout.
_WORKTREES = re.compile(r"(?:^|/)(?:\.claude/worktrees|\.worktrees)/")
_DEEPEST_WORKTREE_NAME = 3


def normalize_path(path: str, *, windows: bool = False) -> str:
    """Write a path with forward slashes, and without `.` and `..` where they can go."""
    if _DRIVE.match(path):
        path, windows = path[0].upper() + path[1:], True
    return posixpath.normpath(path.replace("\\", "/") if windows else path) if path else ""


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "~")) or bool(_DRIVE.match(path))


def is_inside_project(path: str) -> bool:
    """Tell whether a normalised path, relative to the project root, can name one of its files."""
    return not (is_absolute(path) or path.partition("/")[0] == ".." or "\0" in path)


def join(folder: str, path: str) -> str:
    """Resolve a path against a folder. An absolute path is only normalized."""
    return normalize_path(
        path if is_absolute(path) or not folder else f"{folder.rstrip('/')}/{path}"
    )


def relative_to(path: str, project: str, folder: str = "") -> str:
    """Give `path` relative to the project, or absolute if it lies outside.

    A relative `path` starts at `folder`, which may itself be relative to the project.
    """
    windows = bool(_DRIVE.match(project))
    project = normalize_path(project)
    for start in (folder, project):
        if start and not is_absolute(path):
            path = f"{start}/{path}"
    path = normalize_path(path, windows=windows)
    prefix = project.rstrip("/") + "/"
    head = (path + "/")[: len(prefix)]
    if project and (head == prefix or (windows and head.lower() == prefix.lower())):
        return path[len(prefix) :] or "."
    return path


def is_within(path: str, place: str) -> bool:
    """Tell whether a file, a folder or a pattern covers `path`. Both must be normalized."""
    if place == ".":
        return not is_absolute(path)
    return (
        path == place or path.startswith(place + "/") or ("*" in place and fnmatchcase(path, place))
    )


def split_at_worktrees(path: str) -> tuple[str, str] | None:
    """Split a path around a folder of nested worktrees: the main checkout, and what follows."""
    found = _WORKTREES.search(path)
    return (path[: found.start()], path[found.end() :]) if found else None


def worktree_folders(path: str) -> list[str]:
    """List the folders, shortest first, that may be a nested worktree holding a relative path."""
    split = None if is_absolute(path) else split_at_worktrees(path)
    if split is None:
        return []
    start, names = path.removesuffix(split[1]), split[1].split("/")[:_DEEPEST_WORKTREE_NAME]
    return [start + "/".join(names[: count + 1]) for count in range(len(names))]


def unmoved(path: str) -> str:
    """Give a path as it is. This is the default for `relocate`."""
    return path


@dataclass(frozen=True)
class RunPaths:
    """Translates the paths that a run recorded into paths of the project.

    Relative paths start at `folder`. `project` is the project's folder in the run's checkout.
    `relocate` takes a path relative to `project`, and renames it if it is in another checkout.
    """

    folder: str = ""
    project: str = ""
    relocate: Callable[[str], str] = unmoved

    def place(self, path: str) -> str:
        """Give a recorded path as the project knows it, whichever checkout it is in."""
        return self.relocate(self.in_checkout(path))

    def in_checkout(self, path: str) -> str:
        """Give a recorded path relative to `project`, or absolute if it lies outside."""
        return relative_to(path, self.project, self.folder)


def without_nested_worktree(path: str) -> str:
    """Give a relative path from the top of the Claude Code worktree that it is in, if any."""
    return re.sub(r"^\.claude/worktrees/[^/]+(?:/|$)", "", path) or "."


def is_prose(path: str) -> bool:
    return path.lower().endswith((".md", ".txt", ".rst", ".adoc"))
