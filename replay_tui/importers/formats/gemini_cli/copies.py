"""Finding the messages that Gemini CLI records again, under new ids.

It does so whenever it rebuilds its history: to compress it, to mask old outputs, or after a rewind.
Such a stretch is written in one go, and the replies in it name no model.
"""

import re
from datetime import datetime, timedelta
from typing import Any

from replay_tui.core.base.jsontext import Json
from replay_tui.importers.reading.fields import dig, text_at, time_at

_PAUSE = timedelta(seconds=1)
_ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"
_REPLY_FIELDS = {"model", "tokens", "toolCalls"}


class RepeatedMessages:
    def __init__(self) -> None:
        self.originals: dict[str, str] = {}
        """For each copy's key, that of the message that it repeats, or "" if it is only filler."""
        self.is_in_stretch = False
        self._keys_by_words: dict[tuple[str, str], str] = {}
        self._last_written: datetime | None = None
        self._repeated_prompt: dict[str, str] = {}
        """The last message and its original, if it is a prompt that may have been typed again."""

    def add(self, key: str, message: Json) -> None:
        """Take each message once, in order."""
        kind, text = text_at(message, "type"), words_in(message.get("content")).strip()
        written, before = time_at(message, "timestamp"), self._last_written
        self._last_written = written
        is_reply = kind == "gemini" and not _REPLY_FIELDS.isdisjoint(message)
        if is_reply or (written and before and abs(written - before) > _PAUSE):
            self.end_stretch()
        # A reply is recorded trimmed, and its copy is not.
        words = kind, re.sub(r"[\s\u200b-\u200f\ufeff]+", "", text)
        original = self._keys_by_words.get(words, "")
        if kind == "gemini" and not is_reply and isinstance(message.get("content"), list):
            self.originals |= self._repeated_prompt
            self.is_in_stretch = True
        elif kind == "user" and _opens_history(text, is_repeat=bool(original)):
            self.is_in_stretch = True
        self._repeated_prompt = {key: original} if original and kind == "user" else {}
        if self.is_in_stretch and (original or text == _ACKNOWLEDGEMENT):
            self.originals[key] = original
        elif text:
            self._keys_by_words[words] = key

    def end_stretch(self) -> None:
        self.is_in_stretch, self._repeated_prompt = False, {}


def _opens_history(text: str, *, is_repeat: bool) -> bool:
    is_summary = text.startswith(("<state_snapshot>", "<scratchpad>"))
    return is_summary or (is_repeat and text.startswith("<session_context>"))


def words_in(content: Any) -> str:
    """Give a message's text, without the calls, results and thoughts among its parts."""
    parts = content if isinstance(content, list) else [content]
    texts = (part if isinstance(part, str) else text_at(part, "text") for part in parts)
    return "".join(text for text, p in zip(texts, parts, strict=True) if not dig(p, "thought"))
