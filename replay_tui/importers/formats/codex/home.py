"""What a rollout leaves to other files in Codex's home: its name, and the history before it."""

import functools
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from replay_tui.core.base.files import Signature, signature_of
from replay_tui.importers.reading.fields import text_at, time_at
from replay_tui.importers.reading.source import Source

ROLLOUT_FOLDERS = ("sessions", "archived_sessions")


def name_of(thread: str, rollout: Path) -> str:
    """Give the name that a thread was last given, if any."""
    index = (_home_of(rollout) or rollout.parent) / "session_index.jsonl"
    with suppress(OSError):
        return _names(index, signature_of(index)).get(thread, "")
    return ""


@functools.lru_cache(maxsize=1)
def _names(index: Path, version: Signature) -> dict[str, str]:
    """Read the index, once for all the rollouts of an import."""
    entries = Source([index]).records()
    return {text_at(entry, "id"): text_at(entry, "thread_name") for entry in entries}


def earlier_rollouts(thread: str, rollout: Path, before: datetime | None) -> list[Path]:
    """Find the files of a thread that were begun before a time, oldest first.

    In Codex's home they have the thread's id in their names. Elsewhere they lie beside `rollout`.
    """
    if home := _home_of(rollout):
        listed = (path for name in ROLLOUT_FOLDERS for path in (home / name).rglob("*.jsonl*"))
        candidates = [path for path in listed if thread in path.name]
    else:
        candidates = list(rollout.parent.glob("*.jsonl*"))
    begun = ((_time_begun(path, thread), path) for path in candidates if path.is_file())
    return [
        path
        for _, path in sorted((at, path) for at, path in begun if at and before and at < before)
    ]


def _time_begun(rollout: Path, thread: str) -> datetime | None:
    """Give the time of a rollout's header, if it is one of this thread."""
    with suppress(OSError):
        header = next(Source([rollout]).records(), {})
        if text_at(header, "payload", "id") == thread:
            return time_at(header, "timestamp")
    return None


def _home_of(rollout: Path) -> Path | None:
    folders = rollout.absolute().parents
    return next((folder.parent for folder in folders if folder.name in ROLLOUT_FOLDERS), None)
