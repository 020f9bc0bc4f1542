"""OpenCode: a session's messages, each made of parts. A call's part holds its result too."""

import re
from collections.abc import Iterator
from dataclasses import replace

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.model.records import Record, Result, Run, Step, Usage
from replay_tui.importers.formats.opencode import version2
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import (
    dig,
    first_text,
    integer_at,
    object_at,
    objects_at,
    text_at,
    time_at,
)
from replay_tui.importers.reading.outputs import with_exit_code
from replay_tui.importers.reading.prompts import COMPACTED
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.tools import as_delegation, as_patch, as_search
from replay_tui.importers.reading.unread import warn_if_unread
from replay_tui.importers.reading.usage import count_at, with_reasoning

NAME = "opencode"

_TOOLS = {"list": as_search, "patch": as_patch, "subagent": as_delegation}
_UNTITLED = re.compile(r"(?:New|Child) session - \d{4}-.*")
_COUNTS = ("input", "output", "cache.read", "cache.write")
_DAMAGED_PART = "A part of a message was skipped: it is not a JSON object."


def recognises(record: Json) -> bool:
    info = object_at(record, "info")
    has_folder = "directory" in info or "directory" in object_at(info, "location")
    return "messages" in record and "id" in info and has_folder


def read(source: Source) -> Iterator[Record]:
    talk = Conversation("")
    for record in source.records():
        if table := text_at(record, "unread_table"):
            source.warn(
                f"Replies were skipped: only {table!r} has them, in a form that is not read."
            )
            continue
        if "messages" in record:
            run = _run(record)
            if run.id != talk.run:
                yield from talk.end_turn(is_provisional=True)
                talk = Conversation(run.id, own_tools=_TOOLS)
            yield run
            messages = record["messages"]
        else:
            messages = [record]
        for message in messages if isinstance(messages, list) else [messages]:
            if talk.run and text_at(message, "type"):
                yield from _version_2_message(talk, message, source)
            else:
                yield from _message(talk, message, source)
    yield from talk.end_turn(is_provisional=True)


def _run(export: Json) -> Run:
    info, title = export.get("info"), text_at(export, "info", "title")
    return Run(
        id=text_at(info, "id") or content_hash(objects_at(export, "messages")[:1]),
        title="" if _UNTITLED.fullmatch(title) else title,
        folder=text_at(info, "directory") or text_at(info, "location", "directory"),
        parent=text_at(info, "parentID"),
        updated_at=time_at(info, "time", "updated"),
    )


def _message(talk: Conversation, message: Json, source: Source) -> Iterator[Record]:
    info, parts = object_at(message, "info"), objects_at(message, "parts")
    if not talk.run or info.get("role") not in ("user", "assistant"):
        source.warn("A record was skipped: it is not a message of a session.")
        return
    if parts != message.get("parts"):
        source.warn(_DAMAGED_PART)
    key = _key(info, info["role"])
    if info["role"] == "assistant":
        yield from _reply(talk, key, info, parts, source)
        return
    typed = [text_at(part, "text") for part in parts if part.get("synthetic") is not True]
    text = "\n".join(filter(None, typed))
    # A prompt's summary retells the edits that followed it.
    raw = {"info": {name: info[name] for name in info if name != "summary"}, "parts": parts}
    yield from talk.prompt(content_hash(key, text), text, time_at(info, "time", "created"), raw)


def _version_2_message(talk: Conversation, message: Json, source: Source) -> Iterator[Record]:
    key, at = _key(message, message["type"]), time_at(message, "time", "created")
    match message["type"]:
        case "user":
            text = text_at(message, "text")
            yield from talk.prompt(content_hash(key, text), text, at, message)
        case "assistant":
            if objects_at(message, "content") != message.get("content"):
                source.warn(_DAMAGED_PART)
            info, parts = version2.reply_info(message), version2.reply_parts(message)
            yield from _reply(talk, key, info, parts, source)
        case "shell":
            yield from talk.user_command(key, text_at(message, "command"), at, message)
        case "compaction" if message.get("status") == "completed":
            yield from talk.compaction(key, text_at(message, "summary"), at, message)
        case _:
            warn_if_unread(source, message)


def _key(info: Json, role: str) -> str:
    # A fork copies its parent's messages under new ids, but with their times.
    return content_hash(dig(info, "time", "created") or info.get("id"), role)


def _reply(
    talk: Conversation, key: str, info: Json, parts: list[Json], source: Source
) -> Iterator[Record]:
    at, model = time_at(info, "time", "created"), text_at(info, "modelID")
    is_summary = info.get("summary") is True
    if is_summary:
        yield from talk.end_turn()
        talk.say(key, COMPACTED, at, info)
    yield from talk.answered_by(model)
    yield talk.spend(key, _usage(info.get("tokens")), at, model=model)
    for index, part in enumerate(parts):
        match part.get("type"):
            case "tool":
                yield from _call(talk, f"{key}:{index}", part, info)
            case "reasoning":
                talk.think(text_at(part, "text"))
            case "text":
                talk.say(key, text_at(part, "text"), time_at(part, "time", "start") or at, part)
            case _:
                warn_if_unread(source, part)
    error, ended = object_at(info, "error"), time_at(info, "time", "completed") or at
    if error.get("name") == "MessageAbortedError":
        yield from talk.interruption(f"{key}:end", ended, info)
    elif error:
        reason = text_at(error, "data", "message") or text_at(error, "name")
        yield from talk.failure(f"{key}:end", reason, ended, info)
    elif is_summary:
        yield from talk.end_turn()


def _usage(counts: object) -> Usage:
    usage = Usage(*(count_at(counts, name) for name in _COUNTS))
    return with_reasoning(usage, count_at(counts, "reasoning"), count_at(counts, "total"))


def _call(talk: Conversation, key: str, part: Json, info: Json) -> Iterator[Record]:
    state = object_at(part, "state")
    at = time_at(state, "time", "start") or time_at(info, "time", "created")
    tool, call_id = text_at(part, "tool"), text_at(part, "callID")
    call = talk.call(key, tool, state.get("input"), at, part, call_id=call_id)
    sub_agent = text_at(state, "metadata", "sessionId")
    yield call.changed(starts=(sub_agent,)) if sub_agent else call
    if state.get("status") in ("completed", "error"):
        yield _result(talk, call, state)


def _result(talk: Conversation, call: Step, state: Json) -> Result:
    text, metadata = first_text(state, "error", "output"), object_at(state, "metadata")
    result = talk.result(call.key, text, time_at(state, "time", "end"), None)
    if state["status"] == "error":
        return replace(result, failed=True, exit_code=None)
    if call.kind == "command":
        # A command that fails is completed too. One that was killed has no code.
        unknown = replace(result, failed=None, exit_code=None)
        return with_exit_code(unknown, integer_at(metadata, "exit"))
    before: dict[str, str | None] = {}
    if metadata.get("exists") is False:
        before = {edit.path: None for edit in call.edits}
    elif original := text_at(metadata, "filediff", "before"):
        before = {edit.path: original for edit in call.edits}
    return replace(result, failed=False, before=before)
