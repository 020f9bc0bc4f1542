"""Reading git's trees and blobs with no checkout, and never fetching one that is missing."""

import io
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO

from replay_tui.core.repository.git import git_bytes, paths_from

CHECKPOINT_REFS = (
    "refs/heads/entire/checkpoints/v1",
    "refs/remotes/**/entire/checkpoints/v1",
    "refs/entire/checkpoints/",
)
"""Where Entire keeps transcripts."""


def files_in(folder: Path, commit: str) -> dict[str, str]:
    """Give the blob of each ordinary file in a commit, by its path from the top."""
    files = {}
    for entry in paths_from(folder, "ls-tree", "-r", "--full-tree", commit, offline=True):
        about, _, path = entry.partition("\t")
        mode, _, blob = about.split()
        if mode.startswith("100"):
            files[path] = blob
    return files


def missing_objects(folder: Path, commits: Collection[str]) -> set[str]:
    """Give the objects in these commits' trees that a partial clone has not fetched."""
    if not commits:
        return set()
    options = ("--objects", "--no-object-names", "--no-walk", "--missing=print", "--stdin")
    listing = git_bytes(folder, "rev-list", *options, stdin=_lines(commits), offline=True)
    names = listing.decode().split()
    return {name.removeprefix("?") for name in names if name.startswith("?")}


def blobs_named(folder: Path, commits: Collection[str], name: str) -> list[str]:
    """List the files of this name, in any folder of these commits, that the clone has."""
    if not commits:
        return []
    options = ("--objects", "--no-walk", "--missing=allow-any", "--stdin")
    listing = git_bytes(folder, "rev-list", *options, stdin=_lines(commits), offline=True)
    entries = (line.partition(" ") for line in listing.decode(errors="replace").split("\n"))
    return [blob for blob, _, path in entries if path.rpartition("/")[2] == name]


def blob_sizes(folder: Path, blobs: Collection[str]) -> dict[str, int]:
    lines = _ask_about(folder, "--batch-check", blobs).decode().splitlines()
    return {words[0]: int(words[2]) for words in map(str.split, lines) if words[1] == "blob"}


def read_blobs(folder: Path, blobs: Collection[str]) -> Iterator[tuple[str, bytes]]:
    """Give small blobs with their ids. All of them must be present."""
    answers = io.BytesIO(_ask_about(folder, "--batch", blobs))
    while header := answers.readline():
        blob, _, size = header.decode().split()
        yield blob, answers.read(int(size))
        answers.readline()


def copy_blob(folder: Path, blob: str, into: IO[bytes]) -> None:
    """Append a blob to an unbuffered file, without holding it in memory."""
    git_bytes(folder, "cat-file", "blob", blob, into=into, offline=True)


def _ask_about(folder: Path, option: str, blobs: Collection[str]) -> bytes:
    return git_bytes(folder, "cat-file", option, stdin=_lines(blobs), offline=True)


def _lines(names: Collection[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()
