"""Reading a range of commits as a person names it."""

from dataclasses import dataclass

from replay_tui.core.base.errors import InputError
from replay_tui.core.repository.branches import default_branches
from replay_tui.core.repository.git import (
    GitFailed,
    commit_named,
    git,
)
from replay_tui.core.repository.revisions import HOW_TO_UNSHALLOW, Repository


@dataclass(frozen=True)
class DiffRange:
    name: str
    """What to call it: the range as it was given, or the default in words."""
    base: str | None
    """None if there is nothing before: at a root commit, or before the first commit."""
    head: str | None
    """None for the working tree."""


def resolve_range(repository: Repository, text: str | None = None) -> DiffRange:
    """Read `A..B`, `A...B` or one commit, which means its change against its first parent.

    The default runs from the merge base with the default branch to the working tree.
    """
    if not text:
        return _since_default_branch(repository)
    left, dots, right = text.partition("..." if "..." in text else "..")
    if not dots:
        commit = repository.commit(text.removesuffix("^!").removesuffix("^-"))
        return DiffRange(text, first_parent(repository, commit), commit)
    base, head = repository.commit(left or "HEAD"), repository.commit(right or "HEAD")
    return DiffRange(text, base if dots == ".." else _merge_base(repository, head, base), head)


def first_parent(repository: Repository, commit: str) -> str | None:
    """Give a commit's first parent, or None for a root. Raise if a shallow clone lacks it."""
    if parent := commit_named(repository.root, f"{commit}^"):
        return parent
    if repository.lacks_parent_of(commit):
        cause = f"This clone is shallow, and lacks the parent of {commit[:8]}"
        raise InputError(f"{cause}: {HOW_TO_UNSHALLOW}", "replay.not_found")
    return None


def _since_default_branch(repository: Repository) -> DiffRange:
    defaults = default_branches(repository.root) if repository.head else []
    branches = {ref.short_name: ref.commit for ref in defaults if not ref.is_checked_out}
    if repository.head is None or not branches:
        return DiffRange("uncommitted changes", repository.head, None)
    base = _merge_base(repository, repository.head, *branches.values())
    return DiffRange(f"changes since {next(iter(branches))}", base, None)


def _merge_base(repository: Repository, head: str, *others: str) -> str:
    try:
        return git(repository.root, "merge-base", head, *others, offline=True)
    except GitFailed as error:
        cause = f"{others[0][:8]} and {head[:8]} have no commit in common."
        if repository.is_shallow:
            cause += f" This clone is shallow: {HOW_TO_UNSHALLOW}"
        raise InputError(cause, "replay.not_found") from error
