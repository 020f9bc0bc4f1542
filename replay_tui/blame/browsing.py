"""What a code browser asks besides blame: which files there are, and what commits say."""

from collections.abc import Collection
from itertools import islice
from pathlib import Path

from replay_tui.blame.lines import Blamer
from replay_tui.blame.places import Place
from replay_tui.core.base.paths import is_absolute
from replay_tui.core.graph.selection import Selection
from replay_tui.core.repository.git import git, paths_from
from replay_tui.core.repository.working_tree import files_under, is_file

_LATEST_EDITS = 1000
_MOST_FILES_WITHOUT_GIT = 50_000


def project_files(blamer: Blamer, commit: str | None) -> list[str]:
    """List the files of a commit or of the working tree, the most recently edited first."""
    root = blamer.root
    if commit is not None:
        paths = paths_from(root, "ls-tree", "-r", "--name-only", commit, offline=True)
    elif blamer.repository is not None:
        listing = ("ls-files", "--cached", "--others", "--exclude-standard")
        paths = [path for path in paths_from(root, *listing, offline=True) if is_file(root / path)]
    else:
        paths = list(islice(files_under(root), _MOST_FILES_WITHOUT_GIT))
    present = {path for path in paths if ".nooa" not in path.split("/")}
    edits = islice(blamer.graph.select(Selection(kinds=("edit",))), _LATEST_EDITS)
    edited = (path for step in edits for path in step.files if path in present)
    return list(dict.fromkeys((*edited, *sorted(present))))


def find_place(blamer: Blamer, text: str, folder: Path) -> Place | None:
    """Parse `PATH[:LINE]`, relative to `folder` or else to the root. None if it names no file."""
    typed = Place.parse(text)
    for name in (str(folder / typed.path), typed.path):
        path = blamer.actions.checkouts.local_path(name)
        if not is_absolute(path) and is_file(blamer.root / path):
            return typed._replace(path=path)
    return None


def subjects_of(root: Path, commits: Collection[str]) -> dict[str, str]:
    """Give the first line of each commit's message."""
    if not commits:
        return {}
    listing = ("log", "-z", "--no-walk", "--no-show-signature", "--format=%H %s", "--stdin")
    entries = git(root, *listing, stdin="\n".join(commits).encode(), offline=True).split("\0")
    return {entry.partition(" ")[0]: entry.partition(" ")[2] for entry in entries if entry}
