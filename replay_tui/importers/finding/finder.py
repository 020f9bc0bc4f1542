"""Gathering the transcripts that one import is to consider."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext, suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from zlib import crc32

from replay_tui.core.base.errors import InputError, cannot_read
from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.repository.git import GitFailed
from replay_tui.core.repository.worktrees import project_folders
from replay_tui.importers.finding.checkpoints import Checkpoints
from replay_tui.importers.finding.databases import AgentDatabase
from replay_tui.importers.finding.places import TranscriptPlace
from replay_tui.importers.finding.recognition import Recogniser
from replay_tui.importers.finding.scan_cache import ScanCache
from replay_tui.importers.finding.transcript import Transcript
from replay_tui.importers.formats import FORMATS
from replay_tui.importers.formats.interface import Format, ProjectSearch
from replay_tui.importers.job import Job
from replay_tui.importers.reading.databases import is_database
from replay_tui.importers.reading.fields import text_at
from replay_tui.importers.reading.source import Source, SourceWarning

_NEVER_TRANSCRIPTS = {".git", ".nooa", ".venv", "node_modules", "__pycache__"}
_RECORDS_PEEKED_AT = 500
_OPENING_BYTES = 1024

IsLive = Callable[[Sequence[Path]], bool]


class Finder:
    """Collects transcripts from paths, pipes, the agents' folders and databases, and git."""

    def __init__(
        self,
        root: Path,
        cache: ScanCache,
        format_name: str | None = None,
        is_live: IsLive = lambda paths: False,
    ) -> None:
        """`is_live` says whether an agent may still be writing to a transcript's files."""
        self._root, self._cache, self._is_live = root, cache, is_live
        self.recogniser = Recogniser(format_name)
        self._found: dict[Path | str, Transcript] = {}
        self.places: list[TranscriptPlace] = []
        """Where it has looked by itself, without being given a path."""
        self.passed_over = 0
        self.warnings: list[SourceWarning] = []
        self.earlier_notes: list[Path] = []
        """Files that an earlier version imported, and that are no transcripts."""

    @property
    def transcripts(self) -> list[Transcript]:
        """List what was found. The format of one that is kept in git may not be known yet."""
        return list(self._found.values())

    def add(self, paths: Sequence[Path], pipes: dict[Path, Path], from_git: bool) -> None:
        """Add what the user asked for or, if that is nothing, all of the project's transcripts.

        `pipes` gives the file into which each pipe among the paths is copied. A named file that
        is no transcript raises an error, so that nothing is written at all.
        """
        for pipe, copy in pipes.items():
            self._add_named(Source([copy], str(pipe), self._is_live([copy])))
        self._add_paths([path for path in paths if path not in pipes])
        if from_git:
            try:
                self._add_from_git()
            except GitFailed as error:
                raise InputError(f"Cannot read transcripts from git. {error.message}") from error
        elif not paths:
            self._add_from_agents()
            # The project need not be a repository.
            with suppress(GitFailed):
                self._add_from_git()

    def add_earlier(self, is_wanted: Callable[[Job], bool]) -> None:
        """Add the files that an earlier version imported, though nobody has named them now.

        `is_wanted` is asked about one that has changed, since it may hold another run by now.
        """
        states = self._cache.imported_by_another_version()
        for path in filter(Path.is_file, states):
            with suppress(OSError):
                source, facts = Source([path]), self._cache.facts([path])
                found = Recogniser(None).format_of(source, facts)
                if found is None:
                    self.earlier_notes.append(path)
                elif facts["state"] == states[path] or is_wanted(Job(found.name, source.afresh())):
                    self._add_unnamed([path, *found.companions(path, self._peek)])

    @cached_property
    def _search(self) -> ProjectSearch:
        return ProjectSearch(self._root, project_folders(self._root), self._peek, self._cached)

    def _add_from_agents(self) -> None:
        for known in self.recogniser.formats:
            for folder in known.folders():
                before = len(self._found)
                self._add_unnamed(known.find(folder, self._search))
                found = len(self._found) - before
                self.places.append(TranscriptPlace(known.name, str(folder), folder.is_dir(), found))

    def _add_from_git(self) -> None:
        checkpoints = Checkpoints(self._root, self._cache)
        found = checkpoints.transcripts()
        self._found.update((each.name, each) for each in found)
        self.warnings += checkpoints.warnings
        self.places.append(
            TranscriptPlace("git", "Entire's checkpoints", checkpoints.exist, len(found))
        )

    def _add_paths(self, paths: Sequence[Path]) -> None:
        try:
            for group in _grouped(paths):
                if group[0].is_dir():
                    self._add_folder(group[0])
                elif found := self._add_named(Source(group, is_live=self._is_live(group))):
                    self._add_unnamed(found.companions(group[0], self._peek))
        except OSError as error:
            raise cannot_read(error) from error

    def _add_folder(self, folder: Path) -> None:
        candidates = []
        for path in _files_under(folder):
            relative = folder.name / path.relative_to(folder)
            if any(known.passes_over(relative) for known in FORMATS):
                self.passed_over += 1
            else:
                candidates.append(path)
        self._add_unnamed(candidates)

    def _add_named(self, source: Source) -> Format | None:
        facts = self._cache.facts(source.paths)
        if _is_database(source.path, facts):
            if not self._add_database(source.path, is_named=True):
                cause = " It is an SQLite database of something else."
                raise self.recogniser.unknown(source, cause)
            return None
        if found := self.recogniser.require(source, facts):
            self._keep(source, found, facts)
        return found

    def _add_unnamed(self, paths: Iterable[Path]) -> None:
        for group in _grouped(path for path in paths if path.is_file()):
            try:
                if not self._add_if_known(Source(group, is_live=self._is_live(group))):
                    self.passed_over += len(group)
            except OSError as error:
                self.warnings.append(unreadable(str(group[0]), error))

    def _add_if_known(self, source: Source) -> bool:
        facts = self._cache.facts(source.paths)
        if _is_database(source.path, facts):
            return self._add_database(source.path)
        if found := self.recogniser.format_of(source, facts):
            self._keep(source, found, facts)
        return found is not None

    def _add_database(self, path: Path, *, is_named: bool = False) -> bool:
        """Add the project's sessions from a database, and tell whether it is an agent's."""
        database = AgentDatabase(path, self._cache, self._search)
        transcripts = database.scan(self.recogniser.formats)
        if transcripts is None:
            return False
        for transcript in transcripts:
            self._found.setdefault(transcript.name, transcript)
        self.warnings += database.warnings() if is_named else []
        return True

    def _keep(self, source: Source, found: Format, facts: Json) -> None:
        if "opening" not in facts:
            with source.path.open("rb") as file:
                facts["opening"] = crc32(file.read(_OPENING_BYTES))
        manner = found.name, source.is_live, found.side_inputs(source.path, self._peek)
        is_one_file = len(source.paths) == 1
        transcript = Transcript(
            name=source.name or str(source.path),
            open=lambda: nullcontext(source.afresh()),
            size=sum(path.stat().st_size for path in source.paths),
            facts=facts,
            family=content_hash(manner, facts["opening"] if is_one_file else str(source.path)),
            circumstances=content_hash(manner, str(source.path)),
            origin=found.origin(source.path, self._peek),
            is_live=source.is_live,
            can_grow=is_one_file and not source.name,
        )
        self._found.setdefault(source.path.resolve(), transcript)

    def _peek(self, path: Path, *fields: str) -> str:
        def first_text() -> str:
            records = islice(Source([path]).records(), _RECORDS_PEEKED_AT)
            texts = (text_at(r, *field.split(".")) for r in records for field in fields)
            return next(filter(None, texts), "")

        return self._cached(path, " ".join(fields), first_text)

    def _cached(self, path: Path, key: str, read: Callable[[], str]) -> str:
        if not path.is_file():
            return ""
        with suppress(OSError):
            facts = self._cache.facts([path])
            if key not in facts:
                facts[key] = read()
            return str(facts[key])
        return ""


def unreadable(name: str, error: OSError) -> SourceWarning:
    return SourceWarning(name, 0, f"The file was skipped: {error.strerror or error}.")


def _is_database(path: Path, facts: Json) -> bool:
    if "is_database" not in facts:
        facts["is_database"] = is_database(path)
    return bool(facts["is_database"])


def _grouped(paths: Iterable[Path]) -> list[list[Path]]:
    """Group files by the transcript that they make up. Most stand alone."""
    groups = [[path] for path in dict.fromkeys(paths)]
    for known in FORMATS:
        groups = known.join_files(groups)
    return groups


def _files_under(folder: Path) -> list[Path]:
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - _NEVER_TRANSCRIPTS)
        files += [Path(parent, name) for name in sorted(names)]
    return files
