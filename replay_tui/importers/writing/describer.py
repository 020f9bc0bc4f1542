"""The part of an import that needs no store: pairing calls with results, and describing them.

What it gives is free of secrets and small but for the bodies, so it can run in another process.
"""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.paths import is_absolute
from replay_tui.core.base.redaction import Redactor
from replay_tui.core.base.text import one_line
from replay_tui.core.model.records import Record, Response, Result, Run, Step
from replay_tui.core.store.evidence import Body
from replay_tui.importers.reading.fields import text_at
from replay_tui.importers.reading.source import Source, SourceWarning
from replay_tui.importers.writing.describe import brief_of, describe
from replay_tui.importers.writing.labels import headline
from replay_tui.importers.writing.location import Locator

_UNREADABLE_TIME = "A step has no time: its timestamp is not like 2026-02-05T12:00:00Z."


class StepHead(NamedTuple):
    """A step's place in its run. It is given at once, and its reading when its result has come."""

    run: str
    key: str
    kind: str
    at: datetime | None
    after: str
    replaces: str
    is_call: bool
    is_provisional: bool
    is_abridged: bool
    tokens: int | None
    headline: str
    """For a prompt, its first words."""


class ResultHead(NamedTuple):
    run: str
    key: str
    at: datetime | None


class DescribedStep(NamedTuple):
    """All that is stored of a step, apart from its place and its time."""

    run: str
    key: str
    label: str
    meta: Json
    bodies: list[Body]
    text_length: int
    brief: str
    """For a prompt, the hash by which the call that gave it to a sub-agent is found."""


Item = Run | Response | StepHead | ResultHead | DescribedStep
IsWanted = Callable[[str, str], bool]
"""Tells, by run and key, whether a step whose head was just given needs describing."""


class _Waiting(NamedTuple):
    step: Step
    lines: range
    """Those of the source since the step before."""
    result: Result | None = None


class Describer:
    """Turns one source's records into items for the writer.

    Only calls that wait for a result are held whole, so memory does not grow with bodies.
    """

    def __init__(self, source: Source, locator: Locator, is_wanted: IsWanted) -> None:
        self._source, self._locator, self._is_wanted = source, locator, is_wanted
        self._redactor = Redactor()
        self._folders: dict[str, str] = {}
        self._seen: set[tuple[str, str]] = set()
        self._waiting: dict[tuple[str, str], _Waiting] = {}
        self._early_results: dict[tuple[str, str], tuple[Result, SourceWarning]] = {}
        self._line = source.start.line if source.start else 0

    def items(self, records: Iterable[Record]) -> Iterator[Item]:
        for record in self._source.records_with_secrets():
            self._redactor.value(record)
        for each in records:
            if isinstance(each, Step):
                yield from self._take_step(each)
            elif isinstance(each, Result):
                yield from self._take_result(each)
            elif isinstance(each, Run):
                yield self._cleaned_run(each)
            else:
                yield self._cleaned_response(each)
        yield from map(self._described, self._waiting.values())
        self._source.warnings += [warning for _, warning in self._early_results.values()]

    def _cleaned_run(self, run: Run) -> Run:
        if run.folder:
            self._folders[run.id] = run.folder
        names = ("title", "model", "branch", "commit")
        cleaned = {name: self._redactor.text(getattr(run, name)) for name in names}
        return replace(run, **cleaned)  # type: ignore[arg-type]

    def _cleaned_response(self, response: Response) -> Response:
        model = self._redactor.text(response.model)
        return response if model == response.model else replace(response, model=model)

    def _take_step(self, step: Step) -> Iterator[Item]:
        name = step.run, step.key
        if name in self._seen:
            return
        self._seen.add(name)
        if step.at is None and text_at(step.raw, "timestamp"):
            self._source.warn(_UNREADABLE_TIME)
        lines, self._line = range(self._line, self._source.line + 1), self._source.line
        words = headline(self._redactor.text(step.text)) if step.kind == "prompt" else ""
        yield StepHead(
            run=step.run,
            key=step.key,
            kind=step.kind,
            at=step.at,
            after=step.after,
            replaces=step.replaces,
            is_call=bool(step.tool),
            is_provisional=step.is_provisional,
            is_abridged=step.is_abridged,
            tokens=step.tokens,
            headline=words,
        )
        early_result = self._early_results.pop(name, None)
        if not self._is_wanted(*name):
            return
        if not step.tool:
            yield self._described(_Waiting(step, lines))
            return
        self._waiting[name] = _Waiting(step, lines)
        if early_result:
            yield from self._take_result(early_result[0])

    def _take_result(self, result: Result) -> Iterator[Item]:
        name = result.run, result.key
        if name not in self._seen:
            message = f"The result for {one_line(result.key, 60)!r} was skipped: it has no call."
            warning = SourceWarning(self._source.file, self._source.line, message)
            self._early_results[name] = result, warning
            return
        yield ResultHead(*name, result.at)
        if call := self._waiting.get(name):
            self._waiting[name] = _Waiting(call.step, call.lines, result)
            if not result.is_running:
                yield self._described(self._waiting.pop(name))

    def _described(self, waiting: _Waiting) -> DescribedStep:
        step, folder = waiting.step, self._folders.get(waiting.step.run, "")
        if not is_absolute(step.folder):
            step = step.changed(folder=posixpath.join(folder, step.folder))
        known_secrets = self._redactor.learned
        found = describe(step, waiting.result, self._locator.top_of(folder), self._redactor)
        if self._redactor.learned > known_secrets:
            self._source.lines_with_secrets.update(waiting.lines, [self._source.line])
        text = found.detail.text
        brief = brief_of(text) if step.kind == "prompt" else ""
        return DescribedStep(
            step.run, step.key, found.label, found.meta, found.bodies, len(text), brief
        )
