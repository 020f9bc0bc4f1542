"""Copilot Chat: a list of requests, each with a prompt and the rounds of calls that answered it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.model.records import Record, Result, Run, Step, Usage
from replay_tui.importers.formats.copilot_chat.change_log import chats_in, whole_chat_in
from replay_tui.importers.formats.copilot_chat.tools import (
    FAILURE,
    TOOLS,
    commands_run,
    edits_applied,
    result_text,
)
from replay_tui.importers.formats.editors import opened_folder
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import (
    content_text,
    dig,
    object_at,
    objects_at,
    text_at,
    time_at,
)
from replay_tui.importers.reading.outputs import split_exit_line, with_exit_code
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.usage import count_at, inclusive_usage

NAME = "copilot-chat"

_FIRST_FOLDER = re.compile(r"a workspace with the following folders:\n- (.*)")


def recognises(record: Json) -> bool:
    chat = whole_chat_in(record) or {}
    has_requests = any(
        "requestId" in each and "message" in each for each in objects_at(chat, "requests")
    )
    return has_requests or not chat.keys().isdisjoint(("responderUsername", "creationDate"))


def read(source: Source) -> Iterator[Record]:
    for chat in chats_in(source):
        if requests := objects_at(chat, "requests"):
            yield from _chat(chat, requests, source)


def _chat(chat: Json, requests: list[Json], source: Source) -> Iterator[Record]:
    # An export has no session id, and has to be the same run as the editor's own file.
    talk = Conversation(_key(requests[0]).removeprefix("request_"), own_tools=TOOLS)
    yield Run(id=talk.run, title=text_at(chat, "customTitle"), folder=_folder(requests, source))
    # The results of a request's last round may be kept with the next request.
    results = {
        call_id: result
        for request in requests
        for call_id, result in object_at(request, "result", "metadata", "toolCallResults").items()
    }
    for request in requests:
        raw = {name: request.get(name) for name in ("requestId", "timestamp", "message")}
        text, at = text_at(request, "message", "text"), time_at(request, "timestamp")
        # A button such as Continue sends a request too, which goes on with the prompt before it.
        add = talk.note if text_at(request, "confirmation") else talk.prompt
        yield from add(_key(request), text, at, raw)
        is_under_way = request is requests[-1] and not dig(request, "modelState", "completedAt")
        if "result" in request or not is_under_way:
            yield from _answer(talk, request, results, source)


def _key(request: Json) -> str:
    typed = request.get("message"), request.get("timestamp")
    return text_at(request, "requestId") or content_hash(*typed)


def _folder(requests: list[Json], source: Source) -> str:
    """Give the folder that the model was told of, or else the one that the window had open."""
    for request in requests:
        context = content_text(dig(request, "result", "metadata", "renderedGlobalContext"))
        if found := _FIRST_FOLDER.search(context):
            return found[1].strip()
    return opened_folder(source.path.absolute().parent.parent)


def _answer(talk: Conversation, request: Json, results: Json, source: Source) -> Iterator[Record]:
    key, model = _key(request), _model(request)
    yield from talk.answered_by(model)
    yield talk.spend(key, _usage(request), time_at(request, "timestamp"), model=model)
    rounds, ran = _rounds(request, source), commands_run(request)
    for number, round_ in enumerate(rounds):
        at = time_at(round_, "timestamp")
        talk.think(content_text(dig(round_, "thinking", "text")))
        talk.say(f"{key}:{number}", text_at(round_, "response"), at, round_)
        for index, made in enumerate(objects_at(round_, "toolCalls")):
            call_id, tool = text_at(made, "id"), text_at(made, "name")
            own_key = f"{key}:{number}:{index}"
            call = talk.call(own_key, tool, made.get("arguments"), at, made, call_id=call_id)
            line, code = ran[call.command].pop(0) if ran.get(call.command) else (call.command, None)
            yield call.changed(command=line)
            if call_id in results:
                yield _result(talk, call, result_text(results[call_id]), code)
    yield from talk.end_turn()
    error = object_at(request, "result", "errorDetails")
    if request.get("isCanceled") is True or error.get("code") == "canceled":
        yield from talk.interruption(f"{key}:end", None, error)
    elif error:
        yield from talk.failure(f"{key}:end", text_at(error, "message"), None, error)


def _model(request: Json) -> str:
    chosen = text_at(request, "modelId").removeprefix("copilot/")
    resolved = text_at(request, "result", "metadata", "resolvedModel")
    return resolved if chosen == "auto" and resolved else chosen


def _usage(request: Json) -> Usage:
    """Give the tokens of a request's last round, with the output of all rounds if it is known."""
    last = inclusive_usage(dig(request, "result", "usage") or dig(request, "result", "metadata"))
    return replace(last, output=count_at(request, "completionTokens") or last.output)


def _rounds(request: Json, source: Source) -> list[Json]:
    """List a request's rounds. One that has none gets a round of the words that were displayed."""
    displayed = objects_at(request, "response")
    if any("subAgentInvocationId" in part for part in displayed):
        source.warn("The calls of a sub-agent were skipped: their arguments were not recorded.")
    if rounds := objects_at(request, "result", "metadata", "toolCallRounds"):
        return rounds
    if any(part.get("kind") == "toolInvocationSerialized" for part in displayed):
        source.warn("The calls of a request were skipped: their arguments were not recorded.")
    return [{"response": "".join(text_at(p, "value") for p in displayed if "kind" not in p)}]


def _result(talk: Conversation, call: Step, text: str, code: int | None) -> Result:
    result = replace(talk.result(call.key, text, None, None), exit_code=None)
    if FAILURE.match(text):
        return replace(result, failed=True)
    if call.kind == "command":
        output, printed = split_exit_line(text)
        ended = replace(result, failed=None, output=output)
        return with_exit_code(ended, printed if code is None else code)
    created = [edit.path for edit in call.edits if call.tool == "create_file"]
    edits = edits_applied(call, text)
    return replace(result, failed=False, edits=edits, before=dict.fromkeys(created))
