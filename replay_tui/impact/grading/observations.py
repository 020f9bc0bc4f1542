"""Acting on what a step found: editing lines that it showed, or opening a file that it named."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename

from replay_tui.core.base.text import split_lines
from replay_tui.core.effects.actions import Action
from replay_tui.core.effects.effects import CHANGES, CHECKS
from replay_tui.impact.grading.change_set import Trace, files_named, is_same_file
from replay_tui.impact.grading.dependencies import because
from replay_tui.impact.grading.grades import Reason


class Observations:
    """Remembers what steps were shown, until a later step sees it again or a new prompt comes."""

    def __init__(self) -> None:
        self._named: dict[str, dict[str, Trace]] = defaultdict(dict)
        self._read: dict[str, Action] = {}
        self._failed_check: str | None = None

    def add(self, action: Action) -> None:
        read = [path for e in action.effects if e.verb == "read" for path in e.paths]
        if read and not action.node.failed:
            self._read |= dict.fromkeys(read, action)
        elif (
            action.does("search", "list", "run", "unknown", *CHECKS) or action.node.kind == "agent"
        ):
            self._failed_check = action.node.id if action.does(*CHECKS) else self._failed_check
            for name, line in files_named(action.output):
                self._named[posixpath.basename(name)][name] = Trace(action.node.id, name, line)

    def follow(self, action: Action) -> list[Reason]:
        """Give the observations that an action acts on, as reasons. Call it for each in order."""
        reasons = list(self._reasons(action))
        if action.node.kind == "prompt" or (self._failed_check and action.does(*CHECKS)):
            self._named.clear()
            self._failed_check = None
        for effect in action.effects:
            for path in effect.paths if effect.verb == "read" else ():
                if path in self._read and _shows_again(action, self._read[path]):
                    del self._read[path]
        return reasons

    def _reasons(self, action: Action) -> Iterator[Reason]:
        for effect in action.attempts:
            for path in effect.paths if effect.verb in ("read", *CHANGES) else ():
                name = basename(path)
                if effect.verb != "read" and (reader := self._read.get(path)):
                    line = _line_shown(effect.edit.old if effect.edit else "", reader)
                    if line is not None:
                        trace = Trace(reader.node.id, path, line)
                        yield because(
                            "likely", "acts_on_output", f"edits what it read of {name}", trace, line
                        )
                for trace in self._named.get(name, {}).values():
                    if is_same_file(trace.path, path):
                        verb = "opens" if effect.verb == "read" else "edits"
                        detail = f"{verb} {name}, which its output names"
                        yield because("likely", "acts_on_output", detail, trace, action.node.label)


def _line_shown(old: str, reader: Action) -> str | None:
    """Find a line of `old` that a read showed. Give "" if there is nothing to compare."""
    lines = sorted((line.strip() for line in split_lines(old)), key=len, reverse=True)
    if not any(lines) or reader.detail.output is None:
        return ""
    return next((line for line in lines[:3] if line and line in reader.output), None)


def _shows_again(later: Action, earlier: Action) -> bool:
    """Tell whether a later read shows about as much of a file as an earlier one did."""
    return len(later.output) >= 0.8 * len(earlier.output) and (
        later.detail.arguments == earlier.detail.arguments or not earlier.output
    )
