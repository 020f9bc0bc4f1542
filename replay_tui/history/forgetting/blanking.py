"""Blanking a forgotten run's words in the events that stay.

Every text of an event is searched, whatever its field is called, so a new field needs nothing here.
What is spared is chosen by its value: ids, times, and the ledger's own vocabulary.
"""

import re
from collections.abc import Callable, Collection
from functools import cache
from typing import Any

from replay_tui.core.base.jsontext import Json
from replay_tui.history.forgetting.vocabulary import LEDGER_WORDS

_MARK = "[forgotten]"
_SHORTEST = 6
# A word is tried whole and then in ever smaller parts, for a secret that has other neighbours here.
_WORDS = tuple(
    re.compile(rf"{letter}{{{_SHORTEST},}}")
    for letter in (r"[^\s\"'`\\…:,.;()]", r"[\w-]", r"[^\W_]")
)
_ID_OR_TIME = re.compile(r"[a-z]+_[0-9a-f]{32}|sha256:[0-9a-f]{64}|\d{4}-\d\d-\d\dT[\d:.]+Z")


def subject_kind(event: Json) -> object:
    """Give the kind of an event's subject, or None. The event need not be valid."""
    subject = event.get("subject")
    return subject.get("kind") if isinstance(subject, dict) else None


class Blanker:
    """Blanks the words for which `is_gone` is true. A text that is one of `ids` stays whole."""

    def __init__(self, is_gone: Callable[[str], bool], ids: Collection[str]) -> None:
        self._is_gone, self._ids = cache(is_gone), ids

    def event(self, fields: Json) -> Json:
        # In these, the keys are the names of rules.
        is_policy = subject_kind(fields) in ("pass", "policy")
        name_of = str if is_policy else self._text

        def blanked(value: Any) -> Any:
            if isinstance(value, dict):
                return {name_of(key): blanked(item) for key, item in value.items()}
            if isinstance(value, list):
                return [blanked(item) for item in value]
            return self._text(value) if isinstance(value, str) else value

        event: Json = blanked(fields)
        return event

    def _text(self, text: str) -> str:
        if text in self._ids or text in LEDGER_WORDS or _ID_OR_TIME.fullmatch(text):
            return text
        blanked = text
        for words in _WORDS:
            parts = blanked.split(_MARK)
            blanked = _MARK.join(words.sub(self._word, part) for part in parts)
        # A password may be all punctuation and short words.
        is_one_word = blanked == text and len(text) >= _SHORTEST and text.split() == [text]
        return _MARK if is_one_word and self._is_gone(text) else blanked

    def _word(self, found: re.Match[str]) -> str:
        return _MARK if self._is_gone(found[0]) else found[0]
