"""Which of the files that were found make one transcript."""

import re
from collections.abc import Sequence
from pathlib import Path

_EVENT_FILE = re.compile(r"(event-)?(\d{1,12})(?(1)(?:-.*)?)\.json")


def group_files(paths: Sequence[Path]) -> list[list[Path]]:
    """Group files by the transcript that they make up.

    Most stand alone, but OpenHands writes a folder with a file for each event.
    """
    groups: dict[Path, list[Path]] = {}
    for path in dict.fromkeys(paths):
        groups.setdefault(path if _event_number(path) is None else path.parent, []).append(path)
    for folder, files in list(groups.items()):
        if files != [folder]:
            files.sort(key=lambda file: _event_number(file) or 0)
            files += groups.pop(folder.parent / "base_state.json", [])
    return list(groups.values())


def _event_number(path: Path) -> int | None:
    """Give the number of an OpenHands event file, or None for any other file.

    Early versions name a file by its number alone, in a folder called `events`.
    """
    name = _EVENT_FILE.fullmatch(path.name)
    return int(name[2]) if name and (name[1] or path.parent.name == "events") else None
