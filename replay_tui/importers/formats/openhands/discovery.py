"""Which files make one OpenHands run: it writes a folder with a file for each event."""

import re
from pathlib import Path

_EVENT_FILE = re.compile(r"(event-)?(\d{1,12})(?(1)(?:-.*)?)\.json")


def join_event_files(groups: list[list[Path]]) -> list[list[Path]]:
    """Join each folder's events in order, followed by the state that is kept beside the folder."""
    joined: dict[Path, list[Path]] = {}
    folders: set[Path] = set()
    for group in groups:
        if _event_number(group[0]) is None:
            joined.setdefault(group[0], group)
        else:
            folders.add(group[0].parent)
            joined.setdefault(group[0].parent, []).extend(group)
    for folder in sorted(folders):
        joined[folder].sort(key=lambda file: _event_number(file) or 0)
        joined[folder] += joined.pop(folder.parent / "base_state.json", [])
    return list(joined.values())


def _event_number(path: Path) -> int | None:
    """Give the number of an OpenHands event file, or None for any other file.

    Early versions name a file by its number alone, in a folder called `events`.
    """
    name = _EVENT_FILE.fullmatch(path.name)
    return int(name[2]) if name and (name[1] or path.parent.name == "events") else None
