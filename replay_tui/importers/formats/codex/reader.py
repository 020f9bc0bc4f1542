"""Codex: a rollout of `{timestamp, type, payload}` lines, or in early versions of bare items.

The `response_item`s are the conversation. Events retell it, and are read only for what they add.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from replay_tui.core.base.jsontext import Json, digest
from replay_tui.core.model.records import Record, Result, Run
from replay_tui.importers.formats.codex.forks import Lineage, Session
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import (
    content_text,
    dig,
    embedded_json,
    first_text,
    integer_at,
    object_at,
    objects_at,
    text_at,
    time_at,
)
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.usage import inclusive_usage

NAME = "codex"

_WRAPPERS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_END_EVENTS = ("exec_command_end", "patch_apply_end", "mcp_tool_call_end")
_HOSTED_CALLS = ("web_search_call", "image_generation_call")
_HEADER_FIELDS = {"id", "timestamp", "instructions", "git", "cwd", "model", "user", "version"}
_FOLDER = re.compile(r"<cwd>(.*)</cwd>|Current working directory: (.*)")
_GREETS_SUB_AGENT = "You are the newly spawned agent."


def recognises(record: Json) -> bool:
    if record.get("type") in _WRAPPERS and isinstance(record.get("payload"), dict):
        return "timestamp" in record
    return record == {"record_type": "state"} or _is_header(record.get("session", record))


def read(source: Source) -> Iterator[Record]:
    reader = _Reader(source)
    for record in source.records():
        if "session" in record and "items" in record:
            for item in (object_at(record, "session"), *objects_at(record, "items")):
                yield from reader.take(item)
        else:
            yield from reader.take(record)
    yield from reader.talk.end_turn(is_provisional=True)


def is_fork(source: Source) -> bool:
    # Reading it as a transcript will report a file that has gone.
    with suppress(OSError):
        first = next(replace(source, warnings=[]).records(), {})
        return bool(text_at(first, "payload", "forked_from_id"))
    return False


def _is_header(record: object) -> bool:
    """Say whether this is the first line of an early rollout, whose lines have no wrapper."""
    is_dated = bool(text_at(record, "id") and text_at(record, "timestamp"))
    return is_dated and {"instructions"} <= object_at(record).keys() <= _HEADER_FIELDS


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._lineage = Lineage()
        self.talk = Conversation("")
        self._run = Run(id="")
        self._folder = self._model = ""
        self._turn_started: datetime | None = None
        self._occurrences: Counter[str] = Counter()
        self._end_events: dict[str, Json] = {}
        self._usage: Json = {}

    def take(self, record: Json) -> Iterator[Record]:
        kind, payload = text_at(record, "type"), object_at(record, "payload")
        if "payload" not in record and kind not in _WRAPPERS:
            is_header = not kind and "id" in record
            kind, payload = "session_meta" if is_header else "response_item", record
        if kind in _WRAPPERS and not payload:
            self._source.warn("A record was skipped: it has no payload.")
            return
        if kind == "session_meta":
            self._lineage.add(payload)
            return
        session = self._lineage.owner_of(record)
        if session.id != self.talk.run:
            yield from self._enter(session)
        if kind == "response_item":
            yield from self._item(payload, record)
        elif kind == "event_msg":
            yield from self._event(payload, self._time(record))
        elif kind == "turn_context":
            self._folder, self._model = text_at(payload, "cwd"), text_at(payload, "model")
            yield from self._learn(self._folder, self._model)
        elif kind == "compacted":
            text = f"Context compacted.\n\n{text_at(payload, 'message')}"
            yield from self.talk.note(self._key("compacted"), text, self._time(record), record)

    def _enter(self, session: Session) -> Iterator[Record]:
        yield from self.talk.end_turn(is_provisional=True)
        self._run = Run(
            id=session.id,
            folder=session.folder,
            parent=session.parent,
            branch=session.branch,
            commit=session.commit,
        )
        if session.parent and session.parent == self.talk.run:
            spawns = [key for key, call in self.talk.unanswered.items() if call.kind == "agent"]
            if not session.is_sub_agent:
                self._run = replace(self._run, forked_after=self.talk.last_key)
            elif len(spawns) == 1:
                self._run = replace(self._run, started_by=spawns[0])
        self.talk = Conversation(session.id)
        self._turn_started = session.started_at
        self._occurrences.clear()
        yield self._run

    def _learn(self, folder: str, model: str = "") -> Iterator[Run]:
        run = self._run
        self._run = replace(run, folder=run.folder or folder, model=run.model or model)
        if self._run != run:
            yield self._run

    def _time(self, record: Json) -> datetime | None:
        """Give a record's time, or None for a copy, which is stamped with the time of copying."""
        return None if self._lineage.is_copying else time_at(record, "timestamp")

    def _key(self, *content: object) -> str:
        """Make a key from content. A position would differ in a fork, which leaves records out."""
        name = digest(*content)
        self._occurrences[name] += 1
        return f"{name}#{self._occurrences[name]}"

    def _event(self, event: Json, at: datetime | None) -> Iterator[Record]:
        kind = text_at(event, "type")
        if kind in _END_EVENTS and text_at(event, "call_id") in self.talk.unanswered:
            self._end_events[event["call_id"]] = event
        elif kind == "token_count" and object_at(event, "info") not in ({}, self._usage):
            self._usage = event["info"]
            usage = inclusive_usage(dig(self._usage, "last_token_usage"))
            yield self.talk.spend(self._key(self._usage), usage, at, model=self._model)
        elif kind in ("task_started", "turn_started"):
            self._turn_started = self._lineage.turn_started or self._turn_started
        elif kind in ("task_complete", "turn_complete", "turn_aborted"):
            yield from self.talk.end_turn()
        elif kind == "thread_name_updated":
            yield Run(id=self.talk.run, title=text_at(event, "thread_name"))

    def _item(self, item: Json, record: Json) -> Iterator[Record]:
        kind = text_at(item, "type")
        if kind == "message":
            yield from self._message(item, record)
        elif kind == "reasoning":
            self.talk.think(content_text(item.get("summary") or item.get("content")))
        elif kind.endswith("_call"):
            yield from self._call(kind, item, record)
        elif kind.endswith("_output"):
            output = item.get("output", item.get("tools"))
            text = text_at(output, "content") or content_text(output)
            # A sub-agent's copy answers the call that started it with words meant for itself.
            if not text.startswith(_GREETS_SUB_AGENT):
                yield self._result(item, text, record)
        elif not kind and "record_type" not in item and item is not record:
            self._source.warn("A record was skipped: its item has no type.")

    def _message(self, item: Json, record: Json) -> Iterator[Record]:
        role, text = text_at(item, "role"), content_text(item.get("content"))
        key, at = self._key(role, text), self._time(record)
        if role == "assistant":
            self.talk.say(key, text, at, record)
        elif role == "user":
            if text.startswith("<environment_context>") and (folder := _FOLDER.search(text)):
                yield from self._learn(folder[1] or folder[2] or "")
            for step in self.talk.prompt(key, text, at, record):
                if step.kind == "prompt":
                    step, self._turn_started = replace(step, at=at or self._turn_started), None
                yield step

    def _call(self, kind: str, item: Json, record: Json) -> Iterator[Record]:
        call_id = first_text(item, "call_id", "id")
        tool = text_at(item, "name") or kind.removesuffix("_call")
        arguments = item.get("arguments", item.get("input", item.get("action")))
        key, at = call_id or self._key(kind, arguments), self._time(record)
        yield self.talk.call(key, tool, arguments, at, record, call_id=call_id, folder=self._folder)
        if kind in _HOSTED_CALLS:
            # The model's provider runs these, and no output follows.
            failed = item.get("status") in ("failed", "incomplete")
            yield replace(self.talk.result(key, "", None, None), failed=failed)

    def _result(self, item: Json, text: str, record: Json) -> Result:
        key = first_text(item, "call_id", "id")
        call, event = self.talk.unanswered.get(key), self._end_events.pop(key, {})
        result = self.talk.result(key, text, self._time(record), record)
        if call and call.kind == "agent":
            return replace(result, started_run=text_at(embedded_json(text), "agent_id"))
        if result.exit_code is not None:
            return result
        if _reports_failure(event) or dig(item, "output", "success") is False:
            return replace(result, failed=True)
        # A command that was still running gets its code from the poll that sees it end.
        code = integer_at(event, "exit_code") if result.output == text else None
        return result if code is None else replace(result, exit_code=code, failed=code != 0)


def _reports_failure(event: Json) -> bool:
    answer = object_at(event, "result")
    return event.get("success") is False or "Err" in answer or dig(answer, "Ok", "isError") is True
