"""GitHub Copilot CLI."""

from collections.abc import Iterator
from pathlib import Path

from replay_tui.importers.formats.copilot_cli import reader
from replay_tui.importers.formats.interface import Format, ProjectSearch, folder_from


def folders() -> list[Path]:
    return [folder_from("COPILOT_HOME", "~/.copilot") / "session-state"]


def find(sessions: Path, search: ProjectSearch) -> list[Path]:
    paths = [*sessions.glob("*/events.jsonl"), *sessions.glob("*.jsonl")]
    return search.started_here(paths, "data.context.cwd")


def session_files(sessions: Path, session: str) -> Iterator[Path]:
    return filter(
        Path.is_file, (sessions / session / "events.jsonl", sessions / f"{session}.jsonl")
    )


def is_retelling(relative_path: Path) -> bool:
    """Tell whether VS Code wrote a file, in this format, for a chat that it also keeps whole."""
    return relative_path.parent.parts[-2:] == ("GitHub.copilot-chat", "transcripts")


FORMAT = Format(
    reader.NAME,
    reader.recognises,
    reader.read,
    folders=folders,
    find=find,
    session_files=session_files,
    passes_over=is_retelling,
)
