"""Sessions' titles. A file also holds those of other sessions, which are left out."""

from collections.abc import Iterator

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.records import Run, TitleRank
from replay_tui.importers.reading.fields import first_text

RANKS = {
    "summary": TitleRank.SUMMARY,
    "ai-title": TitleRank.GIVEN,
    "custom-title": TitleRank.CHOSEN_BY_USER,
}

_Title = tuple[int, int, str]
"""Its rank, its position in the file and its words, so that the best one is the greatest."""


class Titles:
    def __init__(self, state: Json | None) -> None:
        self._best: dict[str, list[int]] = dict(state or {})
        self.held: dict[str, _Title] = {}
        """Titles by the id of a session, or of a record, that has not been met yet."""

    def state(self) -> Json:
        return dict(self._best)

    def hold(self, owner: str, record: Json, position: int) -> None:
        if words := first_text(record, "customTitle", "aiTitle", "summary"):
            title = int(RANKS[record["type"]]), position, words
            self.held[owner] = max(title, self.held.get(owner, title))

    def release(self, owner: str, session: str) -> Iterator[Run]:
        """Give a session the title that was held for `owner`, unless it has a better one."""
        if owner in self.held:
            rank, position, words = self.held.pop(owner)
            if [rank, position] > self._best.get(session, []):
                self._best[session] = [rank, position]
                yield Run(id=session, title=words, title_rank=TitleRank(rank))
