"""Whether an agent on this machine still has what it needs to resume a run."""

from pathlib import Path

from replay_tui.core.base.text import one_line
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.runs import run_fact, starting_folder
from replay_tui.core.repository.working_tree import is_folder
from replay_tui.history.runs.summary import RunSummary
from replay_tui.importers.formats import format_named


def resume_note(graph: Graph, run: RunSummary) -> str:
    """Say why a run cannot be resumed here, or else nothing."""
    if run.resume is None:
        is_sub_agent = run.relation == "sub-agent"
        return "A sub-agent cannot be resumed." if is_sub_agent else "It has no resume command."
    agent = format_named(run_fact(graph, run.id, "format"))
    if not any(any(agent.session_files(folder, run.id)) for folder in agent.folders()):
        return "The agent's own file is gone, or is on another machine. Resuming needs it."
    start = starting_folder(graph, run.id)
    # A network share is never tried.
    if start and not start.startswith("//") and not is_folder(Path(start)):
        return f"Its folder, {one_line(start)}, is gone."
    return ""
