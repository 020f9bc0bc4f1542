"""Cline. Up to version 3 it keeps tasks, and from version 4 sessions."""

from collections.abc import Iterator

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.records import Record
from replay_tui.importers.formats.cline import discovery, sessions, tasks
from replay_tui.importers.formats.interface import Format
from replay_tui.importers.reading.source import Source

NAME = "cline"


def recognises(record: Json) -> bool:
    return sessions.recognises(record) or tasks.recognises(record) or _is_metadata(record)


def read(source: Source) -> Iterator[Record]:
    messages = []
    for record in source.records():
        if "messages" in record:
            yield from sessions.read(record, source)
        elif not _is_metadata(record):
            messages.append(record)
    yield from tasks.read(messages, source)


def _is_metadata(record: Json) -> bool:
    """Tell whether a record is from a file beside the messages. Naming that imports them."""
    return {"session_id", "messages_path"} <= record.keys() or "files_in_context" in record


FORMAT = Format(
    NAME,
    recognises,
    read,
    folders=discovery.folders,
    find=discovery.find,
    session_files=discovery.session_files,
    companions=discovery.messages_beside,
)
