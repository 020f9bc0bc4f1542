"""Which files to read: those named, those in a folder, or those that agents keep for a project."""

import functools
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from replay_tui.core.repository.git import all_commits
from replay_tui.core.repository.project_tree import ProjectTree
from replay_tui.core.repository.worktrees import project_folders
from replay_tui.importers.reading.fields import text_at
from replay_tui.importers.reading.source import Source
from replay_tui.importers.scan_cache import ScanCache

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


def companions_of(session_file: Path, cache: ScanCache) -> list[Path]:
    """Find the files of a Claude Code session's sub-agents, which belong with it."""
    in_folder = files_under(session_file.parent / session_file.name.split(".")[0] / "subagents")
    beside = sorted(session_file.parent.glob("agent-*.jsonl"))
    if session_file in beside:
        return []
    session = _first(session_file, "sessionId", cache) if beside else ""
    return [path for path in beside if session and _first(path, "sessionId", cache) == session] + [
        path for path in in_folder if path.suffix == ".jsonl"
    ]


def project_transcripts(root: Path, environment: Mapping[str, str], cache: ScanCache) -> list[Path]:
    """Find the transcripts of sessions that were started in the project, in any worktree."""
    claude, codex = searched_folders(environment)
    projects = project_folders(root)
    paths = [
        *(path for folder in _claude_folders(projects, claude) for path in files_under(folder)),
        *files_under(codex),
        *files_under(codex.with_name("archived_sessions")),
    ]
    commits = functools.cache(lambda: all_commits(root))
    prefix = ProjectTree(root).prefix

    def is_ours(path: Path) -> bool:
        folder = Path(_first(path, "cwd", cache))
        if any(map(folder.is_relative_to, projects)):
            return True
        # Codex removes its worktrees, and git then forgets them. The starting commit still tells.
        return (
            folder.is_relative_to(codex.with_name("worktrees"))
            and (not prefix or f"/{prefix}/" in f"{folder.as_posix()}/")
            and _first(path, "git.commit_hash", cache) in commits()
        )

    return [path for path in paths if path.suffix == ".jsonl" and is_ours(path)]


def searched_folders(environment: Mapping[str, str]) -> tuple[Path, Path]:
    claude = Path(environment.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    codex = Path(environment.get("CODEX_HOME") or "~/.codex").expanduser()
    return claude / "projects", codex / "sessions"


def _claude_folders(projects: list[Path], home: Path) -> list[Path]:
    # A folder is named for its project, with dashes for all else. As `shop-2` and `shop/2` then
    # read alike, this only narrows the search: the transcript's own working directory decides.
    names = tuple({_dashed(str(folder))[:200] for folder in projects})
    return [path for path in sorted(home.glob("*")) if _dashed(path.name).startswith(names)]


def _dashed(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", text)


def _first(path: Path, field: str, cache: ScanCache) -> str:
    """Read a field's first value: Claude Code has it on a record, and Codex in its payload."""
    with suppress(OSError):
        facts = cache.facts([path])
        if field not in facts:
            records = islice(Source([path]).records(), _RECORDS_SAMPLED)
            keys = field.split(".")
            texts = (text_at(r, *keys) or text_at(r, "payload", *keys) for r in records)
            facts[field] = next(filter(None, texts), "")
        return str(facts[field])
    return ""
