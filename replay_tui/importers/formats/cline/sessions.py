"""A session of Cline 4 or later: one document of messages, with calls joined to results by id."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.records import Record, Result, Run
from replay_tui.importers.formats.cline.tools import TOOLS
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import (
    blocks_of,
    content_text,
    embedded_json,
    first_text,
    objects_at,
    text_at,
    time_at,
)
from replay_tui.importers.reading.outputs import split_exit_line
from replay_tui.importers.reading.side_files import object_in
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.unread import warn_if_unread
from replay_tui.importers.reading.usage import inclusive_usage

_TYPED = re.compile(r"(?s)\s*<user_input[^<>]*>(.*)</user_input>\s*")
_MODE_NOTICE = re.compile(r"<mode_notice>[^<>]*</mode_notice>")
_FOLDER_IN_PROMPT = re.compile(r"Working Directory: (.+)")


def recognises(record: Json) -> bool:
    is_own = "updated_at" in record or any("ts" in each for each in objects_at(record, "messages"))
    return is_own and "sessionId" in record and "messages" in record


def folder_of_session(path: Path) -> str:
    return text_at(_manifest_of(path), "cwd")


def _manifest_of(path: Path) -> Json:
    """Read the file that describes a session. A sub-agent's is that of the folder's session."""
    own = object_in(path.with_name(f"{path.name.partition('.')[0]}.json"))
    return own or object_in(path.with_name(f"{path.absolute().parent.name}.json"))


def read(document: Json, source: Source) -> Iterator[Record]:
    messages, manifest = objects_at(document, "messages"), _manifest_of(source.path)
    session = text_at(document, "sessionId") or content_hash(messages[:1])
    parent, is_sub_agent, _ = session.partition("__")
    told = _FOLDER_IN_PROMPT.search(text_at(document, "system_prompt"))
    yield Run(
        id=session,
        title="" if is_sub_agent else text_at(manifest, "metadata", "title"),
        folder=text_at(manifest, "cwd") or (told[1].strip() if told else ""),
        parent=parent if is_sub_agent else "",
    )
    talk = Conversation(session, own_tools=TOOLS)
    for position, message in enumerate(messages):
        # A fork copies its parent's messages with their times.
        key = content_hash(message.get("ts") or position, message.get("content"))
        if message.get("role") == "assistant":
            yield from _reply(talk, key, message)
        elif message.get("role") == "user":
            yield from _user_message(talk, key, message)
        else:
            warn_if_unread(source, message)
    yield from talk.end_turn(is_provisional=True)


def _reply(talk: Conversation, key: str, message: Json) -> Iterator[Record]:
    at, model = time_at(message, "ts"), text_at(message, "modelInfo", "id")
    yield from talk.answered_by(model)
    yield talk.spend(key, inclusive_usage(message.get("metrics")), at, model=model)
    for index, block in enumerate(blocks_of(message.get("content"))):
        talk.think(text_at(block, "thinking"))
        talk.say(key, text_at(block, "text"), at, message)
        if block.get("type") == "tool_use":
            tool, call_id = text_at(block, "name"), text_at(block, "id")
            yield talk.call(f"{key}:{index}", tool, block.get("input"), at, block, call_id=call_id)


def _user_message(talk: Conversation, key: str, message: Json) -> Iterator[Record]:
    at, blocks = time_at(message, "ts"), blocks_of(message.get("content"))
    yield from (_result(talk, block, at) for block in blocks if block.get("type") == "tool_result")
    text = "\n".join(filter(None, (text_at(block, "text") for block in blocks)))
    if text.startswith("[SYSTEM] ") or text_at(message, "metadata", "displayRole") == "system":
        yield from talk.note(key, text, at, message)
        return
    text = _MODE_NOTICE.sub("", text)
    typed = _TYPED.fullmatch(text)
    yield from talk.prompt(key, typed[1] if typed else text, at, message)


def _result(talk: Conversation, block: Json, at: datetime | None) -> Result:
    """Join what a call gave for each of its files or commands. It fails if any of them did."""
    content = embedded_json(block.get("content"))
    parts = [p for p in objects_at(content) or objects_at([content]) if "success" in p]
    failures = [first_text(part, "error", "result") for part in parts if not part["success"]]
    texts = (content_text(part.get(name)) for part in parts for name in ("result", "error"))
    text = "\n".join(filter(None, texts)) if parts else content_text(block.get("content"))
    if block.get("is_error") is True:
        text = text_at(content, "error") or text
    key = talk.key_of(text_at(block, "tool_use_id"))
    call = talk.unanswered.get(key)
    result = talk.result(key, text, at, block)
    if call and call.tool == "editor" and text.startswith("File created successfully"):
        # Where there is no file, the editor creates one, whatever it was told to replace.
        created = tuple(Edit(edit.path, new=edit.new, action="create") for edit in call.edits)
        result = replace(result, edits=created)
    if failures or block.get("is_error") is True:
        codes = (split_exit_line(line)[1] for each in failures for line in each.split("\n"))
        return replace(result, failed=True, exit_code=next(filter(None, codes), None))
    return replace(result, failed=False, exit_code=None) if parts else result
