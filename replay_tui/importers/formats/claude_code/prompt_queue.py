"""Prompts that were typed while the agent worked.

Such a prompt is queued. If the turn ends first, it is dequeued and becomes a user's record. If not,
it is removed from the queue and handed to the agent in mid-turn. Newer versions record that as an
attachment, and older ones leave only the queue's own records.
"""

import re
from dataclasses import dataclass
from datetime import datetime

from replay_tui.core.base.jsontext import Json
from replay_tui.importers.formats.claude_code.entry import Entry, text_of
from replay_tui.importers.formats.claude_code.user_text import harness_notice
from replay_tui.importers.reading.fields import time_at

_SLASH_COMMAND = re.compile(r"/[\w:-]+(?:\s|\Z)")


@dataclass
class QueuedPrompt:
    text: str
    entry: Entry
    is_recorded: bool = False
    """Whether a record of the conversation holds it too, which is then its step."""


class PromptQueue:
    def __init__(self) -> None:
        self._waiting: list[QueuedPrompt] = []
        self._removed: list[QueuedPrompt] = []
        self._was_dequeued = False

    def __bool__(self) -> bool:
        return bool(self._waiting or self._removed)

    def take(self, record: Json, text: str) -> None:
        """Follow a `queue-operation` record, whose content is `text`."""
        operation, at = text_of(record, "operation"), time_at(record, "timestamp")
        # Commands and notifications wait behind prompts, so they do not affect the order.
        if text and (_SLASH_COMMAND.match(text) or harness_notice(text, record)):
            return
        if operation == "enqueue" and text:
            key = f"queued-{len(text)}@{text_of(record, 'timestamp')}"
            self._waiting.append(QueuedPrompt(text, Entry(record, key, at)))
        elif operation == "popAll":
            self._waiting.clear()
        elif operation == "dequeue":
            self._pop(text)
            self._was_dequeued = bool(self._waiting)
        elif operation == "remove" and (prompt := self._pop(text)) and not prompt.is_recorded:
            self._removed.append(QueuedPrompt(prompt.text, prompt.entry._replace(at=at)))

    def note_recorded(self, text: str) -> None:
        """Note that the conversation has a record of its own for a prompt."""
        unrecorded = (each for each in self._removed + self._waiting if not each.is_recorded)
        if prompt := next((each for each in unrecorded if each.text == text), None):
            prompt.is_recorded = True

    def start_turn(self, at: datetime | None) -> None:
        """Drop what an ended process left queued, as a turn that the queue did not start shows."""
        if not self._was_dequeued:
            self._waiting = [each for each in self._waiting if _is_after(each.entry.at, at)]
        self._was_dequeued = False

    def handed_over(self, by: datetime | None) -> list[QueuedPrompt]:
        """Take the prompts that the agent had by then, and that no other record holds.

        The time decides, since the queue's records can be written ahead of the conversation's.
        """
        due = [each for each in self._removed if not _is_after(each.entry.at, by)]
        self._removed = [each for each in self._removed if _is_after(each.entry.at, by)]
        return [each for each in due if not each.is_recorded]

    def _pop(self, text: str) -> QueuedPrompt | None:
        for index, prompt in enumerate(self._waiting):
            if text in ("", prompt.text):
                return self._waiting.pop(index)
        return None


def _is_after(time: datetime | None, other: datetime | None) -> bool:
    return time is not None and other is not None and time > other
