"""A transcript of Cursor: JSON Lines of words and calls, with no ids, results or folder."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.base.paths import is_absolute, normalize_path
from replay_tui.core.model.records import Record, Run, Step
from replay_tui.importers.formats.cursor.discovery import dashed, parent_file
from replay_tui.importers.formats.cursor.tools import TOOLS
from replay_tui.importers.identity import KeyChain, with_unique_id
from replay_tui.importers.reading.conversation import Conversation
from replay_tui.importers.reading.fields import dig, local_time, objects_at, text_at
from replay_tui.importers.reading.side_files import object_in
from replay_tui.importers.reading.source import Source
from replay_tui.importers.reading.unread import warn_if_unread

_QUERY = re.compile(r"(?s)<user_query>(.*)</user_query>")
_TIME = re.compile(r"<timestamp>\w+, ([^<(]*) \(UTC(?:([+-]\d{1,2})(?::(\d\d))?)?\)</timestamp>")
_FROM_THE_HARNESS = re.compile(r"\s*<(system_notification|user_info|system_reminder)>")
# It stands for reasoning that Cursor left out, and would read as a secret that was replaced.
_LEFT_OUT = re.compile(r"(?m)^\[REDACTED\]$")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_PROJECT_NAME = re.compile(r"/\.cursor/projects/([^/]+)/")


def recognises(record: Json) -> bool:
    has_blocks = isinstance(dig(record, "message", "content"), list)
    return has_blocks and record.get("role") in ("user", "assistant") and "type" not in record


def read(records: list[Json], source: Source) -> Iterator[Record]:
    """Yield the run. If its id is not known from its file's name, its first record names it."""
    session = source.session or _id_in(source.path)
    name = session or content_hash(records[0])
    talk, keys = Conversation(name, own_tools=TOOLS), KeyChain()
    steps = [step for record in records for step in _steps(talk, keys.next(record), record, source)]
    steps += talk.end_turn(is_provisional=True)
    parent = parent_file(source.path)
    run = Run(
        id=name,
        folder=_folder(steps, source.path),
        parent=_id_in(parent) or content_hash(object_in(parent)) if parent else "",
        updated_at=datetime.fromtimestamp(source.path.stat().st_mtime, UTC),
        has_two_forms=True,
    )
    abridged = [step.changed(is_abridged=True) for step in steps]
    if session:
        yield run
        yield from abridged
    else:
        yield from with_unique_id(run, name, abridged)


def _id_in(path: Path) -> str:
    return path.stem if _UUID.fullmatch(path.stem) else ""


def _steps(talk: Conversation, key: str, record: Json, source: Source) -> Iterator[Step]:
    blocks = objects_at(record, "message", "content")
    if record.get("role") == "user":
        text = "\n".join(text_at(block, "text") for block in blocks)
        query, words = _QUERY.search(text), _TIME.sub("", text)
        add = talk.note if _FROM_THE_HARNESS.match(words) and not query else talk.prompt
        typed = (query[1] if query else words).strip()
        if not typed and "<image_files>" in text:
            typed = "[image]"
        yield from add(key, typed, _time(text), record)
    elif record.get("role") == "assistant":
        for index, block in enumerate(blocks):
            talk.say(key, _LEFT_OUT.sub("", text_at(block, "text")), None, record)
            if block.get("type") == "tool_use":
                tool = text_at(block, "name")
                yield talk.call(f"{key}:{index}", tool, block.get("input"), None, block)
    elif record.get("type") != "turn_ended":
        warn_if_unread(source, record)
    elif record.get("status") == "error":
        yield from talk.failure(key, text_at(record, "error"), None, record)
    elif record.get("status") == "aborted":
        yield from talk.interruption(key, None, record)


def _time(text: str) -> datetime | None:
    if not (told := _TIME.search(text)):
        return None
    hours = told[2] or "+0"
    minutes = int(told[3] or 0) * (-1 if hours.startswith("-") else 1)
    return local_time(told[1], "%b %d, %Y, %I:%M %p", int(hours) + minutes / 60)


def _folder(steps: list[Step], transcript: Path) -> str:
    """Find the folder, among those that the calls name, after which Cursor named the project."""
    named = (p for s in steps for p in (s.folder, *s.reads, *(edit.path for edit in s.edits)))
    paths = [normalize_path(path) for path in named if is_absolute(path)]
    places = [transcript.absolute().as_posix(), *paths]
    names = {dashed(found[1]) for found in map(_PROJECT_NAME.search, places) if found}
    for path in paths:
        parts = path.split("/")
        for depth in range(2, len(parts) + 1):
            if dashed(folder := "/".join(parts[:depth])) in names:
                return folder
    return ""
