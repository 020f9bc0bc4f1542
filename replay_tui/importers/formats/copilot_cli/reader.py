"""Copilot CLI: JSON Lines of events. Those of its sub-agents are in the same file."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.base.text import one_line
from replay_tui.core.model.records import Record, Result, Run, Step
from replay_tui.importers.formats.copilot_cli.totals import Totals
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import (
    first_text,
    integer_at,
    object_at,
    text_at,
    time_at,
)
from replay_tui.importers.reading.outputs import EXIT_CODE, with_exit_code
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.tools import (
    as_poll,
    as_read,
    as_search,
    as_typing,
    as_write,
    tool_table,
)
from replay_tui.importers.reading.unread import warn_if_unread
from replay_tui.importers.reading.usage import count_at

NAME = "copilot-cli"


def _as_input(call: Step) -> Step:
    return as_typing(call, text_at(call.arguments, "input"))


_TOOLS = tool_table(
    {
        as_read: "view",
        as_write: "create",
        as_search: "rg",
        as_poll: "read_bash read_powershell",
        _as_input: "write_bash write_powershell",
    }
)
_EVENTS = ("session.start", "user.message", "assistant.message", "tool.execution_start")
# These may quote calls and prompts that have events of their own.
_BOOKKEEPING = ("hook.", "permission.", "system.", "session.", "assistant.", "external_tool.")
_EXITED = re.compile(rf"<(?:exited|shellId: \S+ completed) with exit code {EXIT_CODE}>")
_STILL_RUNNING = re.compile(
    r"<command (?:with shellId: (\S+) is still running|started in .*shellId: ([^\s>]+)).*>"
)
# Early versions add this to what the user typed.
_CLOCK = re.compile(r"\n\n<current_datetime>[^<>]*</current_datetime>\Z")


def recognises(event: Json) -> bool:
    return event.get("type") in _EVENTS and isinstance(event.get("data"), dict)


def read(source: Source) -> Iterator[Record]:
    session: _Session | None = None
    for event in source.records():
        is_start = event.get("type") == "session.start"
        if is_start or session is None:
            yield from session.end() if session else ()
            session = _Session(event)
            yield session.run
        if not is_start:
            yield from session.take(event, source)
    yield from session.end() if session else ()


class _Running(NamedTuple):
    command: str
    result_so_far: Result


class _Session:
    def __init__(self, start: Json) -> None:
        context = object_at(start, "data", "context")
        self.run = Run(
            id=text_at(start, "data", "sessionId") or content_hash(start),
            folder=text_at(context, "cwd"),
            branch=text_at(context, "branch"),
            commit=text_at(context, "headCommit"),
        )
        self._main = Conversation(self.run.id, own_tools=_TOOLS)
        self._sub_agents: dict[str, Conversation] = {}
        """By the id of the call that started each."""
        self._starting_calls: dict[str, str] = {}
        """By the sub-agent's own id, which newer versions put on its events instead."""
        self._calls: dict[str, tuple[Conversation, Step]] = {}
        self._running: dict[str, _Running] = {}
        """The commands that outlasted their calls, by their shells' ids."""
        self._totals = Totals(self.run.id)

    def take(self, event: Json, source: Source) -> Iterator[Record]:
        kind, data = text_at(event, "type"), object_at(event, "data")
        at = time_at(event, "timestamp")
        key, agent = text_at(event, "id") or content_hash(event), text_at(event, "agentId")
        if kind == "subagent.started" and agent:
            self._starting_calls[agent] = text_at(data, "toolCallId")
        started_by = text_at(data, "parentToolCallId") or self._starting_calls.get(agent, agent)
        if started_by and started_by not in self._sub_agents:
            yield from self._start_sub_agent(started_by)
        talk = self._sub_agents.get(started_by, self._main)
        yield from talk.answered_by(first_text(data, "model", "currentModel"))
        match kind:
            case "user.message" if talk is self._main:
                add = talk.prompt if data.get("source") in (None, "user") else talk.note
                yield from add(key, _CLOCK.sub("", text_at(data, "content")), at, event)
            # A sub-agent's first message repeats the brief, which its call has given already.
            case "user.message" if talk.last_key != "brief":
                yield from talk.note(key, text_at(data, "content"), at, event)
            case "assistant.message":
                self._totals.replies += 1
                talk.unspent_tokens += count_at(data, "outputTokens")
                talk.think(text_at(data, "reasoningText"))
                talk.say(key, text_at(data, "content"), at, event)
            case "tool.execution_start":
                yield self._call(talk, key, event)
            case "tool.user_requested":
                ran = text_at(data, "arguments", "command")
                yield from talk.user_command(key, ran, at, event)
            case "tool.execution_complete" if data.get("isUserRequested") is not True:
                yield self._result(event)
            case "system.notification":
                yield from self._late_result(event)
            case "session.context_changed":
                yield Run(id=self.run.id, branch=text_at(data, "branch"))
            case "session.compaction_complete" if data.get("success") is not False:
                yield from talk.compaction(key, text_at(data, "summaryContent"), at, event)
            case "session.error":
                yield from talk.failure(key, text_at(data, "message"), at, event)
            case "abort":
                yield from talk.interruption(key, at, event)
            case "session.shutdown":
                yield from self._totals.responses(key, data, at)
            case _ if not kind.startswith(_BOOKKEEPING):
                warn_if_unread(source, event)

    def end(self) -> Iterator[Record]:
        for talk in (self._main, *self._sub_agents.values()):
            yield from talk.end_turn(is_provisional=True)

    def _start_sub_agent(self, call_id: str) -> Iterator[Record]:
        talk = Conversation(content_hash(self.run.id, call_id), own_tools=_TOOLS)
        self._sub_agents[call_id] = talk
        run = Run(id=talk.run, folder=self.run.folder, parent=self.run.id)
        if call_id not in self._calls:
            yield run
            return
        _, call = self._calls[call_id]
        yield replace(run, parent=call.run, started_by=call.key, title=call.subject)
        yield from talk.prompt("brief", call.text, call.at, None)

    def _call(self, talk: Conversation, key: str, event: Json) -> Step:
        data, at = object_at(event, "data"), time_at(event, "timestamp")
        call_id, tool = text_at(data, "toolCallId"), text_at(data, "toolName")
        call = talk.call(key, tool, data.get("arguments"), at, event, call_id=call_id)
        self._calls[call_id] = talk, call
        if call.is_poll and (waited_for := self._running.get(text_at(call.arguments, "shellId"))):
            subject = f"Wait for {one_line(waited_for.command)}"
            return call.changed(subject=subject, polled_command=waited_for.command)
        return call

    def _result(self, event: Json) -> Result:
        data, at = object_at(event, "data"), time_at(event, "timestamp")
        call_id = text_at(data, "toolCallId")
        text = text_at(data, "error", "message") or text_at(data, "result", "content")
        if call_id not in self._calls:
            return self._main.result(call_id, text, at, event)
        talk, call = self._calls[call_id]
        result = replace(talk.result(call.key, text, at, event), exit_code=None)
        if data.get("success") is False:
            return replace(result, failed=True)
        if call.kind == "command":
            return self._command_result(call, result)
        created = [edit.path for edit in call.edits if text.startswith("Created file")]
        return replace(result, failed=False, before=dict.fromkeys(created))

    def _command_result(self, call: Step, result: Result) -> Result:
        """Read how a command ended from its last line. Its call succeeds even when it fails."""
        output, _, last_line = result.output.rstrip().rpartition("\n")
        if exited := _EXITED.fullmatch(last_line):
            if call.is_poll and not self._running.pop(text_at(call.arguments, "shellId"), None):
                # A notification has given the outcome to the command's own call.
                return replace(result, failed=False)
            return with_exit_code(replace(result, output=output), int(exited[1]))
        if call.command and (running := _STILL_RUNNING.fullmatch(last_line)):
            self._running[running[1] or running[2]] = _Running(call.command, result)
            return replace(result, failed=None, is_running=True)
        return replace(result, failed=None)

    def _late_result(self, event: Json) -> Iterator[Result]:
        """Give a command that outlasted its call the exit code that a notification brings."""
        about = object_at(event, "data", "kind")
        code = integer_at(about, "exitCode")
        if code is not None and (running := self._running.pop(text_at(about, "shellId"), None)):
            late = replace(running.result_so_far, at=time_at(event, "timestamp"), raw=event)
            yield with_exit_code(late, code)
