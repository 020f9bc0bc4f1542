"""Which files to read: those named, those in a folder, or those that agents keep for a project."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from replay_tui.importers.fields import text_at
from replay_tui.importers.source import Source

_NEVER_TRANSCRIPTS = {".git", ".nooa", ".venv", "node_modules", "__pycache__"}
_RECORDS_SAMPLED = 50


def files_under(folder: Path) -> list[Path]:
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - _NEVER_TRANSCRIPTS)
        paths = (Path(parent, name) for name in sorted(names, key=_sub_agents_last))
        files += [path for path in paths if path.is_file()]
    return files


def _sub_agents_last(name: str) -> tuple[bool, str]:
    return name.startswith("agent-"), name


def companions_of(session_file: Path) -> list[Path]:
    """The files of a Claude Code session's sub-agents, which belong with it."""
    in_folder = files_under(session_file.parent / session_file.name.split(".")[0] / "subagents")
    beside = sorted(session_file.parent.glob("agent-*.jsonl"))
    if session_file in beside:
        return []
    session = _first(session_file, "sessionId") if beside else ""
    return [path for path in beside if session and _first(path, "sessionId") == session] + [
        path for path in in_folder if path.suffix == ".jsonl"
    ]


def project_transcripts(root: Path, environment: Mapping[str, str]) -> list[Path]:
    """The transcripts of sessions that were started in the project or a folder of it."""
    (claude,) = searched_folders(environment)
    return list(_claude_transcripts(root, claude))


def searched_folders(environment: Mapping[str, str]) -> tuple[Path, ...]:
    claude = Path(environment.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    return (claude / "projects",)


def _claude_transcripts(root: Path, projects: Path) -> Iterator[Path]:
    # A folder is named for its project, with dashes for all else. As `shop-2` and `shop/2` then
    # read alike, the transcript's own working directory decides.
    names = {_dashed(str(folder))[:200] for folder in (root, root.resolve())}
    for folder in sorted(projects.glob("*")):
        if _dashed(folder.name).startswith(tuple(names)):
            for path in files_under(folder):
                if path.suffix == ".jsonl" and _is_inside(_first(path, "cwd"), root):
                    yield path


def _dashed(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", text)


def _is_inside(folder: str, root: Path) -> bool:
    return any(Path(folder).is_relative_to(top) for top in (root, root.resolve()))


def _first(path: Path, *field: str) -> str:
    with suppress(OSError):
        for record in islice(Source([path]).records(), _RECORDS_SAMPLED):
            if text := text_at(record, *field):
                return text
    return ""
