"""The folder that a run's paths are made relative to."""

from functools import cache
from pathlib import Path

from replay_tui.core.base.paths import is_absolute, normalize_path, relative_to, worktree_folders
from replay_tui.core.repository.project_tree import ProjectTree
from replay_tui.importers.writing.relative_paths import from_worktree_top


class Locator:
    """Places the runs of one import in the project at `root`.

    What is stored cannot be corrected, so it goes only by what is certain. `Checkouts` works out
    the rest on reading.
    """

    def __init__(self, root: Path) -> None:
        self._local_project = cache(ProjectTree(root).local_project)

    def top_of(self, folder: str) -> str:
        """Give the project's folder in the worktree that holds a run's `folder`, or else that."""
        folder = normalize_path(folder)
        project = self._local_project(folder)
        if project is None or is_absolute(inside := relative_to(folder, project)):
            return folder
        in_worktree = from_worktree_top(project, inside)
        if in_worktree != inside:
            return folder if in_worktree == "." else folder[: -len(in_worktree) - 1]
        return folder if worktree_folders(inside) else project
