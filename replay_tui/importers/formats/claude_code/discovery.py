"""Where Claude Code keeps its transcripts.

A project's folder holds `SESSION.jsonl`, and beside it `SESSION/subagents/` and
`SESSION/tool-results/`. Early versions put the sub-agents' `agent-ID.jsonl` beside the session.
"""

from collections.abc import Iterator
from pathlib import Path

from replay_tui.core.base.files import signature_of
from replay_tui.importers.formats.interface import Peek, ProjectSearch, folder_from
from replay_tui.importers.reading.source import Source


def folders() -> list[Path]:
    return [folder_from("CLAUDE_CONFIG_DIR", "~/.claude") / "projects"]


def find(projects: Path, search: ProjectSearch) -> Iterator[Path]:
    """List the sessions that were started in the project, and their sub-agents."""
    for folder in search.likely_folders(projects):
        for path in sorted(folder.rglob("*.jsonl")):
            if not is_output(path.relative_to(folder)) and search.holds(search.peek(path, "cwd")):
                yield path
                yield from _nested_sub_agents(path)


def session_files(projects: Path, session: str) -> Iterator[Path]:
    return projects.glob(f"*/{session}.jsonl")


def sub_agent_files(session_file: Path, peek: Peek) -> list[Path]:
    """List the transcripts of a session's sub-agents."""
    beside = sorted(session_file.parent.glob("agent-*.jsonl"))
    if session_file in beside:
        return []
    session = peek(session_file, "sessionId") if beside else ""
    own = [path for path in beside if session and peek(path, "sessionId") == session]
    return own + _nested_sub_agents(session_file)


def side_inputs(path: Path, peek: Peek) -> object:
    """Give the state of the file that describes a sub-agent, and whether outputs were saved."""
    description = path.with_name(f"{_stem(path)}.meta.json")
    return signature_of(description), (path.parent / _stem(path) / "tool-results").is_dir()


def is_output(relative_path: Path) -> bool:
    return "tool-results" in relative_path.parent.parts


def is_sub_agent(source: Source) -> bool:
    return source.path.name.startswith("agent-")


def _stem(path: Path) -> str:
    return path.name.partition(".")[0]


def _nested_sub_agents(session_file: Path) -> list[Path]:
    folder = session_file.parent / _stem(session_file) / "subagents"
    paths = sorted(folder.rglob("*.jsonl"))
    return [path for path in paths if not is_output(path.relative_to(folder))]
