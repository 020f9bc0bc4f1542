"""A recording's lines, folded into the messages that they add and change."""

from dataclasses import dataclass, field

from replay_tui.core.base.jsontext import Json
from replay_tui.importers.formats.gemini_cli.copies import RepeatedMessages
from replay_tui.importers.reading.fields import object_at, objects_at, text_at
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.unread import warn_if_unread

FINISHED = ("success", "error", "cancelled")
_MESSAGE_TYPES = ("user", "gemini", "info", "warning", "error")


@dataclass
class Chat:
    """A session's facts and messages, with those that were rewound or compressed away."""

    facts: Json = field(default_factory=dict)
    summaries: list[str] = field(default_factory=list)
    messages: dict[str, Json] = field(default_factory=dict)
    calls: dict[str, dict[str, Json]] = field(default_factory=dict)
    rewinds: dict[int, str] = field(default_factory=dict)
    """For a message's position, the message that it took the place of."""
    copies: RepeatedMessages = field(default_factory=RepeatedMessages)

    def apply(self, record: Json, source: Source) -> None:
        if "$rewindTo" in record:
            self.rewinds[len(self.messages)] = text_at(record, "$rewindTo")
        elif "$patch" in record:
            patch = object_at(record, "$patch")
            for update in (patch, *objects_at(patch, "updates")):
                if text_at(update, "id") in self.messages:
                    self._put(self.messages[update["id"]] | update, source)
                elif "id" in update:
                    warn_if_unread(source, {"type": "$patch"} | update)
            self.copies.end_stretch()
        elif "$set" in record or "sessionId" in record or "messages" in record:
            facts = object_at(record, "$set") or record
            self.facts |= facts
            warn_if_unread(source, {"type": "$set"} | facts | {"messages": None})
            if summary := text_at(facts, "summary"):
                self.summaries.append(summary)
            for message in objects_at(facts, "messages"):
                self._put(message, source)
            if "messages" in facts:
                self.copies.end_stretch()
        elif "type" in record:
            self._put(record, source)
        else:
            source.warn("A record was skipped: it is neither a message nor a change to one.")

    def _put(self, message: Json, source: Source) -> None:
        key = text_at(message, "id") or f"#{len(self.messages)}"
        if key not in self.messages:
            self.copies.add(key, message)
        self.messages[key] = message
        calls = self.calls.setdefault(key, {})
        for index, call in enumerate(objects_at(message, "toolCalls")):
            call_key = text_at(call, "id") or f"{key}/{index}"
            earlier = calls.get(call_key, {})
            # A result that changes later was shortened to save context.
            if not (earlier.get("status") in FINISHED and earlier.get("result")):
                calls[call_key] = earlier | call
        if message.get("type") not in _MESSAGE_TYPES:
            warn_if_unread(source, message | {"toolCalls": None})
        elif not self.copies.is_in_stretch:
            self._check_results(message, source)

    def _check_results(self, message: Json, source: Source) -> None:
        """Warn of the results in a message that do not retell those of recorded calls."""
        for part in objects_at(message, "content"):
            call = text_at(part, "functionResponse", "id")
            if call and not any(call in calls for calls in reversed(self.calls.values())):
                warn_if_unread(source, message)
                return
