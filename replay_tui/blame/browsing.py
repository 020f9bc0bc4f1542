"""What a code browser asks besides blame: which files there are, and where a step's lines stand."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from replay_tui.blame.lines import Blamer, Place
from replay_tui.blame.tracing.target import DISTINCTIVE, stretches
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.paths import is_absolute
from replay_tui.core.effects.actions import Action
from replay_tui.core.graph.selection import Selection
from replay_tui.core.model.edits import split_lines
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.git import WITHOUT_THE_STORE, GitFailed, git, paths_from
from replay_tui.core.repository.working_tree import is_file, read_working_file

_LATEST_EDITS = 1000
_MOST_FILES_WITHOUT_GIT = 50_000
_MOST_SOUGHT, _LONGEST_SOUGHT, _MOST_OTHER_FILES = 20, 200, 8


def project_files(blamer: Blamer, root: Path, commit: str | None) -> list[str]:
    """List the files of a commit or of the working tree, those that steps edited last first."""
    if commit is not None:
        paths = paths_from(root, "ls-tree", "-r", "--name-only", commit, offline=True)
    elif blamer.repository is not None:
        listing = ("ls-files", "--cached", "--others", "--exclude-standard")
        paths = [path for path in paths_from(root, *listing, offline=True) if is_file(root / path)]
    else:
        paths = list(islice(_files_under(root), _MOST_FILES_WITHOUT_GIT))
    present = {path for path in paths if ".nooa" not in path.split("/")}
    edits = islice(blamer.actions.graph.select(Selection(kinds=("edit",))), _LATEST_EDITS)
    edited = (path for step in edits for path in step.files if path in present)
    return list(dict.fromkeys((*edited, *sorted(present))))


def find_place(blamer: Blamer, root: Path, text: str, folder: Path) -> Place | None:
    typed = Place.parse(text)
    for name in (str(folder / typed.path), typed.path):
        path = blamer.actions.checkouts.local_path(name)
        if not is_absolute(path) and is_file(root / path):
            return typed._replace(path=path)
    return None


def standing_lines(
    blamer: Blamer, root: Path, step: Node, on_step: Callable[[], None]
) -> dict[str, list[range]]:
    """Find a step's lines in the working tree, for each file that it changed or that got them."""
    action, found = blamer.actions.of(step), {}
    for path in dict.fromkeys((*action.changed_paths, *_files_with_text_of(action, root))):
        on_step()
        try:
            lines = blamer.lines_of(blamer.read(path))
        except InputError:
            continue  # The file is gone, or is not text.
        if own := [line.line for line in lines if line.step == step.id]:
            found[path] = [range(each[0], each[-1] + 1) for each in stretches(own)]
    return found


def subjects_of(root: Path, commits: Collection[str]) -> dict[str, str]:
    """Give the first line of each commit's message."""
    if not commits:
        return {}
    listing = ("log", "-z", "--no-walk", "--no-show-signature", "--format=%H %s", "--stdin")
    entries = git(root, *listing, stdin="\n".join(commits).encode(), offline=True).split("\0")
    return {entry.partition(" ")[0]: entry.partition(" ")[2] for entry in entries if entry}


def _files_with_text_of(action: Action, root: Path) -> list[str]:
    """Ask git where the longest lines are now that have left the files which a step changed."""
    texts = (read_working_file(root, path) or "" for path in action.changed_paths)
    stayed = {line.strip() for text in texts for line in split_lines(text)}
    written = (set(split_lines(edit.new)) - set(split_lines(edit.old)) for edit in action.edits)
    lines = {line.strip() for each in written for line in each} - stayed
    longest = sorted(lines, key=lambda line: (-len(line), line))[:_MOST_SOUGHT]
    patterns = [f"-e{line[:_LONGEST_SOUGHT]}" for line in longest if len(line) >= DISTINCTIVE]
    search = ("grep", "--files-with-matches", "--fixed-strings", "-I", "--untracked", "--no-color")
    # Git also fails if it finds nothing.
    with suppress(GitFailed):
        if patterns:
            found = paths_from(root, *search, *patterns, "--", ".", WITHOUT_THE_STORE[-1])
            return found[:_MOST_OTHER_FILES]
    return []


def _files_under(root: Path) -> Iterator[str]:
    """Walk a folder that git does not know, passing over hidden folders."""
    folders = [root]
    for folder in folders:
        for path in sorted(folder.glob("*")):
            if is_file(path):
                yield path.relative_to(root).as_posix()
            elif not path.name.startswith(".") and not path.is_symlink():
                folders.append(path)
