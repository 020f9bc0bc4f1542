"""Making some steps of the tree stand out: a search's matches, an impact, a finding's evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from replay_tui.core.search import Match
from replay_tui.core.text import count_of

MOST_MATCHES = 2000
_LEAD_IN = 10


@dataclass(frozen=True)
class Mark:
    """`role` names a colour of the palette."""

    word: str
    role: str
    reason: str = ""
    is_minor: bool = False


@dataclass(frozen=True)
class Highlight:
    """The steps that have no mark are dimmed. `words` are underlined wherever they show."""

    title: str
    marks: dict[str, Mark] = field(default_factory=dict)
    origin: str | None = None
    words: tuple[str, ...] = ()

    @property
    def major_ids(self) -> list[str]:
        return [node_id for node_id, mark in self.marks.items() if not mark.is_minor]


def of_matches(matches: Sequence[Match], words: tuple[str, ...]) -> Highlight:
    marks = {
        match.id: Mark(
            "", "warning", "" if match.where == "label" else _from_word(match.excerpt, words)
        )
        for match in matches
    }
    count = count_of(len(matches), "match", "matches")
    return Highlight(
        f"The newest {count}" if len(matches) == MOST_MATCHES else count, marks, None, words
    )


def _from_word(excerpt: str, words: tuple[str, ...]) -> str:
    """A row has little room, and the word must be in it."""
    start = min((at for word in words if (at := excerpt.lower().find(word)) >= 0), default=0)
    return excerpt if start <= _LEAD_IN else "…" + excerpt[start - _LEAD_IN :]


def of_evidence(title: str, node_ids: Iterable[str]) -> Highlight:
    return Highlight(title, dict.fromkeys(node_ids, Mark("◆ evidence", "warning")))
