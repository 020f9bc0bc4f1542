"""Small JSON files that an agent keeps beside its transcripts."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from replay_tui.core.base.jsontext import Json
from replay_tui.importers.reading.source import Source


def objects_in(path: Path) -> Iterator[Json]:
    """Give the objects in a file, or none if it is missing or damaged."""
    with suppress(OSError):
        if path.is_file():
            yield from Source([path]).records()


def object_in(path: Path) -> Json:
    return next(objects_in(path), {})
