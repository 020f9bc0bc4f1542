"""Skipping a transcript that is only the beginning of another, as an earlier backup is."""

import hashlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from replay_tui.core.base import limits
from replay_tui.importers.finding.transcript import Transcript
from replay_tui.importers.reading.source import Source

# Unrelated files can begin alike, and comparing each with all the others would be quadratic.
_MOST_COPIES_COMPARED = 100


class ShorterCopies:
    """Hashes the beginnings of the transcripts that were read, at their likely copies' sizes."""

    def __init__(self, transcripts: Iterable[Transcript]) -> None:
        self._families: dict[str, list[Transcript]] = {}
        for transcript in transcripts:
            self._families.setdefault(transcript.family, []).append(transcript)
        self._sizes = {
            family: sorted({each.size for each in members})
            for family, members in self._families.items()
            if len(members) > 1
        }
        self._beginnings: dict[str, dict[bytes, Transcript]] = {}

    def in_reading_order(self) -> Iterator[Transcript]:
        """Give the transcripts in the order found, but each family's together, largest first.

        Families of one origin come smallest first, since a fork begins with a copy of its parent.
        """
        kin: dict[str, list[list[Transcript]]] = {}
        for family, members in self._families.items():
            largest_first = sorted(members, key=lambda each: each.size, reverse=True)
            kin.setdefault(members[0].origin or family, []).append(largest_first)
        for families in kin.values():
            for members in sorted(families, key=lambda members: members[0].size):
                yield from members

    def note_read(self, transcript: Transcript, source: Source) -> None:
        if transcript.family in self._sizes:
            sizes = self._sizes[transcript.family]
            sizes = sizes[: bisect_right(sizes, transcript.size)][-_MOST_COPIES_COMPARED:]
            known = self._beginnings.setdefault(transcript.family, {})
            known.update(dict.fromkeys(_hashes(source.path, sizes), transcript))

    def read_as_part_of(self, transcript: Transcript, source: Source) -> Transcript | None:
        """Give the transcript, read already, that begins with every byte of this one."""
        known = self._beginnings.get(transcript.family)
        if not known:
            return None
        (whole,) = _hashes(source.path, [source.path.stat().st_size])
        return known.get(whole)


def _hashes(path: Path, sizes: Sequence[int]) -> Iterator[bytes]:
    """Hash a file's beginning at each of some ascending sizes, in one pass."""
    running = hashlib.sha256()
    with path.open("rb") as file:
        for size in sizes:
            while chunk := file.read(min(size - file.tell(), limits.MIB)):
                running.update(chunk)
            yield running.digest()
