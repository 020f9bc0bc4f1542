"""Finding a project's root and its `.nooa` folder, without opening the store."""

from pathlib import Path

from replay_tui.core.base.errors import InputError
from replay_tui.core.repository.worktrees import checkout_around


def valid_root(root: Path) -> Path:
    root = root.absolute()
    if not root.is_dir():
        raise InputError(f"The root {root} is not a folder.")
    return root


def find_root(start: Path) -> Path:
    """Find the nearest folder with a store, from `start` up to the top of its checkout.

    If there is none, give that top or, outside a checkout, `start`.
    """
    folders, checkout = [start, *start.parents], checkout_around(start)
    if checkout is not None:
        folders = folders[: folders.index(checkout.top) + 1]
    stores = (folder for folder in folders if (store_folder(folder) / "replay.json").exists())
    return next(stores, checkout.top if checkout else start)


def store_folder(root: Path) -> Path:
    """Give the root's `.nooa` or, in a linked worktree with no store, the main checkout's.

    The folder alone does not make a store: git puts a committed policy into every worktree.
    """
    own = root / ".nooa"
    if any((own / name).exists() for name in ("replay.json", "replay.lock")):
        return own
    checkout = checkout_around(root)
    if checkout is None or checkout.main_top is None:
        return own
    in_main = checkout.main_top / root.relative_to(checkout.top)
    return in_main / ".nooa" if in_main.is_dir() else own
