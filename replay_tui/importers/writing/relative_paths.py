"""Making a call's paths relative to the project. An import and a hook do it alike."""

from dataclasses import replace
from pathlib import Path

from replay_tui.core.base.paths import relative_to, without_nested_worktree, worktree_folders
from replay_tui.core.model.step import Step
from replay_tui.core.repository.working_tree import is_file


def with_relative_paths(step: Step, project: str) -> Step:
    """Make a step's folder, and the paths that it reads and edits, relative to `project`."""

    def relative(path: str) -> str:
        return path and from_worktree_top(project, relative_to(path, project, step.folder))

    edits = [replace(e, path=relative(e.path), moved_to=relative(e.moved_to)) for e in step.edits]
    return step.changed(
        folder=relative_to(".", project, step.folder),
        reads=tuple(relative(path) for path in step.reads if path),
        edits=tuple(edit for edit in edits if edit.path),
    )


def from_worktree_top(project: str, path: str) -> str:
    """Give a path from the top of the worktree, nested in `project`, that is known to hold it."""
    for folder in worktree_folders(path):
        if is_file(Path(project, folder, ".git")):
            return path[len(folder) + 1 :] or "."
    return without_nested_worktree(path)
