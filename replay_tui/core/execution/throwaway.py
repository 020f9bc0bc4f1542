"""Throwaway checkouts: copies of the project in which a command can run without harm."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from replay_tui.core.execution.virtualenvs import is_virtualenv
from replay_tui.core.repository.git import (
    WITHOUT_THE_STORE,
    commit_named,
    git,
    paths_from,
)


@contextmanager
def throwaway_checkout(
    root: Path, commit: str | None, patch: bytes = b""
) -> Iterator[tuple[Path, Path]]:
    """Copy the project at a commit, and give the copy's top and the project's folder in it.

    With no commit, the working tree is copied as it is. `patch` is then applied to the copy.
    """
    with tempfile.TemporaryDirectory(prefix="replay-tui-", ignore_cleanup_errors=True) as scratch:
        copy, head = Path(scratch).resolve() / "checkout", commit_named(root, "HEAD")
        if commit is None and head is None:
            shutil.copytree(root, copy, symlinks=True, ignore=_not_source)
            _apply(patch, copy)
            yield copy, copy
            return
        top = Path(git(root, "rev-parse", "--show-toplevel"))
        git(top, "clone", "--quiet", "--shared", "--no-checkout", ".", str(copy))
        git(copy, "checkout", "--quiet", "--detach", commit or head or "")
        if commit is None:
            copy_uncommitted(top, copy)
        _apply(patch, copy)
        yield copy, copy / git(root, "rev-parse", "--show-prefix")


def _not_source(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if name == ".nooa" or is_virtualenv(Path(folder, name))]


def _apply(patch: bytes, copy: Path) -> None:
    if patch:
        git(copy, "apply", "--whitespace=nowarn", stdin=patch)


def copy_uncommitted(
    top: Path, copy: Path, leave_out: Callable[[str], bool] = lambda path: False
) -> None:
    """Make a checkout of HEAD like the working tree, without ignored files and virtualenvs."""
    changed = paths_from(top, "diff-index", "--name-only", "HEAD", *WITHOUT_THE_STORE)
    new = paths_from(top, "ls-files", "--others", "--exclude-standard", *WITHOUT_THE_STORE)
    virtualenvs = tuple(p.removesuffix("pyvenv.cfg") for p in new if p.endswith("/pyvenv.cfg"))
    new = [path for path in new if not (path.startswith(virtualenvs) or is_virtualenv(top / path))]
    changed, new = ([path for path in paths if not leave_out(path)] for paths in (changed, new))
    for path in changed:
        if (copy / path).is_symlink() or (copy / path).is_file():
            (copy / path).unlink()
    for path in (*changed, *new):
        if (top / path).is_symlink() or (top / path).is_file():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(top / path, copy / path, follow_symlinks=False)
