"""Telling whether a later step undid the change that a rule matched."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from replay_tui.core.base.paths import is_within
from replay_tui.core.effects.effects import Effect
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.facts import may_have_edited
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzers.incidents import action_in_run
from replay_tui.loop.rules.call import Part
from replay_tui.loop.rules.recorded import Match
from replay_tui.loop.view import PrefixView

_USES_GIT = re.compile(r"\bgit\b.*\b(?:checkout|restore|reset|commit)\b")
_WORD = re.compile(r"\w")


class LaterChanges:
    """The changes in a view, by file, to look up what became of an earlier one."""

    def __init__(self, view: PrefixView, steps: Sequence[Node]) -> None:
        self._view = view
        self._first_of_run: dict[str, Node] = {}
        self._edits: dict[str, list[Node]] = defaultdict(list)
        self._commands: dict[str, list[Node]] = defaultdict(list)
        self._edits_in = cache(self._load_edits)
        # Steps are compared by this, not by time: in a run with no times, all have the same.
        self._order = {step.id: index for index, step in enumerate(steps)}
        for step in steps:
            self._first_of_run.setdefault(step.run, step)
            if step.kind == "edit" and not step.failed:
                for path in step.files:
                    self._edits[path].append(step)
            elif may_have_edited(step) and (step.files or _USES_GIT.search(step.command)):
                self._commands[step.run].append(step)

    def was_undone(self, match: Match) -> bool:
        """Tell whether, in every file in which the rule matched, the call's change is gone."""
        return all(part.changed and self._is_gone(match, part) for part in match.parts)

    def _is_gone(self, match: Match, part: Part) -> bool:
        step, pattern = match.step, match.rule.match.added
        if any(_wipes(effect, part) for effect in self._shell_effects_after(step)):
            return True
        added, removed = _lines_to_undo(match, part)
        if not (added or removed):
            return False
        for later, edit in self._edits_after(step, part.changed):
            # A whole file that another run wrote may be another branch's, which never had the line.
            is_whole = edit.action != "replace" and later.run == step.run
            still_matches = bool(pattern and pattern.is_in(edit.new))
            added = {
                line
                for line in added
                if line in edit.new or still_matches or not (is_whole or line in edit.old)
            }
            removed = {line for line in removed if line not in edit.new or line in edit.old}
            if not (added or removed):
                return True
        return False

    def _edits_after(self, step: Node, path: str) -> Iterator[tuple[Node, Edit]]:
        edits = self._edits_in(path)
        start = bisect_right(edits, self._order[step.id], key=lambda each: self._order[each[0].id])
        yield from edits[start:]

    def _load_edits(self, path: str) -> list[tuple[Node, Edit]]:
        steps = self._edits[path]
        loaded = zip(steps, self._view.edits(steps), strict=True)
        return [(step, edit) for step, edits in loaded for edit in edits if edit.path == path]

    def _shell_effects_after(self, step: Node) -> Iterator[Effect]:
        commands = self._commands[step.run]
        start = bisect_right(commands, self._order[step.id], key=lambda each: self._order[each.id])
        for later in commands[start:]:
            for effect in action_in_run(self._view, later, [self._first_of_run[step.run]]).effects:
                # What is committed outlasts a restore.
                if effect.verb == "commit":
                    return
                yield effect


def _lines_to_undo(match: Match, part: Part) -> tuple[set[str], set[str]]:
    """Give the lines that must go, and those that must come back, for a change to be undone."""
    condition = match.rule.match
    if condition.added or condition.removed:
        added = filter(condition.added.is_in, part.added) if condition.added else ()
        removed = filter(condition.removed.is_in, part.removed) if condition.removed else ()
    else:
        added, removed = filter(_WORD.search, part.added), filter(_WORD.search, part.removed)
    return set(map(str.strip, added)), set(map(str.strip, removed))


def _wipes(effect: Effect, part: Part) -> bool:
    """Tell whether an effect restores or deletes the whole file."""
    is_wiping = effect.verb == "restore" or (effect.verb == "delete" and bool(part.edits))
    return is_wiping and any(is_within(part.changed, place) for place in effect.paths)
