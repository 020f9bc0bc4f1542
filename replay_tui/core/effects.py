"""One thing that a step did. A tool's call has one or a few, and a command line any number."""

from dataclasses import dataclass
from typing import Literal

from replay_tui.core.edits import Edit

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
    "restore",
    # Programs that go through the code.
    "test",
    "lint",
    "build",
    "format",
    "run",
    "install",
    # Ways out of the working tree.
    "stage",
    "commit",
    "push",
    "propose",
    "publish",
    "unknown",
]
CHECKS: tuple[Verb, ...] = ("test", "lint", "build")
CHANGES: tuple[Verb, ...] = ("edit", "write", "touch", "delete", "move")


@dataclass(frozen=True)
class Effect:
    """`paths` are files, folders or patterns, from the project's top. A `move` has two."""

    verb: Verb
    paths: tuple[str, ...] = ()
    program: str = ""
    edit: Edit | None = None
    suffixes: tuple[str, ...] = ()
    """If the program looks only at files that end in one of these."""
