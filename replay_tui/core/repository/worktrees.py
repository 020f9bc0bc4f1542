"""The checkouts on this machine, read from git's own files so that no process is started."""

import os
from dataclasses import dataclass
from pathlib import Path

from replay_tui.core.repository.working_tree import is_file, is_folder


@dataclass(frozen=True)
class LocalCheckout:
    """A clone or a worktree. `git_folder` is the one that all worktrees of a clone share."""

    top: Path
    git_folder: Path
    is_linked: bool = False

    @property
    def main_top(self) -> Path | None:
        """Give the top of the main checkout. The worktrees of a bare repository have none."""
        if not self.is_linked:
            return self.top
        return self.git_folder.parent if self.git_folder.name == ".git" else None

    def all_tops(self) -> list[Path]:
        """List the top of every worktree, with those that are deleted but not yet pruned."""
        pointers = map(_path_in, sorted(self.git_folder.glob("worktrees/*/gitdir")))
        linked = (pointer.parent for pointer in pointers if pointer)
        return list(dict.fromkeys(filter(None, (self.top, self.main_top, *linked))))


def checkout_around(folder: Path) -> LocalCheckout | None:
    """Find the innermost checkout that holds a folder."""
    for top in (folder, *folder.parents):
        if is_folder(top / ".git") or is_file(top / ".git"):
            own = _path_in(top / ".git", "gitdir: ") or (top / ".git").resolve()
            shared = _path_in(own / "commondir")
            return LocalCheckout(top, shared or own, is_linked=shared is not None)
    return None


def project_folders(root: Path) -> list[Path]:
    """List the project's folder in each worktree, under its given name and its real one."""
    checkout = checkout_around(root)
    if checkout is None:
        return list(dict.fromkeys((root, root.resolve())))
    folders = [top / root.relative_to(checkout.top) for top in checkout.all_tops()]
    return list(dict.fromkeys((*folders, root.resolve())))


def _path_in(file: Path, prefix: str = "") -> Path | None:
    """Read a file in which git keeps one path, which may be relative to the file's folder."""
    try:
        text = os.fsdecode(file.read_bytes()).rstrip("\r\n") if file.is_file() else ""
        is_path = bool(text) and text.startswith(prefix)
        return (file.parent / text.removeprefix(prefix)).resolve() if is_path else None
    except (OSError, ValueError):
        return None
