"""Opening the store of the project that a command is about."""

from pathlib import Path

from replay_tui.core.repository.store_folder import find_root, store_folder, valid_root
from replay_tui.core.store.store import Store


def open_store(root: Path | None) -> Store:
    """Give the store of the project at `root` or, by default, around the working folder."""
    root = valid_root(find_root(Path.cwd()) if root is None else root)
    return Store(root, store_folder(root))
