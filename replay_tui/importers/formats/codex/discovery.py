"""Where Codex keeps its rollouts: those of all projects together, in folders by date."""

import functools
from contextlib import suppress
from pathlib import Path

from replay_tui.core.base.files import Signature, signature_of
from replay_tui.core.repository.git import all_commits
from replay_tui.core.repository.project_tree import ProjectTree
from replay_tui.importers.formats.interface import Peek, ProjectSearch, folder_from
from replay_tui.importers.reading.fields import text_at
from replay_tui.importers.reading.source import Source

_FOLDER_NAMES = ("sessions", "archived_sessions")


def folders() -> list[Path]:
    return [folder_from("CODEX_HOME", "~/.codex") / name for name in _FOLDER_NAMES]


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


def thread_name(rollout: Path, peek: Peek) -> str:
    """Give the name that the session index has for this rollout's thread."""
    homes = (each.parent for each in rollout.absolute().parents if each.name in _FOLDER_NAMES)
    index = next(homes, rollout.parent) / "session_index.jsonl"
    with suppress(OSError):
        return _names_in(index, signature_of(index)).get(peek(rollout, "payload.id", "id"), "")
    return ""


@functools.lru_cache(maxsize=1)
def _names_in(index: Path, state: Signature) -> dict[str, str]:
    return {text_at(r, "id"): text_at(r, "thread_name") for r in Source([index]).records()}
