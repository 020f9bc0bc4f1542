"""What the working tree shows of past steps: where their lines stand, and what uses them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from replay_tui.blame.lines import Blamer
from replay_tui.blame.ranges import contiguous_ranges
from replay_tui.blame.sparse import SparseBlamer
from replay_tui.blame.tracing.keys import keys_of
from replay_tui.core.base.paths import is_absolute, is_prose
from replay_tui.core.effects.actions import Action
from replay_tui.core.model.edits import ChangedLines
from replay_tui.core.model.nodes import Node
from replay_tui.impact.names.codebase import Codebase
from replay_tui.impact.names.uses import Name, NameUse, is_defined, names_at, names_changed
from replay_tui.impact.short_answer import Span, Use

# Code that has moved to another file is searched for by a few of its longest lines, the probes.
_MOST_PROBES = 6
_SHORTEST_PROBE = 16
_MOST_OTHER_FILES = 5

LinePlace = tuple[str, int]
"""A path and a line number."""


class WorkingTree:
    """Answers questions about steps from today's files. It reads and parses each file once."""

    def __init__(self, blamer: Blamer) -> None:
        self._actions, self._graph = blamer.actions, blamer.graph
        self._blamer, self.codebase = SparseBlamer(blamer), Codebase(blamer.root)

    def read_ahead(self, step: Node) -> None:
        """Start `git blame` on a step's files in the background."""
        paths = self._actions.checkouts.files(step)
        self._blamer.read_ahead(path for path in paths if not is_absolute(path))

    def spans_of(self, step_ids: Iterable[str]) -> dict[str, tuple[Span, ...]]:
        """Find the lines of each step that are still in the working tree."""
        actions = [self._actions.of(self._graph[step_id]) for step_id in step_ids]
        standing = self.standing(actions)
        return {action.node.id: spans_at(standing[action.node.id]) for action in actions}

    def standing(self, actions: list[Action]) -> dict[str, list[LinePlace]]:
        """Find, by step, the lines that it wrote or rearranged and that nobody has reworded."""
        candidates = (place for action in actions for place in self._candidate_lines(action))
        found = defaultdict(list)
        for place, line in self._blamer.blame(candidates).items():
            writer = line.step if line.match != "reworded" else None
            for step_id in filter(None, (writer, line.rearranged_by)):
                found[step_id].append(place)
        return found

    def with_writers(self, uses: list[NameUse]) -> list[Use]:
        """Add to each use its line's text, and the step that wrote that line."""
        lines = self._blamer.blame((use.path, use.line) for use in uses)
        return [
            Use(use.path, use.line, use.name, line.step, line.text.strip(), use.is_guess)
            for use in uses
            if (line := lines.get((use.path, use.line)))
        ]

    def names_changed_by(self, action: Action, standing: list[LinePlace]) -> Iterator[Name]:
        """Give the names that a step declared, changed or removed, where each is defined today.

        If an edit did not record its file, they are taken from the step's `standing` lines.
        """
        codebase, paths = self.codebase, list(dict.fromkeys(path for path, _ in standing))
        lacks_a_file = False
        for edit in (edit for edit in action.edits if not is_absolute(edit.path)):
            before = edit.before or ""
            after = "" if edit.action == "delete" else edit.applied_to(before)
            if after is None or (edit.before is None and edit.action == "replace"):
                lacks_a_file = True
                continue
            for name in names_changed(codebase, edit.path, before, after):
                moved = (name._replace(path=path) for path in (edit.path, *paths))
                yield next((each for each in moved if is_defined(codebase, each)), name)
        if lacks_a_file:
            for path in paths:
                numbers = [number for each, number in standing if each == path]
                yield from names_at(codebase, path, self._text(path), numbers)

    def _candidate_lines(self, action: Action) -> Iterator[LinePlace]:
        """Give the lines that may be a step's: in its own files, or where its text has moved."""
        if not action.edits:
            return
        own_paths = [path for path in action.changed_paths if not is_absolute(path)]
        added = [line for edit in action.edits for line in ChangedLines.of(edit).added]
        keys = set(keys_of("\n".join(added)))
        missing = keys.difference(*(keys_of(self._text(path)) for path in own_paths))
        lost = {line.strip() for line in added if keys_of(line)[0] in missing}
        # A replacement within a line recorded only that part of it.
        parts = [
            keys_of(edit.new)[0]
            for edit in action.edits
            if edit.before is None and edit.new.strip() and "\n" not in edit.new.strip()
        ]
        for path in (*own_paths, *self._other_files_with(lost, own_paths)):
            for number, key in enumerate(keys_of(self._text(path)), start=1):
                if key in keys or any(part in key for part in parts):
                    yield path, number

    def _other_files_with(self, lines: set[str], own_paths: list[str]) -> list[str]:
        """Find the few other code files that have most of the longest of these lines."""
        longest = sorted(lines, key=lambda line: (len(line), line))[-_MOST_PROBES:]
        probes = [line for line in longest if len(line) >= _SHORTEST_PROBE]
        paths = [p for p in self.codebase.holding(probes) if p not in own_paths and not is_prose(p)]
        paths.sort(key=lambda path: -sum(probe in self._text(path) for probe in probes))
        return paths[:_MOST_OTHER_FILES]

    def _text(self, path: str) -> str:
        return self.codebase.read(path) or ""


def spans_at(places: Iterable[LinePlace]) -> tuple[Span, ...]:
    """Join neighbouring lines into spans, sorted by path and line."""
    by_path: dict[str, list[int]] = defaultdict(list)
    for path, number in sorted(set(places)):
        by_path[path].append(number)
    return tuple(
        Span(path, lines[0], lines[-1])
        for path, numbers in by_path.items()
        for lines in contiguous_ranges(numbers)
    )
