"""The project's files as they are now. They are only ever read."""

from pathlib import Path


def read_working_file(root: Path, path: str) -> str | None:
    """None for what is not a plain file inside the project: a transcript may name any path."""
    try:
        file = (root / path).resolve()
        if not file.is_relative_to(root.resolve()) or not file.is_file():
            return None
        return file.read_bytes().decode("utf-8", "surrogateescape")
    except (OSError, ValueError):
        return None
