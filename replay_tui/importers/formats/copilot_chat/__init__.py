"""GitHub Copilot Chat, in VS Code."""

from collections.abc import Iterator
from pathlib import Path

from replay_tui.importers.formats.copilot_chat import reader
from replay_tui.importers.formats.editors import VS_CODE, user_folders, workspaces_in
from replay_tui.importers.formats.interface import Format, ProjectSearch


def folders() -> list[Path]:
    return [user / "workspaceStorage" for user in user_folders(*VS_CODE)]


def find(storage: Path, search: ProjectSearch) -> Iterator[Path]:
    for workspace, opened in workspaces_in(storage):
        if search.holds(opened):
            yield from sorted(workspace.glob("chatSessions/*.json*"))


FORMAT = Format(reader.NAME, reader.recognises, reader.read, folders=folders, find=find)
