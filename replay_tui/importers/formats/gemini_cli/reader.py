"""Gemini CLI: a chat recording. It is one document, or JSON Lines that update earlier lines."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace

from replay_tui.core.base.jsontext import Json, content_hash, encode
from replay_tui.core.model.records import Record, Result, Run, Step, Usage
from replay_tui.importers.formats.gemini_cli.chat import FINISHED, Chat
from replay_tui.importers.formats.gemini_cli.copies import words_in
from replay_tui.importers.formats.gemini_cli.outputs import (
    files_before,
    response_text,
    unwrap,
    workspace_in,
)
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import (
    dig,
    first_text,
    objects_at,
    text_at,
    time_at,
)
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.usage import count_at, inclusive_usage

NAME = "gemini-cli"

_ABSOLUTE_PATH = re.compile(r"""(?:(?<![\w/.])/|\b[A-Za-z]:\\)[^\n"'`]{1,300}""")
_PATH_END = re.compile(r"[\\/\s]|\.?$")
_CHARACTERS_SEARCHED = 1000


def recognises(record: Json) -> bool:
    if "sessionId" in record and "projectHash" in record:
        return "messages" in record or "startTime" in record
    return record.get("type") == "gemini" and "id" in record and "timestamp" in record


def lost_header(opening: bytes, session: str) -> Json | None:
    """Name a chat that Entire has split, since it then keeps only the messages."""
    is_split = opening.startswith(b'{"messages":')
    return {"sessionId": session, "projectHash": "", "messages": []} if is_split else None


def read(source: Source) -> Iterator[Record]:
    chat = Chat()
    for record in source.records():
        known = text_at(chat.facts, "sessionId")
        if known and text_at(record, "sessionId") not in ("", known):
            yield from _run(chat, source)
            chat = Chat()
        chat.apply(record, source)
    yield from _run(chat, source)


def _run(chat: Chat, source: Source) -> Iterator[Record]:
    if not chat.messages:
        return
    session = text_at(chat.facts, "sessionId") or content_hash(next(iter(chat.messages)))
    models = (text_at(message, "model") for message in chat.messages.values())
    is_sub_agent = chat.facts.get("kind") == "subagent"
    yield Run(
        id=session,
        model=next(filter(None, models), ""),
        updated_at=time_at(chat.facts, "lastUpdated"),
        folder=_folder(chat),
        # Only its folder's name says whose sub-agent it is.
        parent=source.path.absolute().parent.name if is_sub_agent else "",
    )
    yield from (Run(id=session, title=summary) for summary in chat.summaries)
    talk = Conversation(session, unwrappers=(unwrap,))
    came_after: dict[str, str] = {}
    originals = chat.copies.originals
    for position, (key, message) in enumerate(chat.messages.items()):
        if position in chat.rewinds or message.get("type") == "user":
            yield from talk.end_turn()
        replaced = chat.rewinds.get(position, "")
        talk.rewound_to = came_after.get(originals.get(replaced) or replaced, talk.rewound_to)
        came_after[key] = talk.rewound_to or talk.last_key
        if key not in originals:
            yield from _message(talk, key, message, chat.calls[key])
    yield from talk.end_turn(is_provisional=True)


def _message(
    talk: Conversation, key: str, message: Json, calls: dict[str, Json]
) -> Iterator[Record]:
    at = time_at(message, "timestamp")
    text = words_in(message.get("displayContent") or message.get("content"))
    raw = {name: value for name, value in message.items() if name != "toolCalls"}
    if message.get("type") == "user":
        yield from talk.prompt(key, text, at, raw)
    elif message.get("type") != "gemini":
        yield from talk.note(key, text, at, raw)
    else:
        counts, model = message.get("tokens"), text_at(message, "model")
        usage = inclusive_usage(counts) + Usage(output=count_at(counts, "thoughts"))
        yield talk.spend(key, usage, at, model=model, response_id=text_at(message, "id"))
        for thought in objects_at(message, "thoughts"):
            talk.think(f"{text_at(thought, 'subject')}\n{text_at(thought, 'description')}")
        talk.say(key, text, at, raw)
    for call_key, call in calls.items():
        step = talk.call(
            call_key,
            text_at(call, "name"),
            call.get("args"),
            time_at(call, "timestamp") or at,
            call,
            call_id=text_at(call, "id"),
        )
        yield step
        if call.get("status") in FINISHED or call.get("result"):
            yield _result(talk, step, call)


def _output(call: Json) -> str:
    result = call.get("result")
    parts = result if isinstance(result, list) else [result]
    texts = [response_text(dig(part, "functionResponse")) for part in parts]
    return "\n".join(filter(None, [*texts, words_in(result)])) or text_at(call, "resultDisplay")


def _result(talk: Conversation, step: Step, call: Json) -> Result:
    result = talk.result(step.key, _output(call), None, None)
    return replace(
        result,
        failed=call.get("status") in ("error", "cancelled")
        or bool(result.exit_code)
        or (step.kind == "command" and bool(result.failed)),
        before=files_before(step.edits, call.get("resultDisplay"), result.output),
        started_run=text_at(call, "agentId"),
    )


def _folder(chat: Chat) -> str:
    """Work out the project's folder from its hash and the paths that the session mentions."""
    calls = [call for calls in chat.calls.values() for call in calls.values()]
    paths = [first_text(c.get("args"), "file_path", "absolute_path", "dir_path") for c in calls]
    outputs = [_output(call)[:_CHARACTERS_SEARCHED] for call in calls]
    opening = words_in(next(iter(chat.messages.values())).get("content"))[:_CHARACTERS_SEARCHED]
    for text in (opening, *paths, *outputs):
        for path in _ABSOLUTE_PATH.findall(text):
            for end in _PATH_END.finditer(path, 1):
                folder: str = path[: end.start()]
                if hashlib.sha256(encode(folder)).hexdigest() == chat.facts.get("projectHash"):
                    return folder
    for path, output in zip(paths, outputs, strict=True):
        if output.startswith("Successfully") and (whole := _ABSOLUTE_PATH.search(output)):
            folder, found, _ = whole[0].rpartition(f"/{path}")
            if path and found:
                return folder
    return workspace_in(opening)
