"""SWE-agent: one document whose `trajectory` is a list of command lines and what they printed."""

import re
from collections.abc import Iterator
from dataclasses import replace

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.model.records import Record, Result, Run, Usage
from replay_tui.importers.formats.interface import Format
from replay_tui.importers.formats.swe_agent.commands import Window, translate_action
from replay_tui.importers.identity import KeyChain, with_unique_id
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import (
    content_text,
    dig,
    embedded_json,
    objects_at,
    text_at,
)
from replay_tui.importers.reading.outputs import ends_in_traceback
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.unread import warn_if_unread
from replay_tui.importers.reading.usage import count_at

NAME = "swe-agent"

_READ_FIELDS = {"thought", "action", "observation"}
_LONGEST_SECONDS = 10**7
_TOOL_COMPLAINT = re.compile(
    r"\s*(?:No file open|Usage: |usage: |Error: |(?:File|Directory) .{1,500} not found"
    r"|The path .{1,500} (?:does not exist|is not an absolute)|File already exists at"
    r"|Your search and replace strings are the same|Search text must not be empty)"
)
_SHELL_COMPLAINT = re.compile(
    r"\s*(?:EXECUTION TIMED OUT|COMMAND FAILED TO EXECUTE|Your bash command contained syntax"
    r"|The command .{1,2000} was cancelled|(?:/bin/)?bash: .{1,200}: command not found\s*\Z)"
)


def recognises(record: Json) -> bool:
    documents = [record, *objects_at(record, "attempts")[:1]]
    return any(
        "action" in entry and "observation" in entry and ("thought" in entry or "response" in entry)
        for document in documents
        for entry in objects_at(document, "trajectory")[:5]
    )


def read(source: Source) -> Iterator[Record]:
    for record in source.records():
        for document in objects_at(record, "attempts") or [record]:
            yield from _run(document, source)


def _run(document: Json, source: Source) -> Iterator[Record]:
    entries = objects_at(document, "trajectory")
    if not entries:
        source.warn("A record was skipped: it has no trajectory.")
        return
    if len(entries) < len(document["trajectory"]):
        source.warn("A step was skipped: it is not a JSON object.")
    task = next(
        (
            message
            for message in objects_at(document, "history")
            if message.get("role") == "user" and not message.get("is_demo")
        ),
        {},
    )
    name = content_hash(content_text(task.get("content")), _identity(entries[0]))
    config = embedded_json(document.get("replay_config"))
    run = Run(
        id=name,
        model=text_at(config, "agent", "model", "name"),
        commit=text_at(config, "env", "repo", "base_commit").removeprefix("HEAD"),
        folder=text_at(embedded_json(entries[0].get("state")), "working_dir"),
    )
    yield from with_unique_id(run, name, _steps(run, task, entries, document, source))


def _identity(entry: Json) -> list[object]:
    return [entry.get(name) for name in ("thought", "action", "observation", "execution_time")]


def _steps(
    run: Run, task: Json, entries: list[Json], document: Json, source: Source
) -> Iterator[Record]:
    talk, keys, window = Conversation(run.id), KeyChain(), Window()
    yield from talk.prompt(keys.next(), content_text(task.get("content")), None, task)
    folder = run.folder
    for entry in entries:
        key, action = keys.next(_identity(entry)), text_at(entry, "action").strip()
        thought, observation = text_at(entry, "thought"), content_text(entry.get("observation"))
        # Each entry repeats the whole conversation so far.
        raw = {name: value for name, value in entry.items() if name not in ("messages", "query")}
        if entry is entries[-1]:
            yield talk.spend("total", _usage(document), None)
        if not action:
            unread = {name: value for name, value in raw.items() if name not in _READ_FIELDS}
            warn_if_unread(source, {"type": "step"} | unread)
            yield from talk.note(key, f"{thought}\n\n{observation}", None, raw)
            continue
        # As a string, the state is that before the action. As an object, it is that after it.
        state = embedded_json(entry.get("state"))
        recorded_folder = text_at(state, "working_dir") or folder
        folder = recorded_folder if text_at(entry, "state") else folder
        tool, arguments = translate_action(action, text_at(state, "open_file"), window)
        talk.think(thought)
        call = talk.call(key, tool, arguments, None, raw, folder=folder)
        name = action.split()[0]
        yield call if tool == "bash" else replace(call, tool=name)
        result = _outcome(talk.result(key, observation, None, None), entry, tool == "bash")
        yield result
        if not result.failed:
            window.update(observation)
        folder = recorded_folder


def _outcome(result: Result, entry: Json, is_shell: bool) -> Result:
    seconds = entry.get("execution_time")
    if isinstance(seconds, int | float) and 0 < seconds < _LONGEST_SECONDS:
        result = replace(result, duration_ms=round(seconds * 1000))
    complaint = _SHELL_COMPLAINT if is_shell else _TOOL_COMPLAINT
    if complaint.match(result.output) or ends_in_traceback(result.output):
        return replace(result, failed=True)
    return result


def _usage(document: Json) -> Usage:
    """Give the run's total once it is over. Single responses are not recorded."""
    if not dig(document, "info", "exit_status"):
        return Usage()
    stats = dig(document, "info", "model_stats")
    return Usage(count_at(stats, "tokens_sent"), count_at(stats, "tokens_received"))


FORMAT = Format(NAME, recognises, read)
