"""Finding the project that a command is about."""

from pathlib import Path

from replay_tui.core.base.errors import InputError
from replay_tui.core.store.store import Store


def open_store(root: Path | None) -> Store:
    """Give the store of the project at `root` or, by default, around the working folder."""
    root = find_root(Path.cwd()) if root is None else root.absolute()
    if not root.is_dir():
        raise InputError(f"The root {root} is not a folder.")
    return Store(root)


def find_root(start: Path) -> Path:
    """The nearest folder with a store, up to the git top level; else that; else `start`."""
    folders = [start, *start.parents]
    top = next((folder for folder in folders if (folder / ".git").exists()), None)
    if top is not None:
        folders = folders[: folders.index(top) + 1]
    stores = (folder for folder in folders if (folder / ".nooa" / "replay.json").exists())
    return next(stores, top or start)
