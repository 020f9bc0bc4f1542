"""One session's calls, each put together from its item, its event and its output."""

import re
from dataclasses import replace
from typing import Any

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.records import Result, Step
from replay_tui.importers.formats.codex.background import Background
from replay_tui.importers.formats.codex.backlog import Backlog
from replay_tui.importers.formats.codex.code_mode import CodeMode
from replay_tui.importers.formats.codex.completions import Completion
from replay_tui.importers.formats.codex.line import Line
from replay_tui.importers.formats.codex.script import Script
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import (
    content_text,
    dig,
    embedded_json,
    first_text,
    text_at,
)

_HOSTED_CALLS = ("web_search_call", "image_generation_call")
_GREETS_SUB_AGENT = "You are the newly spawned agent."
_CIPHERTEXT = re.compile(r"gAAAAA[\w=-]{40,}")


class Calls:
    def __init__(self, talk: Conversation, backlog: Backlog) -> None:
        self._talk, self._backlog = talk, backlog
        self._completions: dict[str, Completion] = {}
        self.background = Background(talk)
        self.code_mode = CodeMode(talk, backlog, self.background)
        self.ids: set[str] = set()
        self.folder = ""

    def call(self, key: str, item: Json, arguments: Any, line: Line) -> None:
        step = self._talk.call(
            key,
            _tool_of(item),
            _without_ciphertext(embedded_json(arguments)),
            line.at,
            line.record,
            call_id=first_text(item, "call_id", "id"),
            folder=self.folder,
        )
        if self.code_mode.waited_for(step):
            step = replace(step, subject="for a script", is_poll=True)
        self._backlog.add(step)
        self.ids.add(key)
        if item["type"] in _HOSTED_CALLS:
            # The model's provider runs these, and no output follows.
            failed = item.get("status") in ("failed", "incomplete")
            self._backlog.add(replace(self._talk.result(key, "", None, None), failed=failed))
        elif script := Script.of(step):
            self.code_mode.scripts[key] = script

    def output(self, item: Json, line: Line) -> None:
        key, output = first_text(item, "call_id", "id"), item.get("output", item.get("tools"))
        text = text_at(output, "content") or content_text(output)
        # A sub-agent's copy answers the call that started it with words meant for itself.
        if text.startswith(_GREETS_SUB_AGENT):
            return
        if script := self.code_mode.scripts.get(key):
            self.code_mode.answer(script, text, line)
            return
        call = self._talk.unanswered.get(key)
        result = self._talk.result(key, text, line.at, line.record)
        if result.exit_code is None and dig(output, "success") is False:
            result = replace(result, failed=True)
        if call is None:
            self._backlog.add(result)
        elif script := self.code_mode.waited_for(call):
            self._backlog.add(replace(result, failed=False))
            self.code_mode.answer(script, text, line)
        else:
            self._backlog.add(*self._results(call, result, text))

    def complete(self, completion: Completion, line: Line) -> None:
        """Take the event of a call: a direct one, a script's, or one that went on running."""
        if completion.id in self._talk.unanswered:
            self._completions[completion.id] = completion
            return
        call, run, is_new = completion.as_call(), self._talk.run, completion.id not in self.ids
        if is_new and self.code_mode.spelling_out(call):
            self.code_mode.complete(completion, line)
        elif key := self.background.find(completion, call.command):
            result = completion.as_result(run, key, line)
            self._backlog.add(*self.background.end(completion, result))
        elif is_new and self.code_mode.scripts:
            self.code_mode.complete(completion, line)
        elif is_new and self._stands_alone(call, line):
            self._backlog.add(*self._talk.end_turn())
            step = self._talk.emit(replace(call, run=run, at=line.at, raw=line.record))
            self._backlog.add(step, completion.as_result(run, step.key, line))

    def _stands_alone(self, call: Step, line: Line) -> bool:
        """Tell whether an event is all that is recorded of a call."""
        # A patch that is sent through the shell has an event with another id, and a copy of a
        # parent's history may have its events without its calls.
        is_awaited = any(other.kind == call.kind for other in self._talk.unanswered.values())
        return bool(call.key) and not is_awaited and not line.is_copy

    def _results(self, call: Step, result: Result, text: str) -> list[Result]:
        """Add what a direct call's event says to what its output does."""
        completion = self._completions.pop(call.key, None)
        if call.tool == "write_stdin":
            return self.background.polled(call, result)
        if call.kind == "agent":
            result = replace(result, started_run=text_at(embedded_json(text), "agent_id"))
        session = self._talk.outcome_in(text, call.kind).session if result.failed is None else None
        if session is not None:
            running = self.background.start(call, result, session)
            if completion is None:
                return [running]
            result = replace(result, output=completion.output or result.output)
            return self.background.end(completion, _confirmed(result, completion))
        return [_confirmed(result, completion) if completion else result]


def _confirmed(result: Result, completion: Completion) -> Result:
    if completion.was_declined:
        return replace(result, failed=True, exit_code=None, was_declined=True)
    if result.exit_code is not None:
        return result
    return replace(
        result,
        failed=completion.failed or bool(result.failed),
        exit_code=completion.exit_code,
        started_run=result.started_run or completion.started_run,
    )


def _tool_of(item: Json) -> str:
    name, namespace = text_at(item, "name"), text_at(item, "namespace")
    if namespace.startswith("mcp__") and not name.startswith("mcp__"):
        return f"{namespace.removesuffix('__')}__{name}"
    return name or text_at(item, "type").removesuffix("_call")


def _without_ciphertext(arguments: Any) -> Any:
    """Leave out a message between agents that only the model's provider can read."""
    if _CIPHERTEXT.fullmatch(text_at(arguments, "message")):
        return {name: value for name, value in arguments.items() if name != "message"}
    return arguments
