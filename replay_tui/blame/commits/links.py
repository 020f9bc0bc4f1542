"""Links between commits and the steps and runs behind them, each with how it is known."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.times import format_time
from replay_tui.core.repository.commits import Commit

KnownBy = Literal["content", "output", "trailer"]
_IN_WORDS = {"content": "content", "output": "git's output", "trailer": "trailer"}


class LinkReason(NamedTuple):
    """One reason to link a commit with a run. A trailer names no step."""

    commit: Commit
    known_by: KnownBy
    run: str
    step: str = ""
    added: int = 0
    removed: int = 0


@dataclass(frozen=True)
class Share:
    """The part that a step, a prompt or a run has in a commit."""

    known_by: tuple[KnownBy, ...]
    lines_added: int
    lines_removed: int

    @classmethod
    def of(cls, reasons: Collection[LinkReason]) -> "Share":
        known_by = tuple(sorted({reason.known_by for reason in reasons}))
        return cls(known_by, sum(t.added for t in reasons), sum(t.removed for t in reasons))

    @property
    def lines_changed(self) -> str:
        """Word its lines as `+84 −12`, or as nothing if it has none."""
        has_lines = self.lines_added or self.lines_removed
        return f"+{self.lines_added:,} −{self.lines_removed:,}" if has_lines else ""

    @property
    def in_words(self) -> str:
        """Word it as `+84 −12 by content, trailer`."""
        known_by = ", ".join(_IN_WORDS[each] for each in self.known_by)
        return f"{self.lines_changed} by {known_by}".strip()

    def to_json(self) -> Json:
        return vars(self) | {"known_by": list(self.known_by)}


@dataclass(frozen=True)
class CommitLink:
    """A commit, as seen from a step or a run."""

    commit: str
    subject: str
    committed_at: datetime
    share: Share

    def to_json(self) -> Json:
        time = format_time(self.committed_at)
        fields = {"commit": self.commit, "subject": self.subject, "committed_at": time}
        return fields | self.share.to_json()
