"""Cursor: the transcripts that it writes as JSON Lines, and the fuller chats in its editor."""

from collections.abc import Iterator
from itertools import chain

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.records import Record
from replay_tui.importers.formats.cursor import chats, database, discovery, transcripts
from replay_tui.importers.formats.interface import Format
from replay_tui.importers.reading.source import Source

NAME = "cursor"


def recognises(record: Json) -> bool:
    return transcripts.recognises(record) or chats.recognises(record)


def read(source: Source) -> Iterator[Record]:
    records = source.records()
    for first in records:
        if chats.recognises(first):
            yield from chats.read(first, records, source)
        else:
            yield from transcripts.read(list(chain([first], records)), source)


FORMAT = Format(
    NAME,
    recognises,
    read,
    folders=discovery.folders,
    find=discovery.find,
    companions=discovery.sub_agent_files,
    database=database.DATABASE,
)
