"""Putting the shop's files and its repository on disk."""

import os
import subprocess
import zlib
from collections.abc import Sequence
from pathlib import Path

from replay_tui.api.errors import ReplayError
from replay_tui.api.text import one_line
from replay_tui.sample.repository import Checkout, Repository

# With no HOME and no GIT_ variable, git finds none of the user's settings, hooks or attributes.
_INHERITED = ("PATH", "SYSTEMROOT")
_ISOLATED = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}


def write_files(folder: Path, files: dict[str, str]) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(content, encoding="utf-8", newline="\n")


def write_repository(folder: Path, main: Checkout, worktrees: Sequence[Checkout]) -> None:
    """Write the commits, branches and checkouts or, with no git that works, only `main`'s files."""
    write_files(folder, main.files)
    try:
        _git(folder, "init", "--template=", f"--initial-branch={main.branch}")
    except ReplayError:
        return
    _write_objects_and_branches(folder / ".git", main.repository)
    _git(folder, "reset")
    for worktree in worktrees:
        _git(folder, "worktree", "add", worktree.folder, worktree.branch)
        write_files(folder / worktree.folder, worktree.files)


def _write_objects_and_branches(git_folder: Path, repository: Repository) -> None:
    for object_id, content in repository.objects.items():
        path = git_folder / "objects" / object_id[:2] / object_id[2:]
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(zlib.compress(content))
    tips = {name: f"{tip.id}\n" for name, tip in repository.branches.items()}
    write_files(git_folder / "refs/heads", tips)


def _git(folder: Path, *arguments: str) -> None:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | _ISOLATED
    # A reflog would hold the user's name and the time of writing.
    settings = ("-c", "core.logAllRefUpdates=false", "-c", "init.defaultRefFormat=files")
    command = ["git", *settings, "-c", "init.defaultObjectFormat=sha1", *arguments]
    try:
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    except OSError as error:
        raise ReplayError(f"git could not be started: {error}.") from error
    if done.returncode:
        said = one_line(done.stderr.decode(errors="replace"))
        raise ReplayError(f"The sample's repository could not be written: {said}")
