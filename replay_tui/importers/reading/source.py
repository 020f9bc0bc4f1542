"""A transcript as a stream of JSON objects, however it was saved.

JSON Lines, several objects on a line, one indented document and a list of objects all give the
same stream. A damaged record costs that record and one warning.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import msgspec

from replay_tui.core.base import limits
from replay_tui.core.base.decoding import UnreadableText, open_text
from replay_tui.core.base.jsontext import Json
from replay_tui.importers.reading.bookmarks import Bookmark

_DECODER = json.JSONDecoder(strict=False)
_NOT_BLANK = re.compile(r"[^\s\ufeff\x00\x1a]")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_GLUED_RECORD = re.compile(r'(?<![:,\[\\])(?<![:,] )\{"')
_CONTAINERS = (dict, list)
_MOST_RESYNC_TRIES = 20
_BOOKMARK_SPACING = limits.MIB // 4
_TOO_LARGE = f"it is over the limit of {limits.RECORD_BYTES // limits.MIB} MiB for one record"
_TOO_DEEP = f"its JSON is nested over the limit of {limits.RECORD_DEPTH} levels"


@dataclass(frozen=True)
class SourceWarning:
    file: str
    line: int
    message: str

    def to_json(self) -> Json:
        return dict(vars(self))


@dataclass
class Source:
    """The files of one transcript, and the warnings that reading them gave.

    It is usually one file, but some agents write a file for each event.
    """

    paths: list[Path]
    name: str = ""
    is_live: bool = False
    """Whether it is still being written, so that an unfinished last line is no damage."""
    session: str = ""
    """The id of its session, if that is known from where it was kept."""
    warnings: list[SourceWarning] = field(default_factory=list)
    file: str = ""
    line: int = 0
    """Where the record that was last given is."""
    start: Bookmark | None = None
    """Where to begin, if not at the top."""
    last_bookmark: Bookmark | None = None
    lines_with_secrets: set[int] = field(default_factory=set)
    """A later import reads these again, so that it knows a secret where that recurs."""
    _is_at_line_end: bool = False
    _descriptor: int = -1
    _next_bookmark_at: int = 0
    _size: int = 0

    @property
    def path(self) -> Path:
        return self.paths[0]

    def warn(self, message: str) -> None:
        self.warnings.append(SourceWarning(self.file, self.line, message))

    @property
    def resumed(self) -> Json | None:
        """Give the reader's state at the bookmark after which `records` begins, if any."""
        return self.start.state if self.start else None

    def bookmark(self, state: Callable[[], Json]) -> None:
        """Note that reading could go on after the last record, from this state.

        A reader calls this whenever no call lacks its result and no words wait, and raises
        `bookmarks.CannotResume` if the state later proves too little. Only the last bookmark
        counts, so most of the calls far from the end are passed over.
        """
        if self._is_at_line_end and len(self.paths) == 1:
            offset = os.lseek(self._descriptor, 0, os.SEEK_CUR)
            if offset >= min(self._next_bookmark_at, self._size - _BOOKMARK_SPACING):
                self.last_bookmark = Bookmark(self.line, state())
                self._next_bookmark_at = offset + _BOOKMARK_SPACING

    def afresh(self) -> "Source":
        """Give a source that reads the same files from the top, with warnings of its own."""
        return Source(self.paths, self.name, self.is_live, self.session)

    def records_with_secrets(self) -> Iterator[Json]:
        if not self.lines_with_secrets:
            return
        quiet, numbers = self.afresh(), frozenset(self.lines_with_secrets)
        with suppress(UnreadableText), open_text(self.path, errors="surrogateescape") as file:
            for number, line in islice(quiet._lines(file), max(numbers)):
                if number in numbers:
                    yield from quiet._objects(quiet._decode(line))

    def records(self) -> Iterator[Json]:
        """Give each JSON object of the files in turn, and warn of what has to be skipped."""
        for path in self.paths:
            self.file, self.line = self.name or str(path), 0
            try:
                with open_text(path, errors="surrogateescape") as file:
                    self._descriptor, self._size = file.fileno(), path.stat().st_size
                    yield from self._objects(self._values(file))
            except UnreadableText as error:
                self.line += 1
                self.warn(f"The rest of the file was skipped: {error}.")
            finally:
                self._is_at_line_end = False

    def _objects(self, values: Iterator[Any]) -> Iterator[Json]:
        for value in values:
            for item in value if isinstance(value, list) else (value,):
                if isinstance(item, dict):
                    yield item
                else:
                    self._skip("it is not a JSON object")

    def _skip(self, cause: str) -> None:
        self.warn(f"A record was skipped: {cause}.")

    def _values(self, file: IO[str]) -> Iterator[Any]:
        lines = self._lines(file, after=self.start.line if self.start else 0)
        opening = list(islice(((n, line) for n, line in lines if _NOT_BLANK.search(line)), 2))
        if not self.start and _is_indented([line for _, line in opening]):
            (first, head), (second, body) = opening
            rest = file.read(limits.RECORD_BYTES)
            self.line = first
            if file.read(1):
                self._skip(_TOO_LARGE)
            else:
                yield from self._decode(head + "\n" * (second - first - 1) + body + rest)
            return
        for self.line, line in chain(opening, lines):
            record = _sole_record(line)
            self._is_at_line_end = record is not None
            if record is None:
                yield from self._decode(line)
            else:
                yield record

    def _lines(self, file: IO[str], after: int = 0) -> Iterator[tuple[int, str]]:
        number = 0
        while line := file.readline(limits.RECORD_BYTES):
            number += 1
            if len(line) < limits.RECORD_BYTES:
                if number > after:
                    yield number, line
                continue
            while line and not line.endswith("\n"):
                line = file.readline(limits.MIB)
            if number > after:
                self.line = number
                self._skip(_TOO_LARGE)

    def _decode(self, text: str) -> Iterator[Any]:
        if _has_undecoded_bytes(text):
            text = self._replace_undecodable(text)
        position = counted = 0
        while start := _NOT_BLANK.search(text, position):
            self.line += text.count("\n", counted, start.start())
            counted = start.start()
            try:
                value, position = _DECODER.raw_decode(text, counted)
            except (ValueError, RecursionError) as error:
                position = _next_record(text, counted)
                self._report(error, text, is_last=position == len(text))
                continue
            if _is_too_deep(value):
                self._skip(_TOO_DEEP)
            else:
                yield value

    def _replace_undecodable(self, text: str) -> str:
        # A file that is still being written may end in the middle of a character.
        if text.endswith("\n") or not self.is_live:
            self.warn("Some bytes are not UTF-8, and were replaced by U+FFFD.")
        return _UNDECODED_BYTE.sub("\ufffd", text)

    def _report(self, error: Exception, text: str, is_last: bool) -> None:
        if isinstance(error, RecursionError):
            self._skip(_TOO_DEEP)
        elif is_last and not text.endswith("\n"):
            if not self.is_live:
                self._skip("the file ends in the middle of it")
        elif isinstance(error, json.JSONDecodeError):
            self._skip(f"it is not valid JSON ({error.msg.removesuffix(' at')})")
        else:
            self._skip(f"it is not valid JSON ({error})")


def _sole_record(line: str) -> Json | None:
    """Parse the usual line, which holds one sound object. Any other gives None."""
    if not (line.startswith("{") and line.endswith("\n")):
        return None
    try:
        # Twice as quick as `json`, but it refuses half surrogates, and so undecoded bytes too.
        record: Json = msgspec.json.decode(line)
    except (ValueError, RecursionError):
        return None
    return None if _is_too_deep(record) else record


def _has_undecoded_bytes(text: str) -> bool:
    if text.isascii():
        return False
    try:
        # Such bytes stand as half surrogates, which this finds far sooner than a search does.
        text.encode("utf-32")
    except UnicodeEncodeError:
        return True
    return False


def _is_indented(opening: list[str]) -> bool:
    """Tell whether the first two lines are the start of one document, not two records."""
    if len(opening) < 2:
        return False
    first, second = (line.strip() for line in opening)
    # A program may print a line of its own before the document.
    if first[0] not in "{[":
        return second == "{"
    if first in ("{", "[", "[{") or (first[0] == "[" and first.endswith("},")):
        return True
    return first[-1] in "{[," and not second.startswith('{"')


def _next_record(text: str, damaged: int) -> int:
    """Find where the next whole record starts, such as one written straight after a torn one."""
    if "\n" in text[damaged:].rstrip():
        start = text.find("\n{", damaged)
        return len(text) if start < 0 else start
    for match in islice(_GLUED_RECORD.finditer(text, damaged + 1), _MOST_RESYNC_TRIES):
        try:
            _, end = _DECODER.raw_decode(text, match.start())
        except (ValueError, RecursionError):
            continue
        if not text[end:].strip():
            return match.start()
    return len(text)


def _is_too_deep(value: Any, levels: int = limits.RECORD_DEPTH) -> bool:
    if type(value) not in _CONTAINERS:
        return False
    if not levels:
        return True
    for item in value.values() if type(value) is dict else value:
        if type(item) in _CONTAINERS and _is_too_deep(item, levels - 1):
            return True
    return False
