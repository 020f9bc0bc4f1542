"""One session's records as steps.

The `response_item`s are the conversation. Events retell it, and are read only for what they add.
"""

import re
from collections import Counter
from dataclasses import replace
from datetime import datetime

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import one_line
from replay_tui.core.base.times import try_parse_time
from replay_tui.core.model.records import Record, Run, Usage
from replay_tui.importers.formats.codex.backlog import Backlog
from replay_tui.importers.formats.codex.calls import Calls
from replay_tui.importers.formats.codex.completions import completion_in
from replay_tui.importers.formats.codex.keys import Keys
from replay_tui.importers.formats.codex.line import Line
from replay_tui.importers.formats.codex.outputs import unwrap
from replay_tui.importers.formats.codex.usage import UsageCounter
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import (
    content_text,
    first_text,
    object_at,
    objects_at,
    text_at,
)
from replay_tui.importers.reading.prompts import COMPACTED, notice_in, without_boilerplate
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.unread import warn_if_unread

_FOLDER = re.compile(r"<cwd>(.*)</cwd>|Current working directory: (.*)")
_TURN_ENDS = ("task_complete", "turn_complete", "turn_aborted")
_RETOLD = (
    *("user_message", "UserMessage", "item_started", "raw_response_item"),
    *("web_search_end", "WebSearch", "view_image_tool_call"),
)
_RUN_FIELDS = ("id", "folder", "model", "parent", "branch", "commit")


class Thread:
    def __init__(self, run: Run, source: Source, keys: Keys, started: datetime | None) -> None:
        self._run, self._source = run, source
        self.keys, self.turn_started = keys, started
        self.talk = Conversation(run.id, unwrappers=(unwrap,))
        self._backlog, self._usage = Backlog(), UsageCounter()
        self._calls = Calls(self.talk, self._backlog)
        self._code_mode = self._calls.code_mode
        self._model = ""
        self._unpaid = ""
        """The key of the call that began a response whose usage has yet to come."""
        self._has_replied = False
        self._backlog.add(run)

    def release(self) -> list[Record]:
        """Give the records so far, unless a later line may still change a step among them."""
        return [] if self._unpaid or self._code_mode.scripts else self._backlog.release()

    def close(self) -> list[Record]:
        self._backlog.add(*self.talk.end_turn(is_provisional=True))
        return self._backlog.release()

    @property
    def is_at_rest(self) -> bool:
        talk = self.talk
        is_speaking = talk.remark or talk.thoughts or talk.rewound_to
        return not (is_speaking or talk.unanswered or self._unpaid or self._code_mode.scripts)

    def to_json(self) -> Json:
        """Give what `from_json` needs to go on from a time of rest."""
        return {
            "run": {name: getattr(self._run, name) for name in _RUN_FIELDS},
            "keys": [dict(self.keys.counts), dict(self.keys.earlier), self.keys.part],
            "turn_started": self.turn_started.isoformat() if self.turn_started else "",
            "talk": [self.talk.last_key, self.talk.unspent_tokens],
            "meter": dict(vars(self._usage)),
            "context": [self._calls.folder, self._model],
            "calls": list(self._calls.ids),
            "has_events": self._code_mode.has_events,
            "has_background": self._calls.background.is_used,
            "has_replied": self._has_replied,
        }

    @classmethod
    def from_json(cls, state: Json, source: Source) -> "Thread":
        counts, earlier, part = state["keys"]
        keys = Keys(Counter(counts), Counter(earlier), part)
        thread = cls(Run(**state["run"]), source, keys, try_parse_time(state["turn_started"]))
        thread.talk.last_key, thread.talk.unspent_tokens = state["talk"]
        thread._usage, thread._has_replied = UsageCounter(**state["meter"]), state["has_replied"]
        calls = thread._calls
        calls.folder, thread._model = state["context"]
        calls.ids, calls.code_mode.has_events = set(state["calls"]), state["has_events"]
        calls.background.has_earlier_commands = state["has_background"]
        return thread

    def take(self, kind: str, payload: Json, line: Line) -> None:
        self._code_mode.has_events |= "ordinal" in line.record
        if kind == "response_item":
            self._item(payload, line)
        elif kind == "event_msg":
            self._event(payload, line)
        elif kind == "token_usage_record":
            self._spend(self._usage.take_record(payload), line, text_at(payload, "model"))
        elif kind == "turn_context":
            self._calls.folder, self._model = text_at(payload, "cwd"), text_at(payload, "model")
            self._learn(self._calls.folder, self._model)
        elif kind == "compacted":
            self._note(self.keys.next("compacted"), COMPACTED + text_at(payload, "message"), line)
        elif kind == "inter_agent_communication":
            self._agent_message(payload, line)
        else:
            warn_if_unread(self._source, line.record)

    def _learn(self, folder: str, model: str = "") -> None:
        run = self._run
        self._run = replace(run, folder=run.folder or folder, model=run.model or model)
        if self._run != run:
            self._backlog.add(self._run)

    def _spend(self, usage: Usage, line: Line, model: str = "") -> None:
        """Count a response, and give its tokens to the first step that it made."""
        if usage == Usage():
            return
        key = self.keys.next("usage", vars(usage), self.keys.part)
        self._backlog.add(self.talk.spend(key, usage, line.at, model=model or self._model))
        if self._unpaid:
            self._backlog.charge(self._unpaid, self.talk.unspent_tokens)
            self._unpaid, self.talk.unspent_tokens = "", 0

    def _event(self, event: Json, line: Line) -> None:
        kind = text_at(event, "type")
        self._code_mode.has_events |= kind == "item_completed"
        if kind == "token_count":
            usage = self._usage.take_count(event)
            # A file that goes on from another may begin by repeating the last count in that one.
            if self._has_replied or not self.keys.part:
                self._spend(usage, line)
        elif kind in _TURN_ENDS:
            self._unpaid = ""
            self._code_mode.scripts.clear()
            self._backlog.add(*self.talk.end_turn())
        elif kind == "thread_name_updated":
            self._backlog.add(Run(id=self.talk.run, title=text_at(event, "thread_name")))
        elif completion := completion_in(event):
            self._calls.complete(completion, line)
        else:
            self._pass_over(event, line)

    def _pass_over(self, event: Json, line: Line) -> None:
        item = object_at(event, "item")
        kind, call = text_at(item or event, "type"), first_text(item or event, "call_id", "id")
        if event.get("type") in _RETOLD or kind in _RETOLD or call in self._calls.ids:
            return
        if kind.endswith("Call") and not (self._code_mode.scripts or line.is_copy):
            self._source.warn(f"A call of the unknown type {one_line(kind, 60)!r} was skipped.")
        else:
            warn_if_unread(self._source, line.record)

    def _item(self, item: Json, line: Line) -> None:
        kind = text_at(item, "type")
        if kind == "message":
            self._message(item, line)
        elif kind == "agent_message":
            self._agent_message(item, line)
        elif kind == "reasoning":
            self._note_reply()
            self.talk.think(content_text(item.get("summary") or item.get("content")))
        elif kind.endswith("_call"):
            self._call(kind, item, line)
        elif kind.endswith("_output"):
            self._calls.output(item, line)
        elif not kind and "record_type" not in item and item is not line.record:
            self._source.warn("A record was skipped: its item has no type.")
        else:
            warn_if_unread(self._source, line.record)

    def _note_reply(self) -> None:
        """Note that the model speaks. After a call has been answered, that is a new response."""
        self._has_replied = True
        if self._unpaid not in self.talk.unanswered:
            self._unpaid = ""

    def _call(self, kind: str, item: Json, line: Line) -> None:
        arguments = item.get("arguments", item.get("input", item.get("action")))
        key = first_text(item, "call_id", "id") or self.keys.next(kind, arguments)
        self._note_reply()
        # Early versions tell a response's usage before its items.
        is_first = self.talk.last_key not in self.talk.unanswered
        if is_first and not self._unpaid and not self.talk.unspent_tokens:
            self._unpaid = key
        self._calls.call(key, item, arguments, line)

    def _message(self, item: Json, line: Line) -> None:
        role, text = text_at(item, "role"), content_text(item.get("content"))
        key = self.keys.next(role, text)
        if role == "assistant":
            self._note_reply()
            self.talk.say(key, text, line.at, line.record)
        elif role == "user":
            if text.startswith("<environment_context>") and (folder := _FOLDER.search(text)):
                self._learn(folder[1] or folder[2] or "")
            if not _is_from_harness(item):
                self._prompt(key, text, line)
            elif words := without_boilerplate(text):
                self._note(key, notice_in(words) or words, line)
        elif role not in ("developer", "system"):
            warn_if_unread(self._source, line.record)

    def _agent_message(self, item: Json, line: Line) -> None:
        """Read what another agent sent. A task from above is a prompt, and it may be encrypted."""
        author, recipient = text_at(item, "author"), text_at(item, "recipient")
        parts = (text_at(part, "text") for part in objects_at(item, "content"))
        text = text_at(item, "content") or "".join(parts)
        header, has_header, payload = text.partition("Payload:\n")
        words = payload if has_header else text
        key = self.keys.next("agent_message", author, text)
        if header.startswith("Message Type: NEW_TASK"):
            self._prompt(key, words.strip() or recipient.rpartition("/")[2], line)
        else:
            self._note(key, f"From {author or 'an agent'}: {words or '(encrypted)'}", line)

    def _prompt(self, key: str, text: str, line: Line) -> None:
        for step in self.talk.prompt(key, text, line.at, line.record):
            if step.kind == "prompt":
                step, self.turn_started = replace(step, at=line.at or self.turn_started), None
            self._backlog.add(step)

    def _note(self, key: str, text: str, line: Line) -> None:
        self._backlog.add(*self.talk.note(key, text, line.at, line.record))


def _is_from_harness(message: Json) -> bool:
    """Tell whether Codex marks every part of a message in the user's name as its own."""
    parts = objects_at(
        message, "internal_chat_message_metadata_passthrough", "content_item_metadata"
    )
    return {text_at(part, "provenance", "type") for part in parts} == {"harness"}
