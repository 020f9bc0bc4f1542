"""Recorded paths. They may be from another machine and another system, so no file is touched."""

import posixpath
import re
from fnmatch import fnmatchcase

_DRIVE = re.compile(r"[A-Za-z]:[\\/]|\\\\")


def normalise(path: str, *, windows: bool = False) -> str:
    if _DRIVE.match(path):
        path, windows = path[0].upper() + path[1:], True
    return posixpath.normpath(path.replace("\\", "/") if windows else path) if path else ""


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "~")) or bool(_DRIVE.match(path))


def relative_to(path: str, project: str, folder: str = "") -> str:
    """`path` from the top of the project, or whole if it lies outside.

    A relative `path` starts at `folder`, which may itself be relative to the project.
    """
    windows = bool(_DRIVE.match(project))
    project = normalise(project)
    for start in (folder, project):
        if start and not is_absolute(path):
            path = f"{start}/{path}"
    path = normalise(path, windows=windows)
    prefix = project.rstrip("/") + "/"
    head = (path + "/")[: len(prefix)]
    if project and (head == prefix or (windows and head.lower() == prefix.lower())):
        return path[len(prefix) :] or "."
    return path


def is_within(path: str, place: str) -> bool:
    """`place` is a file, a folder or a pattern. Both are as `relative_to` gives them."""
    if place == ".":
        return not is_absolute(path)
    return (
        path == place or path.startswith(place + "/") or ("*" in place and fnmatchcase(path, place))
    )


def is_prose(path: str) -> bool:
    return path.lower().endswith((".md", ".txt", ".rst", ".adoc"))
