"""Finding the project that a command is about."""

from pathlib import Path


def find_root(start: Path) -> Path:
    """The nearest folder with a store, up to the git top level; else that; else `start`."""
    folders = [start, *start.parents]
    top = next((folder for folder in folders if (folder / ".git").exists()), None)
    if top is not None:
        folders = folders[: folders.index(top) + 1]
    stores = (folder for folder in folders if (folder / ".nooa" / "replay.json").exists())
    return next(stores, top or start)
