"""mini-swe-agent: chat messages, in a document or a bare list. Its one tool is the shell."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.model.records import Record, Result, Run
from replay_tui.importers.formats.interface import Format
from replay_tui.importers.identity import KeyChain, with_unique_id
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
from replay_tui.importers.reading.outputs import with_exit_code
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.unread import warn_if_unread

NAME = "mini-swe-agent"

_SUBMITS = re.compile("COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT|MINI_SWE_AGENT_FINAL_OUTPUT")
# The instructions show which block the harness runs. It is the plain one if they show no other.
_BLOCKS = {
    "```mswea_bash_command": re.compile(r"(?s)```mswea_bash_command[ \t\r]*\n(.*?)\n```"),
    "<mswea_bash_command>": re.compile(r"(?s)<mswea_bash_command>(.*?)</mswea_bash_command>"),
    "<bash_code>": re.compile(r"(?s)<bash_code>(.*?)</bash_code>"),
    "": re.compile(r"(?s)```bash[ \t\r]*\n(.*?)\n```"),
}
_NEW_TASK = "The user added a new task: "


def recognises(record: Json) -> bool:
    if text_at(record, "trajectory_format").startswith(NAME):
        return True
    messages = objects_at(record, "messages")[:10] or [record]
    return bool(dig(record, "info", "mini_version")) or any(map(_is_from_harness, messages))


def _is_from_harness(message: Json) -> bool:
    # Codex's early rollouts are bare messages too, but typed ones.
    if message.get("role") not in ("system", "user", "tool") or "type" in message:
        return False
    text = _text(message)
    return text.startswith("<returncode>") or bool(_SUBMITS.search(text))


def read(source: Source) -> Iterator[Record]:
    bare: list[Json] = []
    for record in source.records():
        if isinstance(record.get("messages"), list):
            if len(objects_at(record, "messages")) < len(record["messages"]):
                source.warn("A message was skipped: it is not a JSON object.")
            yield from _run(objects_at(record, "messages"), object_at(record, "info"), source)
        elif record.keys() & {"role", "type", "output"}:
            bare.append(record)
        else:
            source.warn("A record was skipped: it has no messages.")
    if bare:
        yield from _run(bare, {}, source)


def _run(messages: list[Json], info: Json, source: Source) -> Iterator[Record]:
    first_reply = next((i for i, message in enumerate(messages) if _is_reply(message)), None)
    if first_reply is None:
        if not source.is_live:
            source.warn("A run was skipped: the agent has not replied in it.")
        return
    name = content_hash([_identity(message) for message in messages[: first_reply + 1]])
    run = Run(
        id=name,
        model=text_at(info, "config", "model", "model_name")
        or text_at(_response(messages[first_reply]), "model"),
        folder=text_at(info, "config", "environment", "cwd"),
    )
    instructions = "".join(map(_text, messages[:first_reply]))
    block = next(pattern for mark, pattern in _BLOCKS.items() if mark in instructions)
    reader = _Reader(name, block, _time(messages[first_reply]), source)
    yield from with_unique_id(run, name, (record for m in messages for record in reader.take(m)))


def _is_reply(message: Json) -> bool:
    return message.get("role") == "assistant" or isinstance(message.get("output"), list)


def _response(message: Json) -> Json:
    """Give the model's response. With the Responses API, that is the message itself."""
    return object_at(message, "extra", "response") or message


def _text(message: Json) -> str:
    if isinstance(message.get("output"), list):
        return content_text([item.get("content") for item in objects_at(message, "output")])
    return content_text(message.get("content", message.get("output")))


def _time(message: Json) -> datetime | None:
    stamped = time_at(message, "extra", "timestamp") or time_at(message, "timestamp")
    return stamped or time_at(_response(message), "created")


def _identity(message: Json) -> list[object]:
    return [_text(message), message.get("tool_calls"), _response(message).get("id")]


class _Reader:
    def __init__(
        self, run: str, block: re.Pattern[str], first_request: datetime | None, source: Source
    ) -> None:
        self._source = source
        self._talk = Conversation(run)
        self._keys = KeyChain()
        self._block = block
        self._first_request = first_request
        self._has_replied = False

    def take(self, message: Json) -> Iterator[Record]:
        talk, text, at = self._talk, _text(message), _time(message)
        key = self._keys.next(_identity(message))
        if _is_reply(message):
            yield from self._reply(message, key)
        elif message.get("role") == "system":
            return
        elif call := self._answered_call(message):
            yield self._result(call, message)
        elif message.get("role") == "exit":
            status = text_at(message, "extra", "exit_status")
            yield from talk.note(key, f"Ended: {status}\n\n{text}", at, message)
        elif not self._has_replied:
            yield from talk.prompt(key, text, at or self._first_request, message)
        elif text.startswith(_NEW_TASK):
            yield from talk.prompt(key, text.removeprefix(_NEW_TASK), at, message)
        else:
            yield from talk.note(key, text, at, message)

    def _reply(self, message: Json, key: str) -> Iterator[Record]:
        talk, text, at = self._talk, _text(message), _time(message)
        self._has_replied = True
        talk.unanswered.clear()
        yield talk.spend_on(key, _response(message), at)
        commands = self._commands(message)
        words = self._block.sub("", text) if commands else text
        words = words.strip().removeprefix("THOUGHT:")
        if not commands:
            warn_if_unread(self._source, message)
            yield from talk.note(key, words, at, message)
            return
        talk.think(text_at(message, "reasoning_content"))
        talk.think(words)
        for index, (call_id, command) in enumerate(commands):
            arguments = {"command": command.strip()}
            yield talk.call(f"{key}#{index}", "bash", arguments, at, message, call_id=call_id)

    def _commands(self, message: Json) -> list[tuple[str, str]]:
        """List a reply's commands, each with its call's id if it has one."""
        if actions := objects_at(message, "extra", "actions"):
            return [(text_at(a, "tool_call_id"), text_at(a, "command")) for a in actions]
        if calls := objects_at(message, "tool_calls"):
            arguments = (embedded_json(dig(call, "function", "arguments")) for call in calls)
            pairs = zip(calls, arguments, strict=True)
            return [(text_at(call, "id"), text_at(given, "command")) for call, given in pairs]
        blocks = self._block.findall(_text(message))
        return [("", blocks[0])] if len(blocks) == 1 else []

    def _answered_call(self, message: Json) -> str:
        call_id = first_text(message, "tool_call_id", "call_id")
        for key, call in self._talk.unanswered.items():
            if message.get("role") == "exit":
                if _SUBMITS.search(call.command):
                    return key
            elif call_id in ("", call.call_id):
                return key
        return ""

    def _result(self, key: str, message: Json) -> Result:
        is_submission = _SUBMITS.search(self._talk.unanswered[key].command)
        result = self._talk.result(key, _text(message), _time(message), message)
        extra = object_at(message, "extra")
        code = integer_at(extra, "returncode")
        if code is not None:
            output = "\n".join(text_at(extra, name) for name in ("raw_output", "exception_info"))
            output = output.rstrip() or result.output
            result = with_exit_code(replace(result, output=output), code)
        # Submitting ends the run before the command's own code is noted.
        if is_submission and (result.failed is None or "was not executed" in result.output[:200]):
            return replace(result, failed=False, exit_code=None)
        if dig(extra, "interrupt_type") or result.output.startswith("Command not executed"):
            return replace(result, failed=True)
        return result


FORMAT = Format(NAME, recognises, read)
