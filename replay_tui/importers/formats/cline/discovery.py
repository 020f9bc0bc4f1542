"""Where Cline keeps its sessions and tasks, each in a folder of its own."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from replay_tui.importers.formats.cline.sessions import folder_of_session
from replay_tui.importers.formats.cline.tasks import working_folder
from replay_tui.importers.formats.editors import CURSOR, VS_CODE, user_folders
from replay_tui.importers.formats.interface import Peek, ProjectSearch, folder_from
from replay_tui.importers.reading.fields import text_at
from replay_tui.importers.reading.side_files import object_in, objects_in

_EXTENSION = "globalStorage/saoudrizwan.claude-dev"
_TASK_FILE = "api_conversation_history.json"
_SESSION_FILES = "*.messages.json"


def folders() -> list[Path]:
    data = folder_from("CLINE_DATA_DIR", str(folder_from("CLINE_DIR", "~/.cline") / "data"))
    in_editors = [user / _EXTENSION / "tasks" for user in user_folders(*VS_CODE, CURSOR)]
    sessions = folder_from("CLINE_SESSION_DATA_DIR", str(data / "sessions"))
    return [sessions, data / "tasks", *in_editors]


def find(folder: Path, search: ProjectSearch) -> Iterator[Path]:
    for path in sorted(folder.glob(f"*/{_SESSION_FILES}")):
        if search.holds(folder_of_session(path)):
            yield path
    history = objects_in(folder.parent / "state/taskHistory.json")
    started_in = {text_at(task, "id"): text_at(task, "cwdOnTaskInitialization") for task in history}
    for path in sorted(folder.glob(f"*/{_TASK_FILE}")):
        listed = started_in.get(path.parent.name)
        if search.holds(listed or search.cached(path, "folder", partial(_starting_folder, path))):
            yield path


def _starting_folder(path: Path) -> str:
    return working_folder([object_in(path)])


def session_files(folder: Path, session: str) -> Iterator[Path]:
    return folder.glob(f"{session}/{_SESSION_FILES}")


def messages_beside(path: Path, peek: Peek) -> list[Path]:
    """List the messages that belong with a named file: a session's and its sub-agents'."""
    if path.name == "task_metadata.json":
        return [path.with_name(_TASK_FILE)]
    own = sorted(path.parent.glob(_SESSION_FILES))
    session = path.name.partition(".")[0]
    return [each for each in own if peek(each, "sessionId").partition("__")[0] == session]
