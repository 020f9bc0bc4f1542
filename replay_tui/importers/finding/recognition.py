"""Telling a file's format from its content."""

from itertools import islice

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.importers.finding.notes import is_note
from replay_tui.importers.formats import FORMATS, format_named
from replay_tui.importers.formats.interface import Format
from replay_tui.importers.reading.source import Source

_RECORDS_SAMPLED = 50


class Recogniser:
    """Recognises any format, or only the one named. It keeps its answers in a source's facts."""

    def __init__(self, format_name: str | None) -> None:
        self._only = None if format_name is None else format_named(format_name)
        self.formats = (self._only,) if self._only else FORMATS
        self._key = f"format:{format_name or ''}"

    def format_of(self, source: Source, facts: Json) -> Format | None:
        """Give the format of a source that was come upon, or None if it is no transcript."""
        if self._key not in facts:
            found = self._by_records(source.afresh())
            facts[self._key] = found.name if found and not is_note(source.path) else ""
        return format_named(facts[self._key]) if facts[self._key] else None

    def require(self, source: Source, facts: Json) -> Format | None:
        """Give the format of a source that the user named, or raise an error that says why not.

        One that is still being written gives None, since it may yet become a transcript.
        """
        if found := self.format_of(source, facts):
            return found
        quoted = self._by_records(source)
        if quoted and self._only:
            # The user named both the file and the format, so even a note is read.
            facts[self._key] = quoted.name
            return quoted
        if source.is_live:
            return None
        raise self.unknown(source, _cause(source, quoted))

    def unknown(self, source: Source, cause: str) -> InputError:
        names = ", ".join(known.name for known in self.formats)
        return InputError(
            f"{source.name or source.path} is not a transcript in a known format ({names}).{cause}",
            "import.unknown_format",
        )

    def has_rejected(self, facts: Json) -> bool:
        return facts.get(self._key) == ""

    def has_accepted(self, facts: Json) -> bool:
        return bool(facts.get(self._key))

    def _by_records(self, source: Source) -> Format | None:
        """Try the first records or, if only one format is wanted, all of them."""
        for record in islice(source.records(), None if self._only else _RECORDS_SAMPLED):
            for known in self.formats:
                if known.recognises(record):
                    return known
        return None


def _cause(source: Source, quoted: Format | None) -> str:
    if quoted:
        return f" It is text that quotes records. To read those, add --format {quoted.name}."
    if source.warnings:
        first = source.warnings[0]
        return f" Line {first.line}: {first.message.split(': ', 1)[-1]}"
    return "" if source.line else " It is empty."
