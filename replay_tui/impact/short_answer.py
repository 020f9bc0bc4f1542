"""The short answer of `impact`: what of a step still stands, and what rests on it today."""

from dataclasses import dataclass
from typing import Literal

from replay_tui.blame.ranges import format_range
from replay_tui.core.base.jsontext import Json

EscapeKind = Literal["commit", "push", "pull_request", "release"]


@dataclass(frozen=True)
class Escape:
    """A commit, a push, a pull request or a release that took a change out of the working tree."""

    kind: EscapeKind
    ref: str | None
    """A commit's hash, a branch, a pull request's address or number, or a tag. None if unknown."""
    step: str | None = None
    """The step that did it. None if it is known only from git."""
    branch: str | None = None
    is_merged: bool | None = None
    """Whether the default branch has a commit or a pull request. None if git cannot tell."""
    subject: str = ""

    def to_json(self) -> Json:
        return dict(vars(self))


@dataclass(frozen=True)
class Span:
    """Lines of a file in the working tree, with both ends included."""

    path: str
    start: int
    end: int

    @property
    def numbers(self) -> str:
        return format_range(self.start, self.end)

    def to_json(self) -> Json:
        return dict(vars(self))


@dataclass(frozen=True)
class Use:
    """A line of today's code that uses a name. `step` is the line's writer, if one is recorded."""

    path: str
    line: int
    name: str
    step: str | None
    text: str
    is_guess: bool

    def to_json(self) -> Json:
        return dict(vars(self))


@dataclass(frozen=True)
class ShortAnswer:
    standing: tuple[Span, ...]
    uses: tuple[Use, ...]
    changes: tuple[str, ...]
    """The later edits that rest on the step directly and of which something stands, in order."""
    checks: tuple[str, ...]
    escapes: tuple[Escape, ...]
    has_working_tree: bool
    """Without one, nothing is known to stand, and `changes` has all that rest on it directly."""
    has_edits: bool
    """Whether the step made an edit whose text is recorded. If not, there is little to answer."""
    lines_added: int

    @property
    def lines_standing(self) -> int:
        return sum(span.end - span.start + 1 for span in self.standing)

    def to_json(self) -> Json:
        return {
            "standing": [span.to_json() for span in self.standing],
            "uses": [use.to_json() for use in self.uses],
            "changes": list(self.changes),
            "checks": list(self.checks),
            "escapes": [escape.to_json() for escape in self.escapes],
            "has_working_tree": self.has_working_tree,
        }
