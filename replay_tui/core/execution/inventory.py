"""What a working tree has and a checkout lacks: dependencies, and generated files."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from replay_tui.core.base.errors import InputError
from replay_tui.core.execution.relocation import relocate
from replay_tui.core.execution.settings import SETTINGS_FILE
from replay_tui.core.execution.virtualenvs import is_virtualenv
from replay_tui.core.repository.git import GitFailed, commit_named, git, paths_from

# Nothing here is built from the project's code, so none of it can bring the user's code along.
_USUALLY_NEEDED = (
    *("node_modules", "go.work", "go.work.sum", ".python-version"),
    *("_version.py", "__version__.py", "version.py"),
)
_IGNORED = ("ls-files", "--others", "--ignored", "--exclude-standard")


@dataclass(frozen=True)
class Inventory:
    """What a working tree holds. All paths are absolute, except those in `sources`."""

    top: Path
    sources: Sequence[Path]
    """The files that git does not ignore, from `top`."""
    virtualenvs: Sequence[Path]
    ignored: Sequence[Path] = ()
    """What git ignores. A folder stands for all that is in it."""
    needed: Sequence[Path] = ()
    """The ignored files and folders to copy into a checkout."""


def survey(root: Path, patterns: Sequence[str]) -> Inventory:
    """Look through the working tree around a project. `patterns` name more files that it needs."""
    if commit_named(root, "HEAD") is None:
        names = [Path(path.name) for path in root.iterdir()]
        return Inventory(root, names, sorted(filter(is_virtualenv, root.iterdir())))
    top = Path(git(root, "rev-parse", "--show-toplevel"))
    ignored = [top / path for path in paths_from(top, *_IGNORED, "--directory")]
    sources = paths_from(top, "ls-files", "--cached", "--others", "--exclude-standard")
    # A virtualenv that nobody told git to ignore is listed file by file, or else is a link.
    others = [(top / path).parent for path in sources if path.endswith("/pyvenv.cfg")]
    virtualenvs = sorted(filter(is_virtualenv, {*ignored, *others, *root.iterdir()}))
    unignored = tuple(f"{folder.relative_to(top).as_posix()}/" for folder in virtualenvs)
    needed = [path for path in ignored if path.name in _USUALLY_NEEDED] + _matching(root, patterns)
    return Inventory(
        top,
        [Path(path) for path in sources if not path.startswith(unignored)],
        virtualenvs,
        [path for path in ignored if not _is_in(path, virtualenvs)],
        [path for path in needed if not _is_in(path, virtualenvs) and ".nooa" not in path.parts],
    )


def _matching(root: Path, patterns: Sequence[str]) -> list[Path]:
    globs = [f":(glob){each.strip('/')}{below}" for each in patterns for below in ("", "/**")]
    try:
        found = paths_from(root, *_IGNORED, "--", *globs) if globs else []
    except GitFailed as error:
        raise InputError(f"In {SETTINGS_FILE}, ignored_files: {error}") from error
    return [(root / path).parent.resolve() / Path(path).name for path in found]


def _is_in(path: Path, folders: Sequence[Path]) -> bool:
    return any(map(path.is_relative_to, folders))


def copy_ignored(original: Path, copy: Path, places: Mapping[Path, Path]) -> None:
    """Copy a file or a folder. It is not linked, since tools write into `node_modules`.

    Links in it, as to the packages of a workspace, then lead into the checkout.
    """
    copy.parent.mkdir(parents=True, exist_ok=True)
    if original.is_file():
        shutil.copy2(original, copy)
    elif original.is_dir():
        shutil.copytree(original, copy, symlinks=True, ignore=shutil.ignore_patterns(".cache"))
        for link in (*copy.glob("*"), *copy.glob("@*/*")):
            if link.is_symlink():
                target = _target_of(original / link.relative_to(copy))
                link.unlink()
                link.symlink_to(relocate(str(target), {**places, original.resolve(): copy}))


def _target_of(link: Path) -> Path:
    return (link.parent / link.readlink()).resolve()
