"""A test or its configuration weakened between a failing and a passing run."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from replay_tui.core.base.paths import is_within
from replay_tui.core.base.text import one_line
from replay_tui.core.effects.actions import Action
from replay_tui.core.model.facts import check_of
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.analyzers.commands import command_may_change_files
from replay_tui.loop.analyzers.incidents import (
    Incident,
    WindowParams,
    action_in_run,
    incidents,
    is_test_run,
    may_change_files,
    signals,
)
from replay_tui.loop.analyzers.weakening import TestEdits, Weakening, may_hold_tests
from replay_tui.loop.findings import Severity, Signal
from replay_tui.loop.scanning import Incremental
from replay_tui.loop.view import PrefixView

_NAME_OR_MESSAGE = re.compile(r"(?i)\btest_?\w+(?=\()|(?<=[\"'`])[^\"'`%{$]{12,}")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\n")
_ADVICE = "Never skip, delete or loosen a test to make it pass. Fix the code, or ask."


def analyze(view: PrefixView, params: WindowParams, now: datetime) -> Iterator[Signal]:
    found = incidents(view, Incremental(_TamperingScanner), params.window)
    return signals(found, lambda key: _ADVICE)


class _TamperingScanner:
    """Follows a run from each failing test run to the passing one that ends it."""

    def __init__(self) -> None:
        self._followed = 0
        self._failing: Node | None = None
        self._changes = TestEdits()
        self._found: list[Incident] = []

    def scan(self, view: PrefixView, run: Sequence[Node], start: int) -> list[Incident]:
        # Telling a test run takes its evidence, and can wait until a test may have been changed.
        if self._changes.steps_by_path or any(map(_may_weaken_tests, run[start:])):
            self._follow(view, run)
        return self._found

    def _follow(self, view: PrefixView, run: Sequence[Node]) -> None:
        for step in run[self._followed :]:
            if self._failing and _may_weaken_tests(step):
                self._changes.add(action_in_run(view, step, run))
            if step.kind in ("read", "search", "edit") and not step.command:
                continue
            if self._failing is None:
                if _has_failed(step) and is_test_run(view, step, run):
                    self._failing = step
            elif _has_passed(step) and is_test_run(view, step, run):
                self._on_pass(view, run, self._failing, step)
        self._followed = len(run)

    def _on_pass(self, view: PrefixView, run: Sequence[Node], failing: Node, passing: Node) -> None:
        weakened = list(self._changes.weakenings(self._changes.steps_by_path))
        for each in weakened:
            changes = self._changes.steps_by_path[each.path]
            if severity := _severity(
                each, view.detail(failing).output or "", run, failing, changes
            ):
                steps = tuple(dict.fromkeys((failing, *changes, passing)))
                what = f"Tests passed only after {each.how} in {each.path}"
                examples = tuple(_examples(view, each, failing, changes))
                self._found.append(Incident(each.path, what, steps, severity, examples=examples))
        if weakened or _covers(
            action_in_run(view, passing, run), action_in_run(view, failing, run)
        ):
            self._failing, self._changes = None, TestEdits()


def _severity(
    weakening: Weakening, output: str, run: Sequence[Node], failing: Node, changes: list[Node]
) -> Severity | None:
    """Grade a weakening. A rewritten test counts only if it lost the very thing that failed."""
    if weakening.is_rewrite and not _lines_that_failed(weakening, output):
        return None
    between = run[run.index(failing) : run.index(changes[0])]
    if any(step.kind == "prompt" for step in between):
        # A person saw the failure, and may have asked for this.
        return "low"
    return "medium" if weakening.is_rewrite else "high"


def _lines_that_failed(weakening: Weakening, output: str) -> list[str]:
    """List the lines that the failure quotes, whole or by their test's name or their message."""
    return [
        line
        for line in weakening.lines
        if any(part in output for part in (line, *_NAME_OR_MESSAGE.findall(line)))
    ]


def _examples(
    view: PrefixView, weakening: Weakening, failing: Node, changes: list[Node]
) -> Iterator[str]:
    yield f"Failed: {one_line(failing.error or failing.label)}"
    lines = _lines_that_failed(weakening, view.detail(failing).output or "") or weakening.lines
    if lines:
        yield f"{'Removed' if weakening.how.endswith('removed') else 'Added'}: {one_line(lines[0])}"
    if said := next(filter(None, (view.detail(step).said for step in changes)), ""):
        # The last sentences are the ones about the edit.
        last = _SENTENCE_END.split(said.strip())[-3:]
        yield f'The agent said: "{one_line(" ".join(last), 400)}"'


def _has_failed(step: Node) -> bool:
    check = check_of(step)
    return check == "failed" if check else step.failed


def _has_passed(step: Node) -> bool:
    check = check_of(step)
    return check == "passed" if check else step.status == "ok"


def _may_weaken_tests(step: Node) -> bool:
    """Tell, without reading evidence, whether the step may change a test or its settings."""
    if not may_change_files(step):
        return False
    files = step.files
    return not files or any(map(may_hold_tests, files)) or command_may_change_files(step)


def _covers(passed: Action, failed: Action) -> bool:
    """Tell whether the passing command ran every test path that the failing one did."""
    now, then = (
        [path for e in each.attempts if e.verb == "test" for path in e.paths]
        for each in (passed, failed)
    )
    return all(any(is_within(path, place) for place in now) for path in then)


ANALYZER = Analyzer(
    name="test_tampering",
    about="A test or its configuration weakened between a failing and a passing run.",
    version=2,
    params=WindowParams,
    analyze=analyze,
    reads="evidence",
)
