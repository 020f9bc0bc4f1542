"""Where VS Code, and the editors that are built on it, keep their extensions' files."""

import sys
from collections.abc import Iterator
from pathlib import Path

from replay_tui.importers.formats.interface import folder_from
from replay_tui.importers.reading.fields import first_text, path_of_uri
from replay_tui.importers.reading.side_files import object_in

VS_CODE = ("Code", "Code - Insiders", "VSCodium")
CURSOR = "Cursor"


def user_folders(*editors: str) -> list[Path]:
    """List editors' `User` folders: this system's, and another's where they exist, as in WSL."""
    settings = {
        "linux": folder_from("XDG_CONFIG_HOME", "~/.config"),
        "darwin": Path("~/Library/Application Support").expanduser(),
        "win32": folder_from("APPDATA", "~/AppData/Roaming"),
    }
    own = settings.get(sys.platform, settings["linux"])
    folders = (base / editor / "User" for base in settings.values() for editor in editors)
    return [each for each in dict.fromkeys(folders) if each.is_relative_to(own) or each.is_dir()]


def workspaces_in(storage: Path) -> Iterator[tuple[Path, str]]:
    """Give each folder in a `workspaceStorage`, and the folder that its window had open."""
    for workspace in sorted(storage.glob("*")):
        if opened := opened_folder(workspace):
            yield workspace, opened


def opened_folder(workspace: Path) -> str:
    """Give a window's folder or, if it had several, the folder of the file that lists them."""
    about = object_in(workspace / "workspace.json")
    listing = path_of_uri(first_text(about, "workspace"))
    return path_of_uri(first_text(about, "folder")) or listing.rpartition("/")[0]
