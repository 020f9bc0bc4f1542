"""Running git, with the repository's hooks turned off."""

import codecs
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.text import one_line

# Set when we are called from a git hook, and they would point every call at the user's index.
_INHERITED = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_PREFIX")
# A git that is too old to know the first still tries to fetch, and the second forbids every way.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_NO_HOOKS = (f"core.hooksPath={os.devnull}", "core.fsmonitor=")
NOT_THE_STORE = ":(exclude,top,glob)**/.nooa/**"
WITHOUT_THE_STORE = ("--", ":/", NOT_THE_STORE)
"""The last arguments of a command about the whole repository, apart from any `.nooa/`."""
MOST_GIT_PROCESSES = 4
"""How many are run at once, by the callers that have several questions."""


class GitFailed(ReplayError):
    status: int | None = None
    """Git's exit code, if it could be started."""


def git_bytes(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    into: IO[bytes] | None = None,
    offline: bool = False,
    settings: Iterable[str] = (),
) -> bytes:
    """Run git and give its output, or write that `into` a file.

    If `offline`, a partial clone does not fetch the objects that it lacks. Each of `settings`
    is a `name=value` that overrides git's configuration.
    """
    overrides = (word for setting in (*_NO_HOOKS, *settings) for word in ("-c", setting))
    command = ["git", "--no-optional-locks", *overrides, *arguments]
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=environment | _OFFLINE if offline else environment,
            input=stdin,
            stdout=into or subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except (OSError, ValueError) as error:
        raise GitFailed(f"git could not be started: {error}.") from error
    if done.returncode:
        said = one_line((done.stderr or done.stdout or b"").decode(errors="replace"), 600)
        failure = GitFailed(f"git {arguments[0]} failed: {said}")
        failure.status = done.returncode
        raise failure
    return done.stdout or b""


def git(folder: Path, *arguments: str, stdin: bytes = b"", offline: bool = False) -> str:
    output = git_bytes(folder, *arguments, stdin=stdin, offline=offline)
    return os.fsdecode(output).removesuffix("\n")


def commit_named(folder: Path, name: str) -> str | None:
    """Give a commit's full id, or None if there is no such commit, no repository or no git."""
    try:
        revision = f"{name}^{{commit}}"
        return git(folder, "rev-parse", "--verify", "--end-of-options", revision, offline=True)
    except GitFailed:
        return None


def first_commits(folder: Path) -> set[str]:
    """Give the root commits, which all clones share. Empty if git cannot tell."""
    try:
        if git(folder, "rev-parse", "--is-shallow-repository") == "true":
            return set()
        return set(git(folder, "rev-list", "--max-parents=0", "--all").split())
    except GitFailed:
        return set()


def all_commits(folder: Path) -> set[str]:
    """Give the id of each commit on any branch. Empty if git cannot tell."""
    try:
        return set(git(folder, "rev-list", "--all").split())
    except GitFailed:
        return set()


def tracked_changes(folder: Path, pathspecs: Iterable[str] = WITHOUT_THE_STORE) -> bytes:
    """Give the changes to tracked files as a patch on HEAD, whatever the user's diff settings."""
    plain = ("--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/")
    return git_bytes(folder, "diff-index", "--patch", "--binary", *plain, "HEAD", *pathspecs)


def paths_from(folder: Path, *arguments: str, offline: bool = False) -> list[str]:
    """Run a git command that lists paths and takes `-z`, and give those paths."""
    listing = git(folder, arguments[0], "-z", *arguments[1:], offline=offline)
    return [path for path in listing.split("\0") if path]


def unquoted(path: bytes) -> str:
    """Read a path that git may have put in quotes, with C's escapes."""
    if path.startswith(b'"'):
        path = codecs.decode(path[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(path)


def literal_pathspecs(paths: Iterable[str]) -> list[str]:
    """Name files so that git takes no character of them for a wildcard."""
    return [f":(literal){path}" for path in sorted(paths)]
