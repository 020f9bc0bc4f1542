"""Which of the files that were found make one transcript, and in what order to read them."""

import re
from collections.abc import Sequence
from pathlib import Path

_EVENT_FILE = re.compile(r"(event-)?(\d{1,12})(?(1)(?:-.*)?)\.json")
_HEAD_BYTES = 1000


def group_files(paths: Sequence[Path]) -> list[list[Path]]:
    """OpenHands writes a file for each event, and the folder is the conversation.

    Codex forks come last, so that a parent's steps get its own times, not those of a copy.
    """
    groups: dict[Path, list[Path]] = {}
    for path in dict.fromkeys(paths):
        groups.setdefault(path if _event_number(path) is None else path.parent, []).append(path)
    for folder, files in list(groups.items()):
        if files != [folder]:
            files.sort(key=lambda file: _event_number(file) or 0)
            files += groups.pop(folder.parent / "base_state.json", [])
    return sorted(groups.values(), key=lambda files: _is_fork(files[0]))


def _event_number(path: Path) -> int | None:
    """Early versions name a file by its number alone, in a folder called `events`."""
    name = _EVENT_FILE.fullmatch(path.name)
    return int(name[2]) if name and (name[1] or path.parent.name == "events") else None


def _is_fork(path: Path) -> bool:
    if path.suffix != ".jsonl" or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return bool(re.search(rb'"forked_from_id": ?"', file.read(_HEAD_BYTES)))
    except OSError:
        # Reading it as a transcript will report this.
        return False
