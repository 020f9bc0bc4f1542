"""Following a transcript whose records form a tree, each naming its parent."""

from collections.abc import Iterator

from replay_tui.core.model.records import Step
from replay_tui.importers.reading.conversation import Conversation


class Branches:
    """Forks a run wherever a record follows another than the one written before it."""

    def __init__(self, talk: Conversation) -> None:
        self._talk = talk
        self._previous = ""
        self._last_step_at: dict[str, str] = {}

    def go_to(self, record_id: str, parent_id: str) -> Iterator[Step]:
        """Prepare to read a record. If it starts a branch, yield the old branch's last words."""
        talk = self._talk
        if self._previous:
            last = talk.remark.key if talk.remark else talk.rewound_to or talk.last_key
            self._last_step_at[self._previous] = last
        if parent_id != self._previous and parent_id in self._last_step_at:
            yield from talk.end_turn()
            talk.rewound_to = self._last_step_at[parent_id]
        self._previous = record_id
