"""The project's files as they are now. They are only ever read."""

import os
from collections.abc import Container, Iterator
from pathlib import Path


def is_file(path: Path | str) -> bool:
    """Tell whether a path is a file. `Path.is_file` raises for a name too long or forbidden."""
    return os.path.isfile(path)  # noqa: PTH113


def is_folder(path: Path | str) -> bool:
    """Tell whether a path is a folder. Unlike `Path.is_dir`, it never raises."""
    return os.path.isdir(path)  # noqa: PTH112


def files_under(root: Path, skipped: Container[str] = ()) -> Iterator[str]:
    """Walk a folder that git does not know, without hidden folders and the `skipped` ones."""
    folders = [root]
    for folder in folders:
        for path in sorted(folder.glob("*")):
            if is_file(path):
                yield path.relative_to(root).as_posix()
            elif not (path.name.startswith(".") or path.name in skipped or path.is_symlink()):
                folders.append(path)


def read_working_file(root: Path, path: str) -> str | None:
    """Read a plain file inside the project, or give None: a transcript may name any path."""
    try:
        file = (root / path).resolve()
        if not file.is_relative_to(root.resolve()) or not file.is_file():
            return None
        return file.read_bytes().decode("utf-8", "surrogateescape")
    except (OSError, ValueError):
        return None
