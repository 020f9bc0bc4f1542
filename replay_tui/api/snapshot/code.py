"""From the repository to the history: blame, review and commits."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from replay_tui.api.snapshot.base import OnStep, SnapshotBase
from replay_tui.blame.commits.prefilter import may_have_commits
from replay_tui.core.base.errors import InputError
from replay_tui.core.graph import naming
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.worktrees import checkout_around

if TYPE_CHECKING:
    from pathlib import Path

    from replay_tui.api.source import Source
    from replay_tui.blame.commits.links import CommitLink
    from replay_tui.blame.commits.view import CommitView
    from replay_tui.blame.fixed_by import FixedBy
    from replay_tui.blame.line_history import Blame
    from replay_tui.blame.lines import FileBlame
    from replay_tui.blame.places import Place
    from replay_tui.blame.review.results import Review
    from replay_tui.core.repository.diffs import FileDiff


class CodeQueries(SnapshotBase):
    # Lookups

    def may_have_commits(self, step: Node) -> bool:
        return may_have_commits(step)

    # Queries

    def blame(self, place: str) -> Blame:
        from replay_tui.blame.line_history import history_of
        from replay_tui.blame.places import Place

        with self._blamer() as blamer:
            return history_of(blamer, Place.parse(place.strip()))

    def blame_lines(self, place: str, rev: str | None = None) -> FileBlame:
        from replay_tui.blame.places import Place

        with self._blamer() as blamer:
            return blamer.blame(Place.parse(place), rev)

    def fixed_by(self, rev: str) -> FixedBy:
        from replay_tui.blame.fixed_by import fixed_by

        with self._blamer() as blamer:
            return fixed_by(blamer, rev)

    def review(self, range: str | None = None, on_step: OnStep = lambda: None) -> Review:
        from replay_tui.api.review import review_of

        with self._blamer() as blamer:
            return review_of(self._store, blamer, self._run_summaries, range, on_step)

    def source(
        self, path: str, commit: str | None, removers: Iterable[str] = (), is_deleted: bool = False
    ) -> Source:
        from replay_tui.api.source import read_source

        with self._blamer() as blamer:
            return read_source(blamer, self._store.root, path, commit, removers, is_deleted)

    def project_files(self, commit: str | None = None) -> list[str]:
        from replay_tui.blame.browsing import project_files

        with self._blamer() as blamer:
            return project_files(blamer, commit)

    def find_place(self, text: str, folder: Path) -> Place | None:
        """Read `PATH[:LINE]`, from a folder or else from the project's. None if it is no file."""
        from replay_tui.blame.browsing import find_place

        with self._blamer() as blamer:
            return find_place(blamer, text, folder)

    def has_repository(self) -> bool:
        return checkout_around(self._store.root) is not None

    def names_a_commit(self, name: str) -> bool:
        """Tell whether a name is a revision, and that of no single node. A node's name wins."""
        try:
            self._find(name)
        except InputError as error:
            from replay_tui.core.repository.revisions import Repository

            repository = Repository.around(self._store.root)
            if repository is None:
                return False
            try:
                return bool(repository.commit(name))
            except InputError as other:
                raise InputError(f"{error.message} {other.message}", error.code) from None
        return False

    def names_a_range(self, text: str) -> bool:
        """Tell whether `review` would take some text as a range or a commit."""
        from replay_tui.core.repository.ranges import resolve_range
        from replay_tui.core.repository.revisions import Repository

        repository = Repository.around(self._store.root)
        try:
            return repository is not None and bool(resolve_range(repository, text))
        except InputError as error:
            if error.code == "replay.not_found":
                return False
            raise

    def commit_id(self, revision: str) -> str:
        with self._blamer() as blamer:
            return blamer.require_repository().commit(revision)

    def commit_diff(self, revision: str) -> list[FileDiff]:
        from replay_tui.core.repository.diffs import read_diff
        from replay_tui.core.repository.ranges import resolve_range

        with self._blamer() as blamer:
            repository = blamer.require_repository()
            return read_diff(repository, resolve_range(repository, revision))

    def show_commit(self, revision: str) -> CommitView:
        with self._commits() as commits:
            return commits.view(revision, lambda run: self._run_summaries.of(run).title)

    def commits_of_step(self, name: str, on_step: OnStep = lambda: None) -> list[CommitLink]:
        step = self._find(name)
        if not may_have_commits(step) or not checkout_around(self._store.root):
            return []
        with self._commits(on_step) as commits:
            return commits.of_step(step)

    def commits_of_run(self, name: str, on_step: OnStep = lambda: None) -> list[CommitLink]:
        run = naming.find_run(self._graph, name)
        with self._commits(on_step) as commits:
            return commits.of_runs([run])[run]
