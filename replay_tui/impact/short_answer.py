"""The short answer of `impact`: what of a step still stands, and what rests on it today."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from replay_tui.blame.lines import Blamer
from replay_tui.blame.some_lines import LineBlamer
from replay_tui.blame.tracing.target import keys_of, stretches
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.paths import is_absolute, is_prose
from replay_tui.core.effects.actions import Action
from replay_tui.core.effects.contents import with_files_before
from replay_tui.core.model.edits import ChangedLines, count_changes
from replay_tui.core.model.facts import may_have_edited
from replay_tui.core.model.nodes import Node
from replay_tui.core.repository.project_tree import ProjectTree
from replay_tui.impact.checks import checks_to_run
from replay_tui.impact.escapes import Escape, escapes_in_git, escapes_in_transcripts, joined
from replay_tui.impact.grading.downstream import impact_of
from replay_tui.impact.grading.grades import Graded, Impact
from replay_tui.impact.names.codebase import Codebase
from replay_tui.impact.names.uses import Name, is_defined, names_at, names_changed, uses_of

# Code that has moved to another file is looked for by a few of its longest lines.
_MOST_PROBES = 6
_SHORTEST_PROBE = 16
_MOST_OTHER_FILES = 5


@dataclass(frozen=True)
class Span:
    """Lines of a file in the working tree, with both ends included."""

    path: str
    start: int
    end: int

    def to_json(self) -> Json:
        return dict(vars(self))


@dataclass(frozen=True)
class Use:
    """A line of today's code that uses a name. `step` is the line's writer, if one is recorded."""

    path: str
    line: int
    name: str
    step: str | None
    text: str
    is_guess: bool

    def to_json(self) -> Json:
        return dict(vars(self))


@dataclass(frozen=True)
class ShortAnswer:
    standing: tuple[Span, ...]
    uses: tuple[Use, ...]
    changes: tuple[str, ...]
    """The later edits that rest on the step directly and of which something stands, in order."""
    checks: tuple[str, ...]
    escapes: tuple[Escape, ...]
    has_working_tree: bool
    """Without one, nothing is known to stand, and `changes` has all that rest on it directly."""
    has_edits: bool
    """Whether the step made an edit whose text is recorded. If not, only its grades say much."""
    lines_added: int

    @property
    def lines_standing(self) -> int:
        return sum(span.end - span.start + 1 for span in self.standing)

    def to_json(self) -> Json:
        return {
            "standing": [span.to_json() for span in self.standing],
            "uses": [use.to_json() for use in self.uses],
            "changes": list(self.changes),
            "checks": list(self.checks),
            "escapes": [escape.to_json() for escape in self.escapes],
            "has_working_tree": self.has_working_tree,
        }


_Found = tuple[tuple[Span, ...], list[Use], set[str]]
"""What stands, its uses, and the changes that rest on it."""


class Today:
    """Answers questions about steps from the working tree. It reads and parses each file once."""

    def __init__(self, blamer: Blamer, root: Path) -> None:
        self._blamer, self._actions, self._graph = blamer, blamer.actions, blamer.actions.graph
        self._lines, self.codebase = LineBlamer(blamer), Codebase(root)
        self._has_tree = not ProjectTree(root).is_empty

    def impact_of(self, step: Node, on_step: Callable[[], None]) -> Impact:
        """Grade what depends on a step, and add the short answer."""
        if self._has_tree and self._is_edit(step.id):
            paths = self._actions.checkouts.files(step)
            self._lines.read_ahead(path for path in paths if not is_absolute(path))
        return self.with_short_answer(impact_of(self._actions, step, on_step))

    def with_short_answer(self, impact: Impact) -> Impact:
        """Add the answer for an impact's target and, for a prompt, the edits that it led to."""
        asked = (s.id for s in impact.steps if any(r.code == "asked_for" for r in s.reasons))
        own = [impact.target, *filter(self._is_edit, asked)]
        return replace(impact, short_answer=self._short_answer(impact, own))

    def _short_answer(self, impact: Impact, step_ids: Iterable[str]) -> ShortAnswer:
        actions = [self._action(step_id) for step_id in step_ids]
        own = {action.node.id for action in actions}
        is_elsewhere = self._actions.checkouts.is_elsewhere(self._graph[impact.target].run)
        has_tree = self._has_tree and not is_elsewhere
        later = [step for step in impact.affected if step.id not in own and self._is_edit(step.id)]
        in_git = [] if is_elsewhere else escapes_in_git(self._blamer, [a.node for a in actions])
        standing, uses, changes = (self._in_tree if has_tree else _without_tree)(actions, later)
        affected = (self._graph[step.id] for step in impact.affected)
        paths = {path for action in actions for path in action.changed_paths}
        edits = [edit for action in actions for edit in action.edits]
        return ShortAnswer(
            standing=standing,
            uses=tuple(uses),
            changes=tuple(sorted(changes, key=self._graph.moment)),
            checks=tuple(checks_to_run(self._actions, affected, paths | {u.path for u in uses})),
            escapes=tuple(joined(in_git, escapes_in_transcripts(self._actions, impact, own))),
            has_working_tree=has_tree,
            has_edits=bool(edits),
            lines_added=sum(count_changes(edit)[0] for edit in edits),
        )

    def _in_tree(self, actions: list[Action], later: list[Graded]) -> _Found:
        own = {action.node.id for action in actions}
        breaking = [
            self._actions.of(self._graph[s.id]) for s in later if _rests_on(s, own, "breaks")
        ]
        standing = self.standing([*actions, *breaking])
        uses = self.uses(name for a in actions for name in self._names(a, standing[a.node.id]))
        began = min(map(self._graph.moment, own))
        changes = {action.node.id for action in breaking if self._stands(action, standing)}
        changes |= {u.step for u in uses if u.step and self._graph.moment(u.step) > began} - own
        return _spans(place for step_id in own for place in standing[step_id]), uses, changes

    def spans_of(self, step_ids: Iterable[str]) -> dict[str, tuple[Span, ...]]:
        """Find the lines of each step that are still in the working tree."""
        actions = [self._actions.of(self._graph[step_id]) for step_id in step_ids]
        standing = self.standing(actions)
        return {action.node.id: _spans(standing[action.node.id]) for action in actions}

    def standing(self, actions: list[Action]) -> dict[str, list[tuple[str, int]]]:
        """Give the path and the number of each line that a step is the last writer of, by step."""
        wanted: dict[str, set[int]] = defaultdict(set)
        for action in actions:
            for path, numbers in self._places_to_look(action):
                wanted[path].update(numbers)
        found = defaultdict(list)
        for path, lines in self._lines.lines(wanted).items():
            for line in lines:
                writer = line.step if line.match != "reworded" else None
                for step_id in filter(None, (writer, line.rearranged_by)):
                    found[step_id].append((path, line.line))
        return found

    def uses(self, names: Iterable[Name]) -> list[Use]:
        found, wanted = uses_of(self.codebase, names), defaultdict(set)
        for use in found:
            wanted[use.path].add(use.line)
        blamed = self._lines.lines(wanted)
        lines = {(path, line.line): line for path, own in blamed.items() for line in own}
        return [
            Use(use.path, use.line, use.name, line.step, line.text.strip(), use.is_guess)
            for use in found
            if (line := lines.get((use.path, use.line)))
        ]

    def _places_to_look(self, action: Action) -> Iterator[tuple[str, Iterable[int]]]:
        """Give the lines that may be a step's: in its own files, or where its text has gone."""
        own_paths = [path for path in action.changed_paths if not is_absolute(path)]
        added = [line for edit in action.edits for line in ChangedLines.of(edit).added]
        keys = set(keys_of("\n".join(added)))
        missing = set(keys)
        for path in own_paths if action.edits else ():
            here = keys_of(self.codebase.read(path) or "")
            missing.difference_update(here)
            yield path, _numbers_with(keys, here, action)
        lost = sorted({line.strip() for line in added if keys_of(line)[0] in missing}, key=len)
        probes = [line for line in lost[-_MOST_PROBES:] if len(line) >= _SHORTEST_PROBE]
        others = (
            p for p in self.codebase.holding(probes) if p not in own_paths and not is_prose(p)
        )
        held = {p: sum(each in (self.codebase.read(p) or "") for each in probes) for p in others}
        for path in sorted(held, key=lambda path: -held[path])[:_MOST_OTHER_FILES]:
            yield path, _numbers_with(keys, keys_of(self.codebase.read(path) or ""), action)

    def _names(self, action: Action, standing: list[tuple[str, int]]) -> Iterator[Name]:
        """Give the names that a step declared, changed or removed, where each is defined today."""
        codebase, homes = self.codebase, list(dict.fromkeys(path for path, _ in standing))
        is_recorded = True
        for edit in (edit for edit in action.edits if not is_absolute(edit.path)):
            before = edit.before or ""
            after = "" if edit.action == "delete" else edit.applied_to(before)
            if after is None or (edit.before is None and edit.action == "replace"):
                is_recorded = False
                continue
            for name in names_changed(codebase, edit.path, before, after):
                places = (name._replace(path=path) for path in (edit.path, *homes))
                yield next((each for each in places if is_defined(codebase, each)), name)
        for path in () if is_recorded else homes:
            numbers = [number for each, number in standing if each == path]
            yield from names_at(codebase, path, codebase.read(path) or "", numbers)

    def _stands(self, action: Action, standing: dict[str, list[tuple[str, int]]]) -> bool:
        """Tell whether something of an edit stands. Of one that only removed, the gap does."""
        if any(ChangedLines.of(edit).added for edit in action.edits):
            return bool(standing[action.node.id])
        return any(self.codebase.read(path) is not None for path in action.changed_paths)

    def _action(self, step_id: str) -> Action:
        return with_files_before(self._actions, self._actions.of(self._graph[step_id]))

    def _is_edit(self, step_id: str) -> bool:
        step = self._graph[step_id]
        return may_have_edited(step) and bool(step.files)


def _without_tree(actions: list[Action], later: list[Graded]) -> _Found:
    own = {action.node.id for action in actions}
    return (), [], {step.id for step in later if _rests_on(step, own, "breaks", "symbol")}


def _rests_on(step: Graded, own: set[str], *grades_or_codes: str) -> bool:
    """Tell whether a step has such a reason of its own, and not one that is inherited."""
    return any(
        reason.source in own and (reason.grade in grades_or_codes or reason.code in grades_or_codes)
        for reason in step.reasons
    )


def _numbers_with(keys: set[str], here: list[str], action: Action) -> list[int]:
    """Give the lines that have one of these keys, or that hold a part which the step replaced."""
    parts = [
        keys_of(edit.new)[0]
        for edit in action.edits
        if edit.before is None and edit.new.strip() and "\n" not in edit.new.strip()
    ]
    return [
        number
        for number, key in enumerate(here, start=1)
        if key in keys or any(part in key for part in parts)
    ]


def _spans(places: Iterable[tuple[str, int]]) -> tuple[Span, ...]:
    by_path: dict[str, list[int]] = defaultdict(list)
    for path, number in sorted(set(places)):
        by_path[path].append(number)
    return tuple(
        Span(path, run[0], run[-1])
        for path, numbers in by_path.items()
        for run in stretches(numbers)
    )
