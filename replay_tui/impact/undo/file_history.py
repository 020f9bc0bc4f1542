"""A file's recorded changes from some step on, under each name that it has had since."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from replay_tui.blame.lines import Blamer
from replay_tui.blame.tracing.changes import FileChange
from replay_tui.core.effects.actions import Action
from replay_tui.core.effects.effects import Effect
from replay_tui.core.repository.git import GitFailed, git, paths_from
from replay_tui.core.repository.working_tree import is_file


class FileEvent(NamedTuple):
    """One thing that a step did to the file. `is_own` if that step is to be undone."""

    step: str
    effect: Effect
    is_own: bool


@dataclass
class FileHistory:
    """What the steps to be undone did to one file (`own`), and its `names`, both oldest first."""

    blamer: Blamer
    names: list[str]
    own: list[FileEvent]

    @cached_property
    def path(self) -> str:
        """Give the file's name today or, if it is gone, the last one that the steps knew."""
        name, tried = self.names[-1], set[str]()
        while name and name not in tried and not self.own[-1].effect.deletes:
            if is_file(self.blamer.root / name):
                return name
            tried.add(name)
            name = self._moved_to(name) or _renamed_in_git(self.blamer.root, name)
        return self.names[-1]

    def with_later_edits(self) -> list[FileEvent]:
        """Give the own events among all other edits since the first, in whatever checkout."""
        moment, own = self.blamer.graph.moment, {event.step for event in self.own}
        others = [
            FileEvent(action.node.id, effect, is_own=False)
            for action, name in self._later(self.path)
            for effect in action.effects
            if action.node.id not in own and effect.edit and effect.edit.path == name
        ]
        return sorted([*self.own, *others], key=lambda event: moment(event.step))

    def last_committed(self) -> str | None:
        """Give the text of a deleted file as git last had it on this branch, if it ever did."""
        repository, path = self.blamer.repository, self.names[0]
        if repository is None or not (last := _last_commit_of(self.blamer.root, path)):
            return None
        content = repository.read(last, path) or repository.read(f"{last}^", path)
        if not content or b"\0" in content:
            return None
        return content.decode("utf-8", "surrogateescape")

    def _later(self, path: str) -> list[FileChange]:
        """List the changes to the file after the first own step."""
        moment, changes = self.blamer.graph.moment, self.blamer.changes.to(path, self.names)
        return [each for each in changes if moment(each.action.node.id) > moment(self.own[0].step)]

    def _moved_to(self, path: str) -> str:
        effects = (effect for action, _ in self._later(path) for effect in action.effects)
        targets = [e.paths[1] for e in effects if e.verb == "move" and e.paths[0] == path]
        return next(
            (t for t in targets if is_file(self.blamer.root / t)), targets[-1] if targets else ""
        )


def file_histories(blamer: Blamer, actions: list[Action]) -> list[FileHistory]:
    """Group what some steps changed by file, through their own renames."""
    histories: list[FileHistory] = []
    by_name: dict[str, FileHistory] = {}
    for action in actions:
        for effect in action.effects:
            is_move = effect.verb == "move"
            for path in effect.paths[:1] if is_move else effect.changed_paths:
                if path not in by_name:
                    by_name[path] = FileHistory(blamer, [path], [])
                    histories.append(by_name[path])
                by_name[path].own.append(FileEvent(action.node.id, effect, is_own=True))
            if is_move:
                source, target = effect.paths
                by_name[target] = by_name.pop(source)
                by_name[target].names.append(target)
    return histories


def _last_commit_of(root: Path, path: str) -> str:
    with suppress(GitFailed):
        return git(root, "rev-list", "-1", "HEAD", "--", f":(literal){path}", offline=True)
    return ""


def _renamed_in_git(root: Path, path: str) -> str:
    """Give the name that git sees for a file that is gone, in a commit or staged, or else ""."""
    renames = ("--find-renames", "--name-status", "--diff-filter=R", "--relative")
    with suppress(GitFailed):
        last = _last_commit_of(root, path)
        listings = [["diff-index", "--cached", *renames, "HEAD"]]
        listings += [["diff-tree", "-r", *renames, f"{last}^", last]] if last else []
        for listing in listings:
            fields = paths_from(root, *listing, offline=True)
            if target := dict(zip(fields[1::3], fields[2::3], strict=True)).get(path):
                return target
    return ""
