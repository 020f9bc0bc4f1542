"""One thing that a step did. A tool's call has one or a few, and a command line any number."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from replay_tui.core.model.edits import Edit

Verb = Literal[
    "read",
    "search",
    "list",
    # Changes. An `edit` has its text; a `write` does not. `touch` is all that `add --files` says.
    "edit",
    "write",
    "touch",
    "delete",
    "move",
    "copy",
    "restore",
    "stash",
    # Programs that go through the code.
    "test",
    "lint",
    "build",
    "format",
    "run",
    "install",
    # Ways out of the working tree.
    "stage",
    "unstage",
    "commit",
    "uncommit",
    "push",
    "propose",
    "publish",
    "unknown",
]
LOOKS: tuple[Verb, ...] = ("read", "search", "list")
CHECKS: tuple[Verb, ...] = ("test", "lint", "build")
CHANGES: tuple[Verb, ...] = ("edit", "write", "touch", "delete", "move", "copy")
TOOL_NAMES: dict[Verb, str] = {
    "test": r"(?i)run_?tests?",
    "build": r"(?i)run_?build",
    "lint": r"(?i)diagnostics",
    "propose": r"(?:create|merge)_(?:pull|merge)_request",
    "publish": r"(?:^|_)(?:deploy|publish|push_files|apply_migration)(?:_|$)",
}
"""What a tool that is no shell does, by a pattern in its name."""


@dataclass(frozen=True)
class Effect:
    """One thing done to some files.

    `paths` are files, folders or patterns, from the project's top; or a source and a target.
    """

    verb: Verb
    paths: tuple[str, ...] = ()
    program: str = ""
    edit: Edit | None = None
    suffixes: tuple[str, ...] = ()
    """The endings of the files that the program looks at, if it looks only at some."""
    destination: str = ""
    """Where a push or a pull request goes, if it says so."""
    git_folder: str = ""
    """Where git ran, if that is outside the project's folder."""

    @property
    def changed_paths(self) -> tuple[str, ...]:
        if self.verb not in CHANGES:
            return ()
        return self.paths[1:] if self.verb == "copy" else self.paths

    @property
    def deletes(self) -> bool:
        return self.edit.action == "delete" if self.edit else self.verb == "delete"

    def renamed(self, rename: Callable[[str], str]) -> "Effect":
        """Give the same effect with each of its paths passed through `rename`."""
        paths = tuple(map(rename, self.paths))
        if paths == self.paths:
            return self
        return replace(self, paths=paths, edit=self.edit and replace(self.edit, path=paths[0]))


def effect_of_edit(edit: Edit, program: str = "") -> Effect:
    if edit.moved_to:
        return Effect("move", (edit.path, edit.moved_to), program)
    return Effect("edit", (edit.path,), program, edit)
