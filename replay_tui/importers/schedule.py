"""The order in which an import reads its transcripts, and which of them workers read ahead."""

from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from replay_tui.core.base import limits
from replay_tui.importers.finding.copies import ShorterCopies
from replay_tui.importers.finding.finder import unreadable
from replay_tui.importers.finding.recognition import Recogniser
from replay_tui.importers.finding.transcript import Transcript
from replay_tui.importers.job import Job
from replay_tui.importers.reading.source import SourceWarning
from replay_tui.importers.workers import Workers, worker_count

# Starting the workers takes as long as reading a few megabytes.
_WORTH_WORKERS = 8 * limits.MIB
_MOST_BYTES_AHEAD = 32 * limits.MIB
_MOST_TURNS_AHEAD = 64


@dataclass
class OpenTranscript:
    """A transcript that is next to be read. Its files last until the one after it is taken."""

    transcript: Transcript
    job: Job
    cleanup: ExitStack
    part_of: Transcript | None = None
    """An earlier transcript that begins with every byte of this one."""
    described: Future[Path | None] | None = None


class Schedule:
    """Gives each transcript its turn: after those that it builds on, and after larger copies."""

    def __init__(self, root: Path, transcripts: Sequence[Transcript], recogniser: Recogniser):
        self._root, self._recogniser = root, recogniser
        self._copies = ShorterCopies(transcripts)
        self._waiting = deque(self._copies.in_reading_order())
        self._ahead: deque[OpenTranscript] = deque()
        self._postponed: set[Transcript] = set()
        self._workers: Workers | None = None
        self.warnings: list[SourceWarning] = []

    def __len__(self) -> int:
        """Count the transcripts that have not had their turn."""
        return len(self._waiting) + len(self._ahead)

    def turns(self) -> Generator[OpenTranscript, None, None]:
        with ExitStack() as cleanup:
            cleanup.callback(self._close_those_ahead)
            sizes = [each.size for each in self._waiting if not each.was_imported]
            if len(sizes) > 1 and sum(sizes) >= _WORTH_WORKERS and worker_count():
                self._workers = Workers(self._root, worker_count())
                cleanup.callback(self._workers.close)
            while self._open_ahead():
                turn = self._ahead.popleft()
                with turn.cleanup:
                    yield turn

    def _close_those_ahead(self) -> None:
        for turn in self._ahead:
            turn.cleanup.close()

    def _open_ahead(self) -> bool:
        """Open as many transcripts as keep the workers busy, and tell whether any is open."""
        while self._waiting and self._has_room():
            transcript = self._waiting.popleft()
            try:
                self._open(transcript)
            except OSError as error:
                self.warnings.append(unreadable(transcript.name, error))
        return bool(self._ahead)

    def _has_room(self) -> bool:
        if not self._workers:
            return not self._ahead
        size = sum(turn.transcript.size for turn in self._ahead if turn.described)
        is_small = size < _MOST_BYTES_AHEAD and len(self._ahead) < _MOST_TURNS_AHEAD
        return is_small or len(self._ahead) <= worker_count()

    def _open(self, transcript: Transcript) -> None:
        with ExitStack() as cleanup:
            source = cleanup.enter_context(transcript.open())
            found = self._recogniser.format_of(source, transcript.facts)
            if found is None:
                return
            job = Job(found.name, source, transcript.branch)
            if larger := self._copies.read_as_part_of(transcript, source):
                self._ahead.append(
                    OpenTranscript(transcript, job, cleanup.pop_all(), part_of=larger)
                )
            elif transcript not in self._postponed and found.is_read_last(source):
                self._postponed.add(transcript)
                self._waiting.append(transcript)
            else:
                self._copies.note_read(transcript, source)
                # A worker cannot ask the store, and would describe the known steps again.
                workers = None if transcript.was_imported else self._workers
                described = workers.submit(job) if workers else None
                self._ahead.append(
                    OpenTranscript(transcript, job, cleanup.pop_all(), described=described)
                )
