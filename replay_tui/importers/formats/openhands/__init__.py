"""OpenHands: a stream of events, in the shape of either version 0 or version 1.

They come as a list, one a line, one a file, or under `history` in an evaluation's output.
"""

import re
from collections.abc import Iterator
from typing import Any

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.model.records import Record, Run
from replay_tui.importers.formats.interface import Format
from replay_tui.importers.formats.openhands import discovery, v0, v1
from replay_tui.importers.formats.openhands.shell import ShellConversation, working_folder
from replay_tui.importers.reading.fields import content_text, dig, text_at
from replay_tui.importers.reading.source import Source

NAME = "openhands"

_EVENT_LISTS = ("history", "events", "trajectory", "items")
_UPLOADED = re.compile(r"<uploaded_files>\s*(/\S+)\s*</uploaded_files>")


def recognises(record: Json) -> bool:
    return any(map(_is_event, (_events_in(record) or [record])[:5]))


def read(source: Source) -> Iterator[Record]:
    loose: list[Json] = []
    state: Json = {}
    for record in source.records():
        if _is_event(record):
            if loose and record.get("id") == 0:
                yield from _run(loose, state, source)
                loose = []
            loose.append(record)
        elif events := _events_in(record):
            if not all(map(_is_event, events)):
                source.warn("A record was skipped: it is not an event.")
            yield from _run(list(filter(_is_event, events)), record, source)
        elif "agent" in record:
            state = record
        else:
            source.warn("A record was skipped: it neither is an event nor holds any.")
    yield from _run(loose, state, source)


def _is_event(record: Any) -> bool:
    if not text_at(record, "source") and not text_at(record, "timestamp"):
        return False
    return v0.is_event(record) or v1.is_event(record)


def _events_in(record: Json) -> list[Any]:
    """List a record's events. Early evaluations have them in pairs of action and observation."""
    lists = (record[name] for name in _EVENT_LISTS if isinstance(record.get(name), list))
    items: list[Any] = next(lists, [])
    return [event for item in items for event in (item if isinstance(item, list) else [item])]


def _run(events: list[Json], about: Json, source: Source) -> Iterator[Record]:
    if not events:
        return
    # No event names its run, and version 0 numbers every run's events from zero.
    first = events[0]
    run = content_hash(about.get("instance_id"), first.get("id"), first.get("timestamp"))
    models = (
        text_at(about, "agent", "llm", "model"),
        text_at(about, "metadata", "llm_config", "model"),
        text_at(about, "metadata", "llm", "model"),
        *(text_at(event, "tool_call_metadata", "model_response", "model") for event in events),
    )
    yield Run(
        id=run,
        model=next(filter(None, models), ""),
        folder=_folder(events, about),
        commit=text_at(about, "instance", "base_commit"),
    )
    talk = ShellConversation(run)
    if v1.is_event(first):
        yield from v1.translate(events, talk, about, source)
    else:
        yield from v0.translate(events, talk, source)
    yield from talk.end_turn()


def _folder(events: list[Json], about: Json) -> str:
    for event in events[:10]:
        words = content_text(dig(event, "args", "content") or dig(event, "llm_message", "content"))
        if uploaded := _UPLOADED.match(words):
            return uploaded[1]
    folders = filter(None, map(working_folder, events))
    return text_at(about, "workspace", "working_dir") or next(folders, "")


FORMAT = Format(NAME, recognises, read, join_files=discovery.join_event_files)
