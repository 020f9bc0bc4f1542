"""The transcripts that Entire keeps in a repository's refs, read from git's objects alone.

The branch holds a folder for each checkpoint, and newer repositories have a ref for each instead.
"""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

from replay_tui.core.base.files import signature_of
from replay_tui.core.base.jsontext import digest
from replay_tui.core.base.text import count_of
from replay_tui.core.repository.git import GitFailed, git
from replay_tui.core.repository.objects import copy_blob
from replay_tui.importers.finding.checkpoint_tree import Listing, StoredFile, list_checkpoints
from replay_tui.importers.finding.scan_cache import ScanCache
from replay_tui.importers.finding.transcript import Transcript
from replay_tui.importers.reading.source import Source, SourceWarning

_REFS = (
    "refs/heads/entire/checkpoints/v1",
    "refs/remotes/**/entire/checkpoints/v1",
    "refs/entire/checkpoints/",
)
_SPLIT_GEMINI_CHAT = b'{"messages":'


class Checkpoints:
    def __init__(self, root: Path, cache: ScanCache) -> None:
        self._root, self._cache = root, cache
        self.warnings: list[SourceWarning] = []

    def transcripts(self) -> list[Transcript]:
        """List each distinct transcript, oldest first. Raises if git cannot list the refs."""
        listings = dict(self._listings())
        self._warn_of_missing(listings)
        files = [(ref, file) for ref, listing in listings.items() for file in listing.files]
        files.sort(key=lambda pair: pair[1].created_at)
        distinct = {f"blobs {' '.join(file.blobs)}": (ref, file) for ref, file in files}
        self._cache.keep_git_facts({*listings, *distinct})
        return [self._transcript(key, ref, file) for key, (ref, file) in distinct.items()]

    def _listings(self) -> Iterator[tuple[str, Listing]]:
        refs = git(self._root, "for-each-ref", "--format=%(objectname) %(refname)", *_REFS)
        for line in filter(None, refs.split("\n")):
            commit, _, ref = line.partition(" ")
            try:
                yield ref, self._listing(ref, commit)
            except GitFailed as error:
                self.warnings.append(SourceWarning(ref, 0, f"It was skipped ({error.message})."))

    def _listing(self, ref: str, commit: str) -> Listing:
        """List a ref's transcripts, unless it has not moved and no missing file can have come."""
        facts = self._cache.git_facts(ref)
        if facts.get("commit") != commit or (facts["missing"] and facts["packs"] != self._packs):
            packs, listing = self._packs, list_checkpoints(self._root, commit)
            facts.update(commit=commit, packs=packs, files=listing.files, missing=listing.missing)
        return Listing([StoredFile(*fields) for fields in facts["files"]], facts["missing"])

    @cached_property
    def _packs(self) -> str:
        """Give a value that changes when a partial clone fetches more objects."""
        folder = git(self._root, "rev-parse", "--git-path", "objects/pack")
        return digest(signature_of(self._root / folder))

    def _warn_of_missing(self, listings: dict[str, Listing]) -> None:
        refs = [ref for ref, listing in listings.items() if listing.missing]
        if refs:
            count = len({file for ref in refs for file in listings[ref].missing})
            message = (
                f"Skipped {count_of(count, 'transcript file')} that this partial clone lacks. "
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
            yield Source([*_lost_header(path, file), path], name)


def _lost_header(path: Path, file: StoredFile) -> list[Path]:
    """Write again what names a Gemini chat, since Entire keeps only the messages of a split one."""
    with path.open("rb") as copy:
        if len(file.blobs) == 1 or copy.read(len(_SPLIT_GEMINI_CHAT)) != _SPLIT_GEMINI_CHAT:
            return []
    header = path.with_name("header.json")
    header.write_text(json.dumps({"sessionId": file.session, "projectHash": "", "messages": []}))
    return [header]


def _short(ref: str) -> str:
    return ref.removeprefix("refs/heads/").removeprefix("refs/remotes/")
