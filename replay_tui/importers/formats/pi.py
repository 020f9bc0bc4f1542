"""Pi: JSON Lines of a header, and then entries that form a tree."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.model.records import Record, Result, Run, Step, TitleRank, Usage
from replay_tui.importers.formats.interface import Format, ProjectSearch, folder_from
from replay_tui.importers.reading.branches import Branches
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import (
    content_text,
    object_at,
    objects_at,
    text_at,
    time_at,
)
from replay_tui.importers.reading.outputs import split_exit_line
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.tools import as_search, path_of
from replay_tui.importers.reading.unread import warn_if_unread
from replay_tui.importers.reading.usage import count_at

NAME = "pi"

_TOOLS = {"find": as_search}
_SKILL = re.compile(r'(?s)<skill name="([^"]+)" location="[^"]+">\n.*?\n</skill>')


def recognises(entry: Json) -> bool:
    if entry.get("type") == "session":
        return {"id", "cwd", "timestamp"} <= entry.keys()
    return entry.get("type") == "message" and "stopReason" in object_at(entry, "message")


def read(source: Source) -> Iterator[Record]:
    session: _Session | None = None
    for entry in source.records():
        is_header = entry.get("type") == "session"
        if is_header or session is None:
            yield from session.end() if session else ()
            session = _Session((text_at(entry, "id") if is_header else "") or content_hash(entry))
            yield Run(id=session.id, folder=text_at(entry, "cwd"))
        if not is_header:
            yield from session.take(entry, source)
    yield from session.end() if session else ()


class _Session:
    def __init__(self, session_id: str) -> None:
        self.id = session_id
        self._talk = Conversation(session_id, own_tools=_TOOLS)
        self._branches = Branches(self._talk)

    def take(self, entry: Json, source: Source) -> Iterator[Record]:
        talk, message, at = self._talk, object_at(entry, "message"), time_at(entry, "timestamp")
        yield from self._branches.go_to(text_at(entry, "id"), text_at(entry, "parentId"))
        # Early files have no ids, and get them when they are resumed.
        key = content_hash(entry.get("timestamp"), message.get("content") or entry.get("summary"))
        match text_at(message, "role") or text_at(entry, "type"):
            case "user":
                text = _as_typed(content_text(message.get("content")))
                yield from talk.prompt(key, text, at, entry)
            case "assistant":
                yield from self._reply(key, entry)
            case "toolResult":
                yield self._result(entry)
            case "bashExecution":
                ran = f"{text_at(message, 'command')}\n\n{text_at(message, 'output')}"
                yield from talk.user_command(key, ran, at, entry)
            case "compaction":
                yield from talk.compaction(key, text_at(entry, "summary"), at, entry)
            case "branch_summary":
                text = f"Left a branch.\n\n{text_at(entry, 'summary')}"
                yield from talk.note(key, text, at, entry)
            case "session_info":
                title = text_at(entry, "name")
                yield Run(id=self.id, title=title, title_rank=TitleRank.CHOSEN_BY_USER)
            case _:
                warn_if_unread(source, entry)

    def end(self) -> Iterator[Record]:
        yield from self._talk.end_turn(is_provisional=True)

    def _reply(self, key: str, entry: Json) -> Iterator[Record]:
        talk, message, at = self._talk, object_at(entry, "message"), time_at(entry, "timestamp")
        counts, model = message.get("usage"), text_at(message, "model")
        usage = Usage(
            *(count_at(counts, n) for n in ("input", "output", "cacheRead", "cacheWrite"))
        )
        yield from talk.answered_by(model if usage.tokens else "")
        yield talk.spend(key, usage, at, model=model, response_id=text_at(message, "responseId"))
        ending = text_at(message, "stopReason")
        for index, block in enumerate(objects_at(message, "content")):
            talk.think(text_at(block, "thinking"))
            talk.say(key, text_at(block, "text"), at, entry)
            if block.get("type") == "toolCall":
                call_id, tool = text_at(block, "id"), text_at(block, "name")
                own_key = f"{key}:{index}"
                call = talk.call(own_key, tool, block.get("arguments"), at, entry, call_id=call_id)
                yield _never_run(call) if ending in ("aborted", "error") else call
        if ending == "aborted":
            yield from talk.interruption(f"{key}:end", at, entry)
        elif ending == "error":
            yield from talk.failure(f"{key}:end", text_at(message, "errorMessage"), at, entry)

    def _result(self, entry: Json) -> Result:
        message = object_at(entry, "message")
        call_id, text = text_at(message, "toolCallId"), content_text(message.get("content"))
        key = self._talk.key_of(call_id)
        result = self._talk.result(key, text, time_at(entry, "timestamp"), entry)
        if message.get("isError") is not True:
            return replace(result, failed=False, exit_code=None)
        output, code = split_exit_line(text)
        return replace(
            result, failed=True, output=output.removeprefix("(no output)"), exit_code=code
        )


def _as_typed(prompt: str) -> str:
    """Put the command `/skill:NAME` back in the place of the text to which Pi expanded it."""
    skill = _SKILL.match(prompt)
    return f"/skill:{skill[1]} {prompt[skill.end() :].strip()}" if skill else prompt


def _never_run(call: Step) -> Step:
    """Take the effects from a call of a reply that was cut short, since Pi runs none of those."""
    subject = f"(never ran) {call.command or path_of(call)}"
    return call.changed(kind="other", subject=subject, command="", edits=(), reads=())


def folders() -> list[Path]:
    return [folder_from("PI_CODING_AGENT_DIR", "~/.pi/agent") / "sessions"]


def find(sessions: Path, search: ProjectSearch) -> Iterator[Path]:
    for folder in search.likely_folders(sessions):
        yield from search.started_here(folder.glob("*.jsonl"), "cwd")


FORMAT = Format(
    NAME,
    recognises,
    read,
    folders=folders,
    find=find,
    session_files=lambda sessions, session: sessions.glob(f"*/*_{session}.jsonl"),
    # A fork copies its parent's entries with their ids.
    origin=lambda path, peek: peek(path, "parentId"),
)
