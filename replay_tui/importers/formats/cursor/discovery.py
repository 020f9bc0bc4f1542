"""Where Cursor keeps its transcripts and its editor's database."""

import re
from collections.abc import Iterator
from pathlib import Path

from replay_tui.core.repository.working_tree import is_folder
from replay_tui.importers.formats.editors import CURSOR, user_folders
from replay_tui.importers.formats.interface import Peek, ProjectSearch


def folders() -> list[Path]:
    storages = [user / "globalStorage" for user in user_folders(CURSOR)]
    return [*storages, Path("~/.cursor/projects").expanduser()]


def find(folder: Path, search: ProjectSearch) -> Iterator[Path]:
    yield folder / "state.vscdb"
    for project in search.likely_folders(folder):
        # A transcript names no folder, so only the disk can tell `shop/2` from `shop-2`.
        if any(_names_a_folder_in(dashed(project.name), own) for own in search.folders):
            paths = (project / "agent-transcripts").rglob("*.jsonl")
            yield from sorted(paths, key=lambda path: (len(path.parts), path))


def sub_agent_files(transcript: Path, peek: Peek) -> list[Path]:
    return sorted(transcript.parent.glob("subagents/*.jsonl"))


def parent_file(transcript: Path) -> Path | None:
    """Give the transcript of the session that started a sub-agent, or None if it is not one."""
    folder = transcript.absolute().parent
    return folder.parent / f"{folder.parent.name}.jsonl" if folder.name == "subagents" else None


def dashed(path: str) -> str:
    """Write a path as Cursor names its folder: a dash for each run of other signs, in any case."""
    return "-".join(re.findall(r"[A-Za-z0-9]+", path)).lower()


def _names_a_folder_in(name: str, top: Path) -> bool:
    own = dashed(str(top))
    if not name.startswith(f"{own}-"):
        return name == own
    inside = (path for path in top.glob("*") if is_folder(path) and dashed(path.name))
    return any(_names_a_folder_in(name, path) for path in inside)
