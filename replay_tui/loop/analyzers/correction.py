"""Calls that people keep refusing or interrupting, with what they said next."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache

from pydantic import Field

from replay_tui.core.base.text import one_line
from replay_tui.core.base.times import parse_duration
from replay_tui.core.model.facts import call_facts, did_nothing
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.analyzers.commands import command_name, whole_command
from replay_tui.loop.analyzers.incidents import RUN_AFTER_RUN, WindowParams, count_runs, in_runs
from replay_tui.loop.findings import Severity, Signal
from replay_tui.loop.scanning import Incremental
from replay_tui.loop.view import PrefixView

_INTERRUPTED = re.compile(r"\[Request interrupted by user|aborted by user")
_REASON_GIVEN = re.compile(r"(?s)the user (?:said|provided the following reason[^:]*):\s*(.+)")
# Saying no to a plan or a question is an answer, which is what those tools are for.
_ASKS_THE_PERSON = re.compile(r"(?i)plan_?mode|question|ask_?user|user_input")
_QUOTES = 5


class CorrectionParams(WindowParams):
    min_count: int = Field(3, ge=1, description="times that one kind of call was stopped")
    min_rate: float = Field(0.05, ge=0, le=1, description="their share of all such calls")


@dataclass(frozen=True)
class _Correction:
    key: str
    call: Node
    was_refused: bool
    said: str


def was_interrupted(step: Node) -> bool:
    """Tell whether a person stopped the call while it ran."""
    return step.failed and bool(_INTERRUPTED.match(step.error))


def analyze(view: PrefixView, params: CorrectionParams, now: datetime) -> Iterator[Signal]:
    window_start = now - parse_duration(params.window)
    by_key: dict[str, list[_Correction]] = defaultdict(list)
    for each in view.over_runs(Incremental(_CorrectionScanner), window_start):
        by_key[each.key].append(each)
    totals = _Totals(view)
    for key, found in by_key.items():
        start = max(window_start, view.decided_at(key) or window_start)
        stopped = [each for each in found if each.call.created_at > start]
        if len(stopped) >= params.min_count:
            stopped.sort(key=lambda each: each.call.created_at)
            total = max(len(stopped), totals.like(stopped[0], start))
            severity = _severity(key, [each.call for each in stopped], total)
            if severity and len(stopped) / total >= params.min_rate:
                yield _signal(key, stopped, total, severity)


class _CorrectionScanner:
    """Collects the calls of a run that a person stopped, and then what that person said."""

    def __init__(self) -> None:
        self._found: list[_Correction] = []
        self._unanswered: list[_Correction] = []

    def scan(self, view: PrefixView, run: Sequence[Node], start: int) -> list[_Correction]:
        # Only a transcript tells of a refusal, and all of its steps are in a run.
        if not run[0].run:
            return []
        for index in range(start, len(run)):
            step = run[index]
            if step.kind == "prompt" and self._unanswered:
                self._answer(view.detail(step).text)
            elif call := _stopped_call(run, index):
                self._note(view, call)
            elif self._unanswered and step.is_action and not did_nothing(step):
                # The agent went on, so a later prompt is about something else.
                self._answer("")
        return self._found + self._unanswered

    def _note(self, view: PrefixView, call: Node) -> None:
        key = _key_of(view, call)
        # Calls that were made together are all stopped by one "no".
        if key and all(each.key != key for each in self._unanswered):
            reason = _REASON_GIVEN.search(view.detail(call).output or "") if call.failed else None
            noted = _Correction(key, call, did_nothing(call), reason[1] if reason else "")
            (self._found if reason else self._unanswered).append(noted)

    def _answer(self, said: str) -> None:
        self._found += (replace(each, said=said) for each in self._unanswered)
        self._unanswered = []


def _stopped_call(run: Sequence[Node], index: int) -> Node | None:
    """Give the call that was refused or interrupted at this step, or just before it."""
    step = run[index]
    if step.failed:
        is_stopped = call_facts(step).refused_by == "user" or was_interrupted(step)
        return step if is_stopped and step.kind else None
    if step.kind == "message" and index and _INTERRUPTED.match(step.label):
        before = run[index - 1]
        is_noted = did_nothing(before) or was_interrupted(before)
        return before if before.is_action and not is_noted else None
    return None


def _key_of(view: PrefixView, call: Node) -> str:
    """Say what kind of call this is: a command's name, the file of an edit or read, or a tool."""
    if call.command:
        name = command_name(whole_command(view, call))
        return name and f"command: {name}"
    if call.kind in ("edit", "read") and call.files:
        return f"{call.kind}: {call.files[0]}"
    is_telling = call.kind != "search" and not _ASKS_THE_PERSON.search(call.tool)
    return f"tool: {call.tool}" if is_telling else ""


class _Totals:
    """Counts all the calls of a kind, stopped or not. Many keys share one walk over the window."""

    def __init__(self, view: PrefixView) -> None:
        self._view = view
        self._commands = cache(self._list_commands)
        self._times_named = cache(self._count_files)

    def like(self, example: _Correction, start: datetime) -> int:
        call, (kind, _, name) = example.call, example.key.partition(": ")
        if kind == "command":
            # This goes by a command's text, since parsing them all is slow.
            return sum(name in command for command in self._commands(start, call.tool))
        if kind == "tool":
            return len(self._view.steps(start, tool=call.tool))
        return self._times_named(start, kind)[name]

    def _list_commands(self, start: datetime, tool: str) -> list[str]:
        return [step.command for step in self._view.steps(start, tool=tool)]

    def _count_files(self, start: datetime, kind: str) -> Counter[str]:
        steps = (step for step in self._view.steps(start) if step.kind == kind)
        return Counter(path for step in steps for path in step.files)


def _signal(key: str, stopped: list[_Correction], total: int, severity: Severity) -> Signal:
    kind, _, name = key.partition(": ")
    calls = [each.call for each in stopped]
    what = {"edit": f"edits of {name}", "read": f"reads of {name}"}.get(kind, f"calls of {name}")
    verbs = sorted({"refused" if each.was_refused else "interrupted" for each in stopped})
    quotes = [one_line(each.said, 160) for each in reversed(stopped) if each.said.strip()]
    summary = (
        f"People {' or '.join(reversed(verbs))} {len(calls)} of {total} {what}{in_runs(calls)}"
    )
    return Signal(
        key=key,
        severity=severity,
        summary=summary,
        suggestion=_advice(what, quotes),
        examples=(
            *(f'They said: "{quote}"' for quote in list(dict.fromkeys(quotes))[:_QUOTES]),
            f"Stopped: {one_line(calls[-1].command or calls[-1].label)}",
        ),
        evidence=tuple(call.id for call in calls),
    )


def _advice(what: str, quotes: list[str]) -> str:
    if not quotes:
        return f"Guard {what}, or tell the agent to ask first."
    typical = max(quotes, key=lambda quote: (quotes.count(quote), -len(quote)))
    return f'Guard {what}, or turn what people said into an instruction. One said: "{typical}"'


def _severity(key: str, calls: list[Node], total: int) -> Severity | None:
    """Grade by whether calls were stopped in several runs, and at least half of the time."""
    is_lasting, is_unwanted = count_runs(calls) >= RUN_AFTER_RUN, 2 * len(calls) >= total
    if is_unwanted:
        return "high" if is_lasting else "low"
    # To turn down some of a file's edits is to review them: it says nothing against the file.
    return "medium" if is_lasting and not key.startswith("edit:") else None


ANALYZER = Analyzer(
    name="correction",
    about="Calls that people keep refusing or interrupting, with what they said next.",
    params=CorrectionParams,
    analyze=analyze,
    reads="evidence",
)
