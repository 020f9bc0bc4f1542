"""Which files in a commit of Entire's are transcripts, and what their metadata says."""

import json
import posixpath
import re
from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from replay_tui.core.base import limits
from replay_tui.core.base.jsontext import Json
from replay_tui.core.repository.objects import blob_sizes, files_in, missing_objects, read_blobs
from replay_tui.importers.reading.fields import object_at, text_at

# A large transcript goes on in `full.jsonl.001` and so on. `full.log` is its early name.
_TRANSCRIPT = re.compile(r"((?:.*/)?(?:full\.(?:jsonl|log)|agent-[\w-]+\.jsonl))(?:\.(\d{3,6}))?")
_SESSION_FILE = re.compile(r"(?:^|/)(?:\d{1,3}/)?[^/]+$")


class StoredFile(NamedTuple):
    path: str
    blobs: list[str]
    """Its chunks, which are joined by newlines."""
    size: int
    session: str
    branch: str
    created_at: str

    @property
    def checkpoint(self) -> str:
        """Give the checkpoint's folder, inside which each session may have a numbered one."""
        return _SESSION_FILE.sub("", self.path, count=1)


class Listing(NamedTuple):
    files: list[StoredFile]
    missing: list[str]
    """The path and id of each transcript's blob that a partial clone has not fetched."""


def list_checkpoints(root: Path, commit: str) -> Listing:
    """List a commit's transcripts. One that lacks a chunk ends before it."""
    tree, absent = files_in(root, commit), missing_objects(root, [commit])
    chunks = _chunks_by_transcript(tree)
    metadata_blobs = {path: tree.get(_metadata_path(path), "") for path in chunks}
    wanted = {*metadata_blobs.values(), *(blob for blobs in chunks.values() for blob in blobs)}
    sizes = blob_sizes(root, wanted - absent - {""})
    small = {blob for blob in metadata_blobs.values() if 0 < sizes.get(blob, 0) < limits.MIB}
    metadata = {blob: _parsed(data) for blob, data in read_blobs(root, small)}
    listing = Listing([], [])
    for path, blobs in chunks.items():
        listing.missing.extend(f"{path} {blob}" for blob in blobs if blob not in sizes)
        if present := list(takewhile(sizes.__contains__, blobs)):
            about = metadata.get(metadata_blobs[path], {})
            file = StoredFile(
                path=path,
                blobs=present,
                size=sum(sizes[blob] for blob in present) + len(present) - 1,
                session=text_at(about, "session_id"),
                branch=text_at(about, "branch"),
                created_at=text_at(about, "created_at"),
            )
            listing.files.append(file)
    return listing


def _chunks_by_transcript(tree: Mapping[str, str]) -> dict[str, list[str]]:
    numbered: dict[str, dict[int, str]] = {}
    for path, blob in tree.items():
        if match := _TRANSCRIPT.fullmatch(path):
            numbered.setdefault(match[1], {})[int(match[2] or 0)] = blob
    return {path: [blobs[n] for n in sorted(blobs)] for path, blobs in numbered.items()}


def _metadata_path(transcript: str) -> str:
    return posixpath.join(posixpath.dirname(transcript), "metadata.json")


def _parsed(data: bytes) -> Json:
    try:
        return object_at(json.loads(data))
    except (ValueError, RecursionError):
        return {}
