"""A chat from Cursor's editor, as `database` gives it: a header, and a record for each message."""

from collections.abc import Iterator
from dataclasses import replace

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.base.paths import join
from replay_tui.core.base.text import split_lines
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.records import Record, Result, Run, Step
from replay_tui.importers.formats.cursor.tools import TOOLS, output_of
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import (
    dig,
    embedded_json,
    integer_at,
    object_at,
    objects_at,
    path_of_uri,
    text_at,
    time_at,
)
from replay_tui.importers.reading.outputs import with_exit_code
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.tools import path_of
from replay_tui.importers.reading.usage import inclusive_usage

_FROM_THE_USER = 1
_ENDED = ("completed", "error", "cancelled", "rejected", "skipped")


def recognises(record: Json) -> bool:
    return "composerId" in record and "originalFileStates" in record


def read(header: Json, messages: Iterator[Json], source: Source) -> Iterator[Record]:
    chat = _Chat(header)
    yield Run(
        id=chat.talk.run,
        title=text_at(header, "name"),
        folder=text_at(header, "folder"),
        parent=text_at(header, "subagentInfo", "parentComposerId"),
        origin=text_at(header, "subagentInfo", "toolCallId"),
        updated_at=time_at(header, "lastUpdatedAt"),
        has_two_forms=True,
    )
    for message in messages:
        if "lost" in message:
            source.warn("A message was skipped: its row is missing or damaged.")
        else:
            yield from chat.take(message)
    yield from chat.talk.end_turn(is_provisional=True)


class _Chat:
    def __init__(self, header: Json) -> None:
        run = text_at(header, "composerId") or content_hash(header)
        self.talk = Conversation(run, own_tools=TOOLS)
        self._model = text_at(header, "modelConfig", "modelName")
        self._folder = text_at(header, "folder")
        states = object_at(header, "originalFileStates")
        self._unedited = {join("", path_of_uri(uri)): state for uri, state in states.items()}

    def take(self, message: Json) -> Iterator[Record]:
        talk, at = self.talk, time_at(message, "createdAt")
        key = text_at(message, "bubbleId") or content_hash(message)
        self._model = text_at(message, "modelInfo", "modelName") or self._model
        if message.get("type") == _FROM_THE_USER:
            yield from talk.prompt(key, text_at(message, "text"), at, message)
            return
        yield from talk.answered_by(self._model)
        yield talk.spend(key, inclusive_usage(message.get("tokenCount")), at, model=self._model)
        talk.think(text_at(message, "thinking", "text"))
        talk.say(key, text_at(message, "text"), at, message)
        made = object_at(message, "toolFormerData")
        if tool := text_at(made, "name"):
            arguments = embedded_json(made.get("rawArgs")) or made.get("params")
            call = talk.call(key, tool, arguments, at, message, call_id=text_at(made, "toolCallId"))
            yield call
            if made.get("status") in _ENDED:
                yield self._result(call, message)

    def _result(self, call: Step, message: Json) -> Result:
        made = object_at(message, "toolFormerData")
        answer = embedded_json(made.get("result"))
        status = text_at(made, "additionalData", "status")
        result = replace(self.talk.result(call.key, output_of(made), None, None), exit_code=None)
        decisions = (made["status"], status, made.get("userDecision"))
        if "rejected" in decisions or dig(answer, "rejected") is True:
            return replace(result, failed=True, output="The user rejected this call.")
        has_failed = made["status"] != "completed" or status == "error"
        if call.kind == "command":
            codes = (integer_at(answer, name) for name in ("exitCodeV2", "exitCode"))
            # For the older tool, `success` says only that the command was started.
            is_known = has_failed or (status == "success" and call.tool != "run_terminal_cmd")
            ended = replace(result, failed=has_failed if is_known else None)
            return with_exit_code(ended, next((code for code in codes if code is not None), None))
        if has_failed or dig(answer, "applyFailed") is True:
            return replace(result, failed=True)
        return self._with_files(replace(result, failed=False), call, message)

    def _with_files(self, result: Result, call: Step, message: Json) -> Result:
        """Add each edited file as it was, and the edit itself where the arguments lack it."""
        edits, before = call.edits, dict[str, str | None]()
        for edit in call.edits:
            # The chat keeps a file only as it was before its first edit.
            if state := self._unedited.pop(join(self._folder, edit.path), None):
                is_new = dig(state, "isNewlyCreated") is True
                if is_new or text_at(state, "content"):
                    before[edit.path] = None if is_new else text_at(state, "content")
        path = path_of(call)
        if edits == (Edit(path),):
            answer = embedded_json(dig(message, "toolFormerData", "result"))
            edits = tuple(_chunk(path, each) for each in objects_at(answer, "diff", "chunks"))
            if not edits and integer_at(answer, "numLinesInFile") == 0:
                # Cursor gives up on a slow diff, but the sketch of a new file is all of it.
                edits = (Edit(path, new=text_at(call.arguments, "code_edit"), action="write"),)
            if "afterContent" in message:
                edits = (Edit(path, new=text_at(message, "afterContent"), action="write"),)
                before[path] = text_at(message, "beforeContent") or None
        return replace(result, edits=edits, before=before)


def _chunk(path: str, chunk: Json) -> Edit:
    """Read a piece of a diff in which each line starts with its sign and a space."""
    lines = split_lines(text_at(chunk, "diffString"))
    old = "".join(f"{line[2:]}\n" for line in lines if not line.startswith("+"))
    new = "".join(f"{line[2:]}\n" for line in lines if not line.startswith("-"))
    if old and new:
        # Cursor counts what follows a file's last newline as a line, even in an empty file.
        old, new = old.removesuffix("\n"), new.removesuffix("\n")
    return Edit(path, old, new, line=integer_at(chunk, "newStart"))
