"""The shop's git repository, in memory.

Its objects are hashed here, so that transcripts quote true commit ids even where there is no git.
"""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime

_AUTHOR = "dev <dev@example.com>"


@dataclass(frozen=True)
class Commit:
    id: str
    message: str
    parents: tuple["Commit", ...]
    files: dict[str, str]
    authored_at: datetime


@dataclass
class Repository:
    """Git's objects by their ids, and the commit that each branch is at."""

    objects: dict[str, bytes] = field(default_factory=dict)
    branches: dict[str, Commit] = field(default_factory=dict)

    def add_commit(
        self,
        message: str,
        parents: tuple[Commit, ...],
        files: dict[str, str],
        authored_at: datetime,
        committed_at: datetime,
    ) -> Commit:
        lines = [
            f"tree {self._add_tree(files)}",
            *(f"parent {parent.id}" for parent in parents),
            f"author {_AUTHOR} {authored_at.timestamp():.0f} +0000",
            f"committer {_AUTHOR} {committed_at.timestamp():.0f} +0000",
            f"\n{message}\n",
        ]
        commit_id = self._add("commit", "\n".join(lines).encode())
        return Commit(commit_id, message, parents, dict(files), authored_at)

    def _add_tree(self, files: dict[str, str]) -> str:
        # Git sorts a folder as if its name ended in a slash, which is the order of whole paths.
        names = dict.fromkeys(path.partition("/")[0] for path in sorted(files))
        return self._add("tree", b"".join(self._tree_entry(name, files) for name in names))

    def _tree_entry(self, name: str, files: dict[str, str]) -> bytes:
        if name in files:
            mode, object_id = "100644", self._add("blob", files[name].encode())
        else:
            prefix = f"{name}/"
            inside = {p.removeprefix(prefix): t for p, t in files.items() if p.startswith(prefix)}
            mode, object_id = "40000", self._add_tree(inside)
        return f"{mode} {name}\0".encode() + bytes.fromhex(object_id)

    def _add(self, kind: str, body: bytes) -> str:
        content = f"{kind} {len(body)}\0".encode() + body
        object_id = hashlib.sha1(content, usedforsecurity=False).hexdigest()
        self.objects[object_id] = content
        return object_id


@dataclass
class Checkout:
    """A working tree on a branch. `folder` is relative to the main checkout."""

    repository: Repository
    branch: str
    files: dict[str, str]
    folder: str = "."
    pushed: Commit | None = None

    @property
    def head(self) -> Commit:
        return self.repository.branches[self.branch]

    def replace(self, path: str, old: str, new: str) -> None:
        """Change a file in a way that no transcript records, as a person or a formatter does."""
        before, after = self.files[path].split(old)
        self.files[path] = before + new + after

    def commit(self, message: str, at: datetime) -> None:
        parents = (self.head,) if self.branch in self.repository.branches else ()
        self._advance(message, parents, at, at)

    def amend(self, at: datetime) -> None:
        self._advance(self.head.message, self.head.parents, self.head.authored_at, at)

    def push(self) -> None:
        self.pushed = self.head

    def start_branch(self, name: str) -> None:
        self.repository.branches[name], self.branch = self.head, name

    def merge_into(self, target: str, at: datetime) -> None:
        """Switch to a branch that has not moved since this one began, and merge this one."""
        source, tip, self.branch = self.branch, self.head, target
        self._advance(f"Merge branch '{source}'", (self.head, tip), at, at)

    def add_worktree(self, branch: str) -> "Checkout":
        self.repository.branches[branch] = self.head
        return Checkout(self.repository, branch, dict(self.head.files), f".worktrees/{branch}")

    def _advance(
        self, message: str, parents: tuple[Commit, ...], authored_at: datetime, at: datetime
    ) -> None:
        commit = self.repository.add_commit(message, parents, self.files, authored_at, at)
        self.repository.branches[self.branch] = commit
