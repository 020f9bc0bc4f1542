"""Which checkout each run worked in, and what its recorded paths are called in the project.

Nothing of this is stored. It is computed on reading, a folder at a time and only when asked for.
"""

import posixpath
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import filterfalse, islice
from typing import NamedTuple

from replay_tui.core.base.paths import (
    RunPaths,
    is_absolute,
    is_within,
    join,
    normalize_path,
    relative_to,
    split_at_worktrees,
)
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.runs import run_fact
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.project_tree import ProjectTree
from replay_tui.core.repository.resemblance import (
    Resemblance,
    likeliest_top,
    resemblance,
    tops_among,
)
from replay_tui.core.store.store import Store

# A folder is judged by a sample, so that the cost does not grow with its history.
_MOST_RUNS_SAMPLED = 8
_MOST_FILES_SAMPLED = 40
_OPENING_STEPS = 20


class _Site(NamedTuple):
    """The project's folder in one checkout or, if not `is_ours`, the top of another repository."""

    folder: str
    is_ours: bool = True


class Checkouts:
    """Places the runs of a graph in the clones and worktrees of the store's repository.

    For a folder on this machine, git decides. For any other, the files that its runs touched do.
    """

    def __init__(self, store: Store, graph: Graph) -> None:
        self._store, self._graph = store, graph
        self._folders: dict[str, str] = {}
        self._sites: dict[str, _Site] = {}
        self._holders: dict[str, str | None] = {}
        self._tops: dict[str, str] = {}
        self._reached: dict[str, str | None] = {}
        self._visited: dict[str, list[str]] = {}

    def of(self, run: str) -> str:
        """Give the top folder of the run's clone or worktree, or "" if it recorded no folder."""
        if run not in self._tops:
            self._tops[run] = self._top_of(run)
        return self._tops[run]

    def is_elsewhere(self, run: str) -> bool:
        """Tell whether the run is about another repository, and names no file of this one."""
        return not self._site(self._folder(run)).is_ours and not self._project_reached_by(run)

    def paths(self, run: str) -> RunPaths:
        """Give the translator of a run's paths. Those of a run from elsewhere are not renamed."""
        # Not kept: it refers back to this, and the cycle would keep the graph in memory.
        folder = self._folder(run)
        site = self._site(folder)
        project = site.folder if site.is_ours else self._project_reached_by(run)
        if project is None:
            return RunPaths(folder, folder)
        return RunPaths(folder, project, partial(self._relocate, run, project))

    def files(self, step: Node) -> list[str]:
        """List the step's files as the project knows them."""
        return list(map(self.paths(step.run).place, step.files))

    def local_path(self, path: str) -> str:
        """Give the project's name for a file that a person named, in any checkout."""
        root = normalize_path(str(self._store.root))
        return self._relocate("", root, relative_to(path, root))

    def touched_by(self, step: Node) -> set[str]:
        """Give the tops of the checkouts that hold the step's files, and that of its run."""
        folder = self._folder(step.run)
        holders = (self._project_holding(join(folder, file)) for file in step.files)
        return {self.of(step.run), *(self._tree.top_of(each) for each in holders if each)}

    def fingerprint(self) -> object:
        """Give a value that changes when the repository does, or a run's folder comes or goes."""
        return self._tree.fingerprint(self._runs_by_folder)

    @cached_property
    def _tree(self) -> ProjectTree:
        return ProjectTree(self._store.root)

    @cached_property
    def _runs_by_folder(self) -> dict[str, list[str]]:
        runs: dict[str, list[str]] = {}
        for run in self._graph.run_ids():
            runs.setdefault(self._folder(run), []).append(run)
        return runs

    def _folder(self, run: str) -> str:
        if run not in self._folders:
            self._folders[run] = normalize_path(run_fact(self._graph, run, "folder"))
        return self._folders[run]

    def _top_of(self, run: str) -> str:
        folder = self._folder(run)
        site = self._site(folder)
        if not site.is_ours or not folder:
            return site.folder
        # Release 0.1.0 recorded the root for a run in a worktree below it. Only its files tell.
        files = filterfalse(is_absolute, self._graph.opening_files(run, _OPENING_STEPS))
        holders = {self._project_holding(join(folder, file)) or site.folder for file in files}
        return self._tree.top_of(holders.pop() if len(holders) == 1 else site.folder)

    def _site(self, folder: str) -> _Site:
        if folder not in self._sites:
            # Locating a worktree asks its siblings, which must not ask it in turn.
            self._sites[folder] = _Site(folder, is_ours=False)
            self._sites[folder] = self._locate(folder) if is_absolute(folder) else _Site(folder)
        return self._sites[folder]

    def _locate(self, folder: str) -> _Site:
        """Place a folder: in a local worktree, in another local clone, or else by its files."""
        tree = self._tree
        if project := tree.local_project(folder):
            nested = tree.nested_worktree(tree.top_of(project), folder)
            return _Site(tree.in_checkout(nested) if nested else project)
        if clone := tree.other_clone(folder):
            top, is_ours = clone
            return _Site(tree.in_checkout(top) if is_ours else top, is_ours)
        if tree.is_empty:
            return _Site(folder)
        runs = self._runs_by_folder.get(folder, [])[-_MOST_RUNS_SAMPLED:]
        project = self._project_by_files(folder, runs)
        is_ours = not self._resemblance(project, runs).is_another_repository
        return _Site(project if is_ours else folder, is_ours)

    def _project_by_files(self, folder: str, runs: Sequence[str]) -> str:
        """Guess where the project lay for runs in a folder: there, above it or below it."""
        tree = self._tree
        named = (file for run in reversed(runs) for file in self._graph.files_of_run(run))
        own = (join(folder, file) for file in named if not split_at_worktrees(file))
        files = list(islice(own, _MOST_FILES_SAMPLED))
        if top := likeliest_top(tree, folder, files):
            return tree.in_checkout(top)
        if below := [top for top in tops_among(tree, files) if is_within(top, folder)]:
            return tree.in_checkout(below[0])
        around = self._project_holding(posixpath.dirname(folder)) if folder.count("/") > 1 else None
        if around and tree.has_folder(relative_to(folder, tree.top_of(around))):
            return around
        return folder

    def _resemblance(self, project: str, runs: Sequence[str]) -> Resemblance:
        with self._store.evidence() as evidence:
            return resemblance(self._tree, evidence, project, self._steps_of(runs))

    def _steps_of(self, runs: Sequence[str]) -> Iterator[tuple[Node, str]]:
        for run in runs:
            folder = self._folder(run)
            yield from ((self._graph[i], folder) for i in self._graph.run_step_ids(run))

    def _project_reached_by(self, run: str) -> str | None:
        """Find a checkout of ours in which a run of another repository touched files."""
        if run not in self._reached:
            folder = self._folder(run)
            files = (join(folder, file) for file in self._graph.files_of_run(run))
            self._reached[run] = next(filter(None, map(self._project_holding, files)), None)
        return self._reached[run]

    def _relocate(self, run: str, project: str, path: str) -> str:
        """Make a path relative to the checkout that holds it, if that is not `project`."""
        whole = join(project, path)
        if not is_absolute(whole):
            return path
        holder = self._project_holding(whole)
        if not is_absolute(path):
            # Inside the run's own project, only a checkout nested in it renames a file.
            is_nested = holder and holder != project and is_within(holder, project)
            return relative_to(whole, holder) if holder and is_nested else path
        holders = [holder] if holder else self._visited_by(run)
        placed = (relative_to(whole, each) for each in holders)
        return next((each for each in placed if not is_absolute(each)), path)

    def _project_holding(self, path: str) -> str | None:
        """Give the project's folder in the innermost known checkout that holds a path."""
        if path not in self._holders:
            self._holders[path] = self._find_project_holding(path) if is_absolute(path) else None
        return self._holders[path]

    def _find_project_holding(self, path: str) -> str | None:
        tree = self._tree
        recorded = next((f for f in _with_parents(path) if f in self._runs_by_folder), None)
        site = self._site(recorded) if recorded else None
        holders = [tree.local_project(path), site.folder if site and site.is_ours else None]
        if not any(holders) and (split := split_at_worktrees(path)):
            # No run was started in the main checkout, but one was in another of its worktrees.
            main, siblings = split[0], self._runs_by_folder
            if any(is_within(each, main) and self._site(each).is_ours for each in siblings):
                holders = [tree.in_checkout(main)]
        holder = max(filter(None, holders), key=len, default=None)
        nested = holder and tree.nested_worktree(tree.top_of(holder), path)
        return tree.in_checkout(nested) if nested else holder

    def _visited_by(self, run: str) -> list[str]:
        """Find the checkouts that the run went to, and in which no run was started."""
        if run not in self._visited:
            files = filter(is_absolute, self._graph.files_of_run(run))
            strays = [file for file in files if not self._project_holding(file)]
            tops = [] if self._tree.is_empty else tops_among(self._tree, strays)
            self._visited[run] = [self._tree.in_checkout(t) for t in tops if self._is_ours(t, run)]
        return self._visited[run]

    def _is_ours(self, top: str, run: str) -> bool:
        if clone := self._tree.other_clone(top):
            return clone[1]
        votes = self._resemblance(self._tree.in_checkout(top), [run])
        return votes.alike > max(votes.unlike, 1)


def _with_parents(path: str) -> Iterator[str]:
    """Give a path, and then each folder that it is in."""
    while path:
        yield path
        path = path.rpartition("/")[0]
