"""Where Gemini CLI keeps its chats: in `chats/`, inside a folder for each project.

That folder has a short name, and the project's path in `.project_root`. Earlier versions name it
by the path's hash alone.
"""

import functools
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from replay_tui.core.base.jsontext import encode
from replay_tui.core.repository.git import GitFailed, paths_from
from replay_tui.importers.formats.interface import Peek, ProjectSearch, folder_from

_HASH = re.compile(r"[0-9a-f]{64}")


def folders() -> list[Path]:
    return [folder_from("GEMINI_CLI_HOME", "~") / ".gemini" / "tmp"]


def find(projects: Path, search: ProjectSearch) -> Iterator[Path]:
    """List the chats that were started in the project, and their sub-agents."""
    hashes = functools.cache(lambda: _hashes_of(search))
    for chats in sorted(projects.glob("*/chats")):
        if owner := _owner_of(chats.parent):
            yield from _chats_in(chats) if search.holds(owner) else ()
        elif _HASH.fullmatch(chats.parent.name):
            yield from _chats_in(chats) if chats.parent.name in hashes() else ()
        else:
            yield from (c for c in _chats_in(chats) if search.peek(c, "projectHash") in hashes())


def session_files(projects: Path, session: str) -> Iterator[Path]:
    """Find a session's chats, whose names end in the first eight characters of its id."""
    return projects.glob(f"*/chats/session-*-{session[:8]}.json*")


def sub_agent_files(chat: Path, peek: Peek) -> list[Path]:
    """List the chats of a session's sub-agents, which are in a folder named by its id."""
    beside = [path for path in chat.parent.glob("*") if path.is_dir()]
    session = peek(chat, "sessionId") if beside else ""
    return [path for folder in beside if folder.name == session for path in _chats_in(folder)]


def _chats_in(folder: Path) -> list[Path]:
    """List a folder's chats, with each session before the sub-agents below it."""
    paths = (path for path in folder.rglob("*") if path.suffix in (".json", ".jsonl"))
    return sorted(paths, key=lambda path: (len(path.parts), path))


def _owner_of(folder: Path) -> str:
    with suppress(OSError):
        return os.fsdecode((folder / ".project_root").read_bytes()).strip()
    return ""


def _hashes_of(search: ProjectSearch) -> set[str]:
    """Hash each folder in which a chat of the project may have been started."""
    inside = [""]
    with suppress(GitFailed):
        inside += paths_from(
            search.root, "ls-tree", "-r", "-d", "--name-only", "HEAD", offline=True
        )
    starts = (folder / name for folder in search.folders for name in inside)
    return {hashlib.sha256(encode(str(start))).hexdigest() for start in starts}
