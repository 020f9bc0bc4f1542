"""Where Codex keeps its rollouts: those of all projects together, in folders by date."""

import functools
from collections.abc import Iterator
from pathlib import Path

from replay_tui.core.repository.git import all_commits
from replay_tui.core.repository.project_tree import ProjectTree
from replay_tui.importers.formats.codex.home import ROLLOUT_FOLDERS, name_of
from replay_tui.importers.formats.interface import Peek, ProjectSearch, folder_from


def folders() -> list[Path]:
    return [folder_from("CODEX_HOME", "~/.codex") / name for name in ROLLOUT_FOLDERS]


def find(sessions: Path, search: ProjectSearch) -> list[Path]:
    """List the rollouts that were started in the project, or in Codex's own worktrees of it."""
    commits = functools.cache(lambda: all_commits(search.root))
    prefix = ProjectTree(search.root).prefix

    def is_ours(path: Path) -> bool:
        folder = search.peek(path, "payload.cwd", "cwd")
        if search.holds(folder):
            return True
        # Codex removes its worktrees, and git then forgets them. The starting commit still tells.
        return (
            Path(folder).is_relative_to(sessions.with_name("worktrees"))
            and (not prefix or f"/{prefix}/" in f"{Path(folder).as_posix()}/")
            and search.peek(path, "payload.git.commit_hash", "git.commit_hash") in commits()
        )

    paths = sorted(sessions.rglob("*.jsonl*"))
    return [
        path for path in paths if path.name.endswith((".jsonl", ".jsonl.zst")) and is_ours(path)
    ]


def session_files(sessions: Path, thread: str) -> Iterator[Path]:
    return sessions.rglob(f"*{thread}*.jsonl*")


def thread_name(rollout: Path, peek: Peek) -> str:
    """Give the name that the session index has for this rollout's thread."""
    return name_of(peek(rollout, "payload.id", "id"), rollout)
