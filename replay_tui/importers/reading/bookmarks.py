"""Going on with a transcript that has grown, without reading its beginning again."""

from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from replay_tui.core.base import limits
from replay_tui.core.base.jsontext import Json


class CannotResume(Exception):
    """A record needs something from before the bookmark, so the transcript must be read whole."""


class Bookmark(NamedTuple):
    """A line after which a reader can go on. It is cached, so it holds no user's text."""

    line: int
    state: Json
    """What the reader needs to know of the lines up to there."""


class FilePrefix(NamedTuple):
    """The size and checksum of a file as it was, by which one that has only grown is known."""

    size: int
    checksum: int

    @classmethod
    def of(cls, path: Path, size: int) -> "FilePrefix":
        checksum = done = 0
        with path.open("rb") as file:
            while chunk := file.read(min(size - done, limits.MIB)):
                checksum, done = crc32(chunk, checksum), done + len(chunk)
        return cls(done, checksum)

    def is_start_of(self, path: Path) -> bool:
        return self == FilePrefix.of(path, self.size)
