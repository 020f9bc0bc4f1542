"""A run that ends on edits after its last test."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from pydantic import Field

from replay_tui.core.base.paths import is_absolute, is_prose
from replay_tui.core.base.text import count_of
from replay_tui.core.effects.effects import CHECKS
from replay_tui.core.graph.runs import fact_on
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.analyzers.incidents import (
    Incident,
    WindowParams,
    action_in_run,
    incidents,
    is_test_run,
    may_change_files,
    signals,
)
from replay_tui.loop.findings import Signal
from replay_tui.loop.scanning import Incremental
from replay_tui.loop.view import PrefixView

_AFTER_A_TEST, _WITHOUT_A_TEST = "edits after the last test", "edits and no test"
# A run that has not answered yet may be about to test.
_TAKEN_AS_ENDED = timedelta(minutes=10)
_ADVICE = "After your last edit, run the tests before you say that you are done."


class UnverifiedChangeParams(WindowParams):
    untested_runs: bool = Field(True, description="also raise a run with no test, that ran nothing")


def analyze(view: PrefixView, params: UnverifiedChangeParams, now: datetime) -> Iterator[Signal]:
    found = (
        replace(incident, steps=incident.steps[:-1])
        for incident in incidents(view, Incremental(_UnverifiedScanner), params.window)
        if (params.untested_runs or incident.key == _AFTER_A_TEST)
        and _has_ended(incident.steps[-1], now)
    )
    return signals(found, lambda key: _ADVICE)


def _has_ended(last: Node, now: datetime) -> bool:
    return last.kind == "message" or now - last.created_at >= _TAKEN_AS_ENDED


class _UnverifiedScanner:
    """Keeps the edits since a run's last test. Its incident ends with the run's last step."""

    def __init__(self) -> None:
        self._key = _WITHOUT_A_TEST
        self._edits: list[Node] = []
        self._last_edit = 0

    def scan(self, view: PrefixView, run: Sequence[Node], start: int) -> Iterator[Incident]:
        # A sub-agent's work is for its parent to test.
        if not run[0].run or fact_on(run[0], "parent"):
            return
        self._read_back(view, run, start)
        if not self._edits:
            return
        if self._key == _AFTER_A_TEST:
            ending = "after its last test"
        elif _tried_out(view, run, self._last_edit):
            return
        else:
            ending = "and ran no test"
        what = f"A run made {count_of(len(self._edits), 'edit')} {ending}"
        yield Incident(self._key, what, (*self._edits, run[-1]))

    def _read_back(self, view: PrefixView, run: Sequence[Node], start: int) -> None:
        """Read the new steps from the last to the first, since nothing before a test matters."""
        edits = []
        for index in reversed(range(start, len(run))):
            step = run[index]
            if is_test_run(view, step, run):
                ends_on_an_edit = action_in_run(view, step, run).attempts[-1].edit
                self._key, self._edits = _AFTER_A_TEST, [step] if ends_on_an_edit else []
                break
            if may_change_files(step) and _changes_code(view, step, run):
                self._last_edit = max(self._last_edit, index)
                edits.append(step)
        self._edits += reversed(edits)


def _tried_out(view: PrefixView, run: Sequence[Node], start: int) -> bool:
    """Tell whether a step from `start` on built or ran the program. Not every project has tests."""
    commands = (step for step in run[start:] if step.kind in ("command", "other"))
    return any(action_in_run(view, step, run).does("run", "unknown", *CHECKS) for step in commands)


def _changes_code(view: PrefixView, step: Node, run: Sequence[Node]) -> bool:
    """Tell whether the step wrote to the project's code. Removing a file is only tidying up."""
    effects = action_in_run(view, step, run).effects
    paths = (path for e in effects if e.verb in ("edit", "write", "touch") for path in e.paths)
    return any(not is_prose(path) and not is_absolute(path) for path in paths)


ANALYZER = Analyzer(
    name="unverified_change",
    about="A run that ends on edits after its last test.",
    params=UnverifiedChangeParams,
    analyze=analyze,
    reads="evidence",
)
