"""One import: from paths to a report of what was added."""

import gc
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from datetime import datetime
from itertools import chain
from pathlib import Path

from replay_tui.core.base import limits
from replay_tui.core.store.evidence import Evidence
from replay_tui.core.store.store import Store
from replay_tui.importers.finding.finder import Finder, unreadable
from replay_tui.importers.finding.pipes import is_pipe, spooled
from replay_tui.importers.finding.places import TranscriptPlace
from replay_tui.importers.finding.scan_cache import ScanCache
from replay_tui.importers.finding.transcript import Transcript
from replay_tui.importers.job import Job
from replay_tui.importers.reading.bookmarks import CannotResume
from replay_tui.importers.receipts import Receipt, place_in
from replay_tui.importers.report import ImportReport, WarningGroup
from replay_tui.importers.schedule import OpenTranscript, Schedule
from replay_tui.importers.upgrading import reread_kept_records, withdraw_quoted_runs
from replay_tui.importers.workers import items_in
from replay_tui.importers.writing.outdated import OutdatedRuns
from replay_tui.importers.writing.transaction import ImportTransaction, import_transaction
from replay_tui.importers.writing.writer import Writer

# Between batches the lock is free for other writers, and what was imported is safe.
_BATCH_BYTES = 32 * limits.MIB
_BATCH_RUNS = 50

Progress = Callable[[int, int], None]


def import_paths(
    store: Store,
    paths: Sequence[Path],
    format_name: str | None,
    now: datetime,
    progress: Progress | None = None,
    from_git: bool = False,
) -> ImportReport:
    """Import files, folders and pipes (`-` is standard input), or else the project's own."""
    cache = ScanCache(store)
    finder = Finder(store.root, cache, format_name)
    with ExitStack() as cleanup:
        pipes = {}
        for path in dict.fromkeys(filter(is_pipe, paths)):
            spool = cleanup.enter_context(spooled(path))
            spool.copying.join()
            pipes[path] = spool.path
        finder.add(paths, pipes, from_git)
        return Import(store, cache, finder, now).run(progress).with_warnings_grouped()


def find_places(store: Store, format_name: str | None, from_git: bool) -> list[TranscriptPlace]:
    """Look where an import with no path does, and count what is there. Nothing is written."""
    finder = Finder(store.root, ScanCache(store), format_name)
    finder.add([], {}, from_git)
    return finder.places


class Import:
    """Reads those of a finder's transcripts that the store lacks, and writes them in batches.

    It also corrects the runs that an older reader imported.
    """

    def __init__(self, store: Store, cache: ScanCache, finder: Finder, now: datetime) -> None:
        self._store, self._cache, self._finder, self._now = store, cache, finder, now
        self._recogniser = finder.recogniser
        self._added: Counter[str] = Counter()
        self._first_new = store.graph().counts.nodes
        with store.evidence() as stored:
            self._outdated = OutdatedRuns(store.graph(), stored)
            if self._outdated.unread:
                finder.add_earlier(self._begins_an_outdated_run)
            new = [each for each in finder.transcripts if self._needs_reading(each, stored)]
        self._schedule = Schedule(store.root, new, self._recogniser)
        self._warnings = list(finder.warnings)

    def run(self, progress: Progress | None = None) -> ImportReport:
        """Import, and report with each warning by itself."""
        total = len(self._schedule)
        with closing(self._schedule.turns()) as turns:
            while first := next(turns, None):
                with import_transaction(self._store, self._now, self._first_new) as transaction:
                    for turn in _batch(first, turns):
                        self._take(transaction, turn)
                        if progress and len(self._schedule):
                            progress(total - len(self._schedule), total)
                self._cache.save()
                if len(self._schedule):
                    # A batch leaves a copy of the graph behind, in a cycle of references.
                    gc.collect()
        if self._outdated.unread:
            self._correct_the_rest()
        if progress and total:
            progress(total, total)
        self._cache.save()
        return self._report()

    def _begins_an_outdated_run(self, job: Job) -> bool:
        first = next(job.records(), None)
        return getattr(first, "id", None) in self._outdated

    def _needs_reading(self, transcript: Transcript, evidence: Evidence) -> bool:
        """Tell whether a transcript may hold something that the store lacks."""
        if not self._recogniser.has_accepted(transcript.facts):
            return not self._recogniser.has_rejected(transcript.facts)
        receipt = _receipt_of(transcript, "imported")
        if receipt is None:
            return True
        if receipt.last_step is None:
            # A transcript that gave no step may be of a run that the ledger said to forget.
            return not transcript.is_live and receipt.ledger_state != self._ledger_state()
        return not receipt.is_in(self._store.graph(), evidence)

    def _ledger_state(self) -> str:
        return str(self._store.version()[1])

    def _take(self, transaction: ImportTransaction, turn: OpenTranscript) -> None:
        transcript = turn.transcript
        try:
            if whole := turn.part_of and _receipt_of(turn.part_of, "imported"):
                receipt = Receipt(transcript.circumstances, whole.last_step, whole.ledger_state)
            else:
                receipt = self._resume(transaction, turn) or self._read(transaction, turn)
            transcript.facts["imported"] = dict(vars(receipt))
            transcript.facts.pop("earlier", None)
        except OSError as error:
            self._warnings.append(unreadable(transcript.name, error))

    def _resume(self, transaction: ImportTransaction, turn: OpenTranscript) -> Receipt | None:
        """Read only the end of a transcript that has grown, if that can be done."""
        earlier = _receipt_of(turn.transcript, "earlier")
        graph = transaction.graph
        if not (earlier and earlier.is_in(graph, transaction.evidence) and earlier.ends_run(graph)):
            return None
        rest = earlier.resumed(turn.job.source)
        if rest is None:
            return None
        try:
            receipt = self._read(transaction, replace(turn, job=replace(turn.job, source=rest)))
        except CannotResume:
            return None
        return replace(receipt, last_step=receipt.last_step or earlier.last_step)

    def _read(self, transaction: ImportTransaction, turn: OpenTranscript) -> Receipt:
        job, source = turn.job, turn.job.source
        writer = Writer(transaction, job.format_name, source)
        spool = turn.described.result() if turn.described else None
        writer.write(items_in(spool, source) if spool else writer.describe(job.records()))
        self._added.update(writer.added)
        return Receipt(
            circumstances=turn.transcript.circumstances,
            last_step=writer.last_id,
            ledger_state=self._ledger_state(),
            warnings=[warning.to_json() for warning in source.warnings],
            place=place_in(source) if turn.transcript.can_grow else None,
        )

    def _correct_the_rest(self) -> None:
        """Correct the outdated runs for which no transcript was read."""
        notes, has_more = self._finder.earlier_notes, True
        while has_more:
            with import_transaction(self._store, self._now, self._first_new) as transaction:
                while notes:
                    with suppress(OSError):
                        self._added.update(withdraw_quoted_runs(transaction, notes.pop()))
                for run in list(transaction.outdated.unread)[:_BATCH_RUNS]:
                    self._added.update(reread_kept_records(transaction, run))
                has_more = bool(transaction.outdated.unread)

    def _report(self) -> ImportReport:
        facts = [transcript.facts for transcript in self._finder.transcripts]
        accepted = list(filter(self._recogniser.has_accepted, facts))
        warnings = [warning.to_json() for warning in self._warnings + self._schedule.warnings]
        for each in accepted:
            warnings += each.get("imported", {}).get("warnings", ())
        return ImportReport(
            **self._added,
            files=len(accepted),
            passed_over=self._finder.passed_over + sum(map(self._recogniser.has_rejected, facts)),
            warnings=tuple(WarningGroup(**fields) for fields in warnings),
        )


def _receipt_of(transcript: Transcript, name: str) -> Receipt | None:
    """Give the receipt of the `imported` or the `earlier` state, if it would be read alike now."""
    receipt = Receipt(**transcript.facts[name]) if transcript.facts.get(name) else None
    return receipt if receipt and receipt.circumstances == transcript.circumstances else None


def _batch(first: OpenTranscript, others: Iterator[OpenTranscript]) -> Iterator[OpenTranscript]:
    size = 0
    for turn in chain([first], others):
        yield turn
        size += 0 if turn.part_of else turn.transcript.size
        if size >= _BATCH_BYTES:
            return
