"""One import: from paths to a report of what was added."""

import os
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from replay_tui.core.base import limits
from replay_tui.core.base.errors import InputError, cannot_read
from replay_tui.core.base.jsontext import Json
from replay_tui.core.store.evidence import Evidence
from replay_tui.core.store.store import Store
from replay_tui.importers.discovery import companions_of, files_under, project_transcripts
from replay_tui.importers.formats import (
    FORMATS,
    Format,
    claude_code,
    codex,
    format_named,
    recognise,
)
from replay_tui.importers.grouping import group_files
from replay_tui.importers.pipes import is_pipe, spooled
from replay_tui.importers.reading.source import Source, SourceWarning
from replay_tui.importers.report import ImportReport
from replay_tui.importers.scan_cache import ScanCache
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
) -> ImportReport:
    """`-` is standard input. With no path, the project's own transcripts are looked for."""
    job = Import(store, ScanCache(store), now, format_name)
    with ExitStack() as cleanup:
        if not paths:
            job.add_own()
        for path in filter(is_pipe, paths):
            spool = cleanup.enter_context(spooled(path))
            spool.copying.join()
            job.add_piped(spool.path, name=str(path))
        job.add_named([path for path in paths if not is_pipe(path)])
        return job.run(progress)


@dataclass(frozen=True)
class _Transcript:
    source: Source
    format: Format
    facts: Json
    """Its entry in the memo."""


class Import:
    def __init__(
        self,
        store: Store,
        cache: ScanCache,
        now: datetime,
        format_name: str | None = None,
        is_live: Callable[[Sequence[Path]], bool] = lambda paths: False,
    ) -> None:
        """`is_live` says whether an agent may still be writing to a transcript's files."""
        self._store, self._cache, self._now, self._is_live = store, cache, now, is_live
        self._forced = None if format_name is None else format_named(format_name)
        self._found: dict[Path, _Transcript] = {}
        self._counts: Counter[str] = Counter()
        self._warnings: list[SourceWarning] = []

    def add_own(self) -> None:
        self._add_found(project_transcripts(self._store.root, os.environ, self._cache))

    def add_named(self, paths: Sequence[Path]) -> None:
        """Raises if a named file is no transcript, so that nothing is written at all."""
        try:
            for group in group_files(paths):
                if group[0].is_dir():
                    self._add_found(files_under(group[0]))
                elif self._require(Source(group, is_live=self._is_live(group))) is claude_code:
                    self._add_found(companions_of(group[0], self._cache))
        except OSError as error:
            raise cannot_read(error) from error

    def add_piped(self, copy: Path, name: str) -> None:
        self._require(Source([copy], name, self._is_live([copy])))

    def _require(self, probe: Source) -> Format | None:
        found = self._add(probe, trust_cache=False)
        if found is None and not probe.is_live:
            raise _unknown_format(probe, self._forced)
        return found

    def _add_found(self, paths: Sequence[Path]) -> None:
        for group in group_files(paths):
            try:
                probe = Source(group, is_live=self._is_live(group))
                if self._add(probe, trust_cache=True) is None:
                    self._counts["passed_over"] += len(group)
            except OSError as error:
                self._warnings.append(_unreadable(group[0], error))

    def _add(self, probe: Source, *, trust_cache: bool) -> Format | None:
        """A named file that is no transcript is probed again, for the error to say why."""
        facts = self._cache.facts(probe.paths)
        question = f"format:{self._forced.NAME if self._forced else ''}"
        if question not in facts or not (facts[question] or trust_cache):
            recognised = recognise(probe, self._forced)
            facts[question] = recognised.NAME if recognised else ""
        found = format_named(facts[question]) if facts[question] else None
        if found is not None:
            transcript = _Transcript(replace(probe, warnings=[]), found, facts)
            self._found.setdefault(probe.path.resolve(), transcript)
        return found

    def run(self, progress: Progress | None = None) -> ImportReport:
        self._counts["files"] = len(self._found)
        with self._store.evidence() as stored:
            new = [each for each in self._found.values() if not self._is_in_store(each, stored)]
        # Forks come last, so that a parent's steps get its own times, not those of a copy.
        queue = deque(sorted(new, key=lambda t: t.format is codex and codex.is_fork(t.source)))
        total = len(queue)
        while queue:
            with import_transaction(self._store, self._now) as transaction:
                size = 0
                while queue and size < _BATCH_BYTES:
                    size += self._write(transaction, queue.popleft())
                    if progress:
                        progress(total - len(queue), total)
            self._cache.save()
        self._cache.save()
        for transcript in self._found.values():
            self._warnings += _warnings_of(transcript)
        return ImportReport(**self._counts, warnings=tuple(self._warnings))

    def _is_in_store(self, transcript: _Transcript, evidence: Evidence) -> bool:
        """The store may have been replaced since, so the memo's word is not enough."""
        imported, graph = transcript.facts.get("imported"), self._store.graph()
        if imported is None or imported["how"] != _manner(transcript):
            return False
        last = imported["last"]
        if last is None:
            return transcript.source.is_live or imported["ledger"] == self._ledger_state()
        return last in graph and graph[last].text("input") in evidence

    def _ledger_state(self) -> str:
        """A transcript that gave no step may be of a run that the ledger says to forget."""
        return str(self._store.version()[1])

    def _write(self, transaction: ImportTransaction, transcript: _Transcript) -> int:
        source = transcript.source
        writer = Writer(transaction, transcript.format.NAME, source.warn)
        try:
            size = sum(path.stat().st_size for path in source.paths)
            writer.write(transcript.format.read(source), wait_for_results=source.is_live)
        except OSError as error:
            self._warnings.append(_unreadable(source.path, error))
            return 0
        self._counts.update(writer.added)
        transcript.facts["imported"] = {
            "how": _manner(transcript),
            "last": writer.last_id,
            "ledger": self._ledger_state(),
            "warnings": [warning.to_json() for warning in source.warnings],
        }
        return size


def _manner(transcript: _Transcript) -> str:
    source = transcript.source
    return f"{transcript.format.NAME} {'live' if source.is_live else 'whole'} {source.path}"


def _warnings_of(transcript: _Transcript) -> list[SourceWarning]:
    recorded = transcript.facts.get("imported", {}).get("warnings", ())
    return [SourceWarning(**fields) for fields in recorded]


def _unreadable(path: Path, error: OSError) -> SourceWarning:
    return SourceWarning(str(path), 0, f"The file was skipped: {error.strerror or error}.")


def _unknown_format(probe: Source, forced: Format | None) -> InputError:
    names = forced.NAME if forced else ", ".join(known.NAME for known in FORMATS)
    cause = ""
    if probe.warnings:
        cause = f" Line {probe.warnings[0].line}: {probe.warnings[0].message.split(': ', 1)[-1]}"
    elif not probe.line:
        cause = " It is empty."
    return InputError(
        f"{probe.file} is not a transcript in a known format ({names}).{cause}",
        "import.unknown_format",
    )
