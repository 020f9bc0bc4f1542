"""The transcripts that Entire keeps in a repository's refs, read from git's objects alone.

The branch holds a folder for each checkpoint, and newer repositories have a ref for each instead.
"""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath

from replay_tui.core.base.text import count_of
from replay_tui.core.base.times import EPOCH, try_parse_time
from replay_tui.core.repository.git import GitFailed, git
from replay_tui.core.repository.objects import CHECKPOINT_REFS, copy_blob, missing_objects
from replay_tui.importers.finding.checkpoint_tree import Listing, StoredFile, list_checkpoints
from replay_tui.importers.finding.scan_cache import ScanCache
from replay_tui.importers.finding.transcript import Transcript
from replay_tui.importers.formats import FORMATS
from replay_tui.importers.reading.source import Source, SourceWarning

_OPENING_BYTES = 100


class Checkpoints:
    def __init__(self, root: Path, cache: ScanCache) -> None:
        self._root, self._cache = root, cache
        self.warnings: list[SourceWarning] = []
        self.exist = False
        """Whether `transcripts` found any ref of Entire's."""

    def transcripts(self) -> list[Transcript]:
        """List each distinct transcript, oldest first. Raises if git cannot list the refs."""
        listings = dict(self._listings())
        self.exist = bool(listings)
        self._warn_of_missing(listings)
        files = [(ref, file) for ref, listing in listings.items() for file in listing.files]
        distinct = {f"blobs {' '.join(file.blobs)}": (ref, file) for ref, file in _in_order(files)}
        self._cache.keep_git_facts({*listings, *distinct})
        return [self._transcript(key, ref, file) for key, (ref, file) in distinct.items()]

    def _listings(self) -> Iterator[tuple[str, Listing]]:
        refs = git(
            self._root, "for-each-ref", "--format=%(objectname) %(refname)", *CHECKPOINT_REFS
        )
        lines = filter(None, refs.split("\n"))
        commits = {ref: commit for commit, _, ref in (line.partition(" ") for line in lines)}
        absent = self._still_absent(commits)
        for ref, commit in commits.items():
            try:
                yield ref, self._listing(ref, commit, absent)
            except GitFailed as error:
                self.warnings.append(SourceWarning(ref, 0, f"It was skipped ({error.message})."))

    def _still_absent(self, commits: dict[str, str]) -> set[str]:
        """Give the objects that are missing now, from the refs that lacked any last time."""
        lacking = {c for ref, c in commits.items() if self._cache.git_facts(ref).get("missing")}
        try:
            return missing_objects(self._root, lacking)
        except GitFailed:
            # Those refs are then listed again, and the one at fault gets a warning.
            return set()

    def _listing(self, ref: str, commit: str, absent: set[str]) -> Listing:
        """List a ref's transcripts, unless it has not moved and no missing file has come."""
        facts = self._cache.git_facts(ref)
        was_absent = {file.rpartition(" ")[2] for file in facts.get("missing", ())}
        if facts.get("commit") != commit or not was_absent <= absent:
            listing = list_checkpoints(self._root, commit)
            facts.update(commit=commit, files=listing.files, missing=listing.missing)
        return Listing([StoredFile(*fields) for fields in facts["files"]], facts["missing"])

    def _warn_of_missing(self, listings: dict[str, Listing]) -> None:
        refs = [ref for ref, listing in listings.items() if listing.missing]
        if refs:
            count = len({file for ref in refs for file in listings[ref].missing})
            message = (
                f"Skipped {count_of(count, 'transcript file')} that this clone lacks. "
                "`git fetch --refetch --no-filter` gets what is missing."
            )
            self.warnings.append(SourceWarning(_short(refs[0]), 0, message))

    def _transcript(self, key: str, ref: str, file: StoredFile) -> Transcript:
        name = f"{_short(ref)}:{file.path}"
        return Transcript(
            name=name,
            open=partial(self._spooled, file, name),
            size=file.size,
            facts=self._cache.git_facts(key),
            family=f"{file.session}/{PurePosixPath(file.path).name}",
            circumstances=file.branch,
            branch=file.branch,
        )

    @contextmanager
    def _spooled(self, file: StoredFile, name: str) -> Iterator[Source]:
        """Copy a transcript into a folder that only this user can open, and join its chunks."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, PurePosixPath(file.path).name)
            try:
                with path.open("wb", buffering=0) as copy:
                    for number, blob in enumerate(file.blobs):
                        copy.write(b"\n" if number else b"")
                        copy_blob(self._root, blob, copy)
            except GitFailed as error:
                raise OSError(error.message) from error
            # A sub-agent's file is in the checkpoint of its parent's session.
            session = "" if path.name.startswith("agent-") else file.session
            if saved_at := try_parse_time(file.created_at):
                # A transcript with no times of its own is dated by its file.
                os.utime(path, (saved_at.timestamp(), saved_at.timestamp()))
            yield Source([*_lost_header(path, file), path], name, session=session)


def _in_order(files: list[tuple[str, StoredFile]]) -> list[tuple[str, StoredFile]]:
    """Sort refs' files by their checkpoints' times, and inside a checkpoint smallest first.

    Steps belong to the run that is read first, and a session that copies another is the larger.
    """
    times: dict[tuple[str, str], datetime] = {}
    for ref, file in files:
        if at := try_parse_time(file.created_at):
            times[ref, file.checkpoint] = min(at, times.get((ref, file.checkpoint), at))
    return sorted(files, key=lambda f: (times.get((f[0], f[1].checkpoint), EPOCH), f[1].size))


def _lost_header(path: Path, file: StoredFile) -> list[Path]:
    """Write the record that names a run, where its format loses that on being split."""
    if len(file.blobs) == 1:
        return []
    with path.open("rb") as copy:
        opening = copy.read(_OPENING_BYTES)
    for known in FORMATS:
        if record := known.lost_header(opening, file.session):
            header = path.with_name("header.json")
            header.write_text(json.dumps(record))
            return [header]
    return []


def _short(ref: str) -> str:
    return ref.removeprefix("refs/heads/").removeprefix("refs/remotes/")
