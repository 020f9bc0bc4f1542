"""One module a format, recognised by content."""

from collections.abc import Iterator
from itertools import islice
from typing import Protocol

from replay_tui.core.base.errors import InputError, did_you_mean
from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.records import Record
from replay_tui.importers.formats import (
    atif,
    claude_code,
    codex,
    gemini_cli,
    mini_swe_agent,
    nova,
    openhands,
    otlp,
    swe_agent,
)
from replay_tui.importers.reading.source import Source

_RECORDS_SAMPLED = 50


class Format(Protocol):
    NAME: str

    def recognises(self, record: Json) -> bool:
        """Tell whether this record, one of a source's first, can only be of this format."""

    def read(self, source: Source) -> Iterator[Record]: ...


FORMATS: tuple[Format, ...] = (
    claude_code,
    codex,
    gemini_cli,
    atif,
    swe_agent,
    mini_swe_agent,
    openhands,
    otlp,
    nova,
)


def format_named(name: str) -> Format:
    by_name = {known.NAME: known for known in FORMATS}
    if name not in by_name:
        raise InputError(
            f"There is no format {name!r}. {did_you_mean(name, by_name)}", "import.unknown_format"
        )
    return by_name[name]


def recognise(source: Source, only: Format | None = None) -> Format | None:
    """Tell a source's format from its first records.

    With `only`, the whole source is searched for a record of that format.
    """
    for record in islice(source.records(), None if only else _RECORDS_SAMPLED):
        for known in (only,) if only else FORMATS:
            if known.recognises(record):
                return known
    return None
