"""One import: from paths to a report of what was added."""

import os
import shutil
import sys
import tempfile
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from replay_tui.core import limits
from replay_tui.core.errors import InputError, describe_os_error
from replay_tui.core.evidence import EvidenceWriter
from replay_tui.core.jsontext import Json
from replay_tui.core.store import Store
from replay_tui.core.text import count_of
from replay_tui.importers.discovery import companions_of, files_under, project_transcripts
from replay_tui.importers.formats import FORMATS, Format, claude_code, format_named, recognise
from replay_tui.importers.grouping import group_files
from replay_tui.importers.source import Source, SourceWarning
from replay_tui.importers.writer import Destination, Writer

# Between batches the lock is free for other writers, and what was imported is safe.
_BATCH_BYTES = 32 * limits.MIB

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class ImportReport:
    """What was newly added. `runs` includes the `sub_agents`."""

    runs: int = 0
    sub_agents: int = 0
    steps: int = 0
    tool_calls: int = 0
    failed: int = 0
    files: int = 0
    passed_over: int = 0
    warnings: tuple[SourceWarning, ...] = ()

    def to_json(self) -> Json:
        return vars(self) | {"warnings": [warning.to_json() for warning in self.warnings]}

    def sentence(self) -> str:
        if not self.steps:
            return f"Nothing new in {count_of(self.files, 'transcript')}."
        runs = count_of(self.runs - self.sub_agents, "new run")
        if self.sub_agents:
            runs += f" and {count_of(self.sub_agents, 'sub-agent')}"
        calls = count_of(self.tool_calls, "tool call")
        return f"Imported {count_of(self.steps, 'step')} ({calls}, {self.failed:,} failed), {runs}."


def import_paths(
    store: Store,
    paths: Sequence[Path],
    format_name: str | None,
    now: datetime,
    progress: Progress | None = None,
) -> ImportReport:
    """`-` is standard input. With no path, the project's own transcripts are looked for."""
    job = Import(store, now, format_name)
    with ExitStack() as cleanup:
        if not paths:
            job.add_found(project_transcripts(store.root, os.environ))
        for path in paths:
            if str(path) == "-" or path.is_fifo():
                job.add_named(cleanup.enter_context(_spooled(path)), name=str(path))
            else:
                job.add_named(path)
        return job.run(progress)


@contextmanager
def _spooled(pipe: Path) -> Iterator[Path]:
    """A pipe can be read only once, and recognising a format is a read of its own."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "transcript")
        source = nullcontext(sys.stdin.buffer) if str(pipe) == "-" else pipe.open("rb")
        with source as stream, copy.open("wb") as file:
            shutil.copyfileobj(stream, file)
        yield copy


class Import:
    def __init__(self, store: Store, now: datetime, format_name: str | None = None) -> None:
        self._store = store
        self._now = now
        self._forced = None if format_name is None else format_named(format_name)
        self._queue: deque[tuple[Source, Format]] = deque()
        self._queued: set[Path] = set()
        self._counts: Counter[str] = Counter()
        self._warnings: list[SourceWarning] = []

    def add_named(self, path: Path, name: str = "") -> None:
        """Raises if a named file is no transcript, so that nothing is written at all."""
        try:
            if path.is_dir():
                self.add_found(files_under(path))
                return
            probe = Source([path], name)
            found = self._enqueue(probe)
        except OSError as error:
            raise InputError(f"Cannot read {describe_os_error(error)}") from error
        if found is None:
            raise _unknown_format(probe, self._forced)
        if found is claude_code and not name:
            self.add_found(companions_of(path))

    def add_found(self, paths: Sequence[Path]) -> None:
        for files in group_files(paths):
            try:
                self._counts["passed_over"] += 0 if self._enqueue(Source(files)) else len(files)
            except OSError as error:
                self._warnings.append(_unreadable(files[0], error))

    def _enqueue(self, probe: Source) -> Format | None:
        found = recognise(probe, self._forced)
        if found is not None and probe.path.resolve() not in self._queued:
            self._queued.add(probe.path.resolve())
            self._queue.append((replace(probe, warnings=[]), found))
        return found

    def run(self, progress: Progress | None = None) -> ImportReport:
        total = self._counts["files"] = len(self._queue)
        while self._queue:
            with (
                self._store.write() as draft,
                EvidenceWriter(self._store.evidence_path) as evidence,
            ):
                destination = Destination(draft, evidence, self._store.root, self._now, ())
                size = 0
                while self._queue and size < _BATCH_BYTES:
                    size += self._write(destination, *self._queue.popleft())
                    if progress:
                        progress(total - len(self._queue), total)
                evidence.commit()
        return ImportReport(**self._counts, warnings=tuple(self._warnings))

    def _write(self, destination: Destination, source: Source, known: Format) -> int:
        writer = Writer(destination, known.NAME, source.warn)
        try:
            size = sum(path.stat().st_size for path in source.paths)
            writer.write(known.read(source))
        except OSError as error:
            self._warnings.append(_unreadable(source.path, error))
            return 0
        self._counts.update(writer.added)
        self._warnings += source.warnings
        return size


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
