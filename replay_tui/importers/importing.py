"""One import: from paths to a report of what was added."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from replay_tui.core.base import limits
from replay_tui.core.model.records import Record, Run
from replay_tui.core.store.evidence import Evidence
from replay_tui.core.store.store import Store
from replay_tui.importers.finding.copies import Copies
from replay_tui.importers.finding.finder import Finder, unreadable
from replay_tui.importers.finding.pipes import is_pipe, spooled
from replay_tui.importers.finding.scan_cache import ScanCache
from replay_tui.importers.finding.transcript import Transcript
from replay_tui.importers.formats.interface import Format
from replay_tui.importers.reading.source import Source
from replay_tui.importers.report import ImportReport, WarningGroup
from replay_tui.importers.writing.transaction import ImportTransaction, import_transaction
from replay_tui.importers.writing.writer import Writer

# Between batches the lock is free for other writers, and what was imported is safe.
_BATCH_BYTES = 32 * limits.MIB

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


class Import:
    """Reads those of a finder's transcripts that the store lacks, and writes them in batches."""

    def __init__(self, store: Store, cache: ScanCache, finder: Finder, now: datetime) -> None:
        self._store, self._cache, self._finder, self._now = store, cache, finder, now
        self._recogniser = finder.recogniser
        with store.evidence() as stored:
            new = [each for each in finder.transcripts if self._needs_reading(each, stored)]
        self._copies = Copies(new)
        self._queue = deque(self._copies.largest_first())
        self._postponed: set[Transcript] = set()
        self._added: Counter[str] = Counter()
        self._warnings = list(finder.warnings)

    def run(self, progress: Progress | None = None) -> ImportReport:
        """Import, and report with each warning by itself."""
        total = len(self._queue)
        while self._queue:
            with import_transaction(self._store, self._now) as transaction:
                size = 0
                while self._queue and size < _BATCH_BYTES:
                    size += self._take(transaction, self._queue.popleft())
                    if progress:
                        progress(total - len(self._queue), total)
            self._cache.save()
        self._cache.save()
        return self._report()

    def _needs_reading(self, transcript: Transcript, evidence: Evidence) -> bool:
        """Tell whether a transcript may hold something that the store lacks.

        The store may have been replaced since the cache was written, so it is asked too.
        """
        if not self._recogniser.has_accepted(transcript.facts):
            return not self._recogniser.has_rejected(transcript.facts)
        imported, graph = transcript.facts.get("imported"), self._store.graph()
        if imported is None or imported["how"] != transcript.circumstances:
            return True
        last = imported["last"]
        if last is None:
            # A transcript that gave no step may be of a run that the ledger said to forget.
            return not transcript.is_live and imported["ledger"] != self._ledger_state()
        return last not in graph or graph[last].text("input") not in evidence

    def _ledger_state(self) -> str:
        return str(self._store.version()[1])

    def _take(self, transaction: ImportTransaction, transcript: Transcript) -> int:
        """Write, skip or postpone a transcript, and give the number of bytes that were read."""
        try:
            with transcript.open() as source:
                found = self._recogniser.format_of(source, transcript.facts)
                if found is None:
                    return 0
                if larger := self._copies.read_as_part_of(transcript, source):
                    own = {"how": transcript.circumstances, "warnings": []}
                    transcript.facts["imported"] = larger.facts["imported"] | own
                    return 0
                if transcript not in self._postponed and found.is_read_last(source):
                    self._postponed.add(transcript)
                    self._queue.append(transcript)
                    return 0
                self._write(transaction, transcript, found, source)
                self._copies.note_read(transcript, source)
                return transcript.size
        except OSError as error:
            self._warnings.append(unreadable(transcript.name, error))
            return 0

    def _write(
        self, transaction: ImportTransaction, transcript: Transcript, found: Format, source: Source
    ) -> None:
        records = found.read(source)
        if transcript.branch:
            records = _with_default_branch(records, transcript.branch)
        writer = Writer(transaction, found.name, source)
        writer.write(writer.describe(records))
        self._added.update(writer.added)
        transcript.facts["imported"] = {
            "how": transcript.circumstances,
            "last": writer.last_id,
            "ledger": self._ledger_state(),
            "warnings": [warning.to_json() for warning in source.warnings],
        }

    def _report(self) -> ImportReport:
        facts = [transcript.facts for transcript in self._finder.transcripts]
        accepted = list(filter(self._recogniser.has_accepted, facts))
        warnings = [warning.to_json() for warning in self._warnings]
        for each in accepted:
            warnings += each.get("imported", {}).get("warnings", ())
        return ImportReport(
            **self._added,
            files=len(accepted),
            passed_over=self._finder.passed_over + sum(map(self._recogniser.has_rejected, facts)),
            warnings=tuple(WarningGroup(**fields) for fields in warnings),
        )


def _with_default_branch(records: Iterable[Record], branch: str) -> Iterator[Record]:
    """Start each main run on a branch, which any that its own records name then replaces."""
    started: set[str] = set()
    for record in records:
        if isinstance(record, Run) and record.id not in started:
            started.add(record.id)
            yield record if record.branch or record.parent else replace(record, branch=branch)
        else:
            yield record
