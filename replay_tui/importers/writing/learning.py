"""Gathering what one source says about its runs: their facts, and their responses' usage.

A fact's precedence comes from the source's content alone. So a transcript gives the same answers
whether it is imported at once or in pieces, and in whatever order those come.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from replay_tui.core.base.jsontext import content_hash
from replay_tui.core.base.text import one_line
from replay_tui.core.base.times import epoch_ms
from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.records import Response, Run, TitleRank
from replay_tui.core.store.evidence import EvidenceWriter, RunFact, StoredResponse
from replay_tui.importers.reading.source import Source
from replay_tui.importers.writing.describer import StepHead

_FACT_WIDTH = 255
_TITLE_WIDTH = 120
_NO_TIME = -(2**52)


@dataclass
class _RunNotes:
    """What the source has said about one run so far."""

    stored_until: datetime | None
    """The time of the run's last step before this import, if it had any."""
    facts: dict[str, str] = field(default_factory=dict)
    titles: dict[TitleRank, str] = field(default_factory=dict)
    responses: dict[str, StoredResponse] = field(default_factory=dict)
    first_step: str = ""
    prompt: str = ""
    records: int = 0
    lines: int = 0
    start: int | None = None
    end: int = _NO_TIME

    def count(self, at: datetime | None) -> None:
        self.records += 1
        if at is not None:
            time = epoch_ms(at)
            self.start = time if self.start is None else min(self.start, time)
            self.end = max(self.end, time)

    def precedence(self, rank: int = 0, *, earliest_wins: bool = False) -> tuple[int, ...]:
        """Rank the source above its older copies, which end sooner or are shorter."""
        earliness = -self.start if earliest_wins and self.start is not None else _NO_TIME
        return int(rank), earliness, self.end, self.lines, self.records


class Learner:
    """Takes every record of a source, also those of steps that the store has already."""

    def __init__(self, graph: Graph, node_id: Callable[[str, str], str]) -> None:
        self._graph, self._node_id = graph, node_id
        self._notes: dict[str, _RunNotes] = {}

    def count(self, run: str, at: datetime | None) -> _RunNotes:
        """Count one more record of a run, and give the notes on it."""
        notes = self._notes_on(run)
        notes.count(at)
        return notes

    def drop_responses(self, run: str) -> None:
        """Leave out the run's responses so far, which led to a copy of another run's step."""
        self._notes_on(run).responses.clear()

    def save(self, evidence: EvidenceWriter, source: Source, whole_runs: Collection[str]) -> None:
        """Record what was gathered, once the source's steps are in the graph.

        `whole_runs` were read from a transcript that has all that an older reader saw.
        """
        for run, notes in self._notes.items():
            if self._graph.last_step(run):
                notes.lines = source.line
                if source.start:
                    notes.end = max([notes.end, *_ends_known(evidence, run)])
                facts = list(self._facts(run, notes, evidence, run in whole_runs))
                evidence.learn(facts, self._responses(run, notes))

    def _notes_on(self, run: str) -> _RunNotes:
        if run not in self._notes:
            last = self._graph.last_step(run)
            self._notes[run] = _RunNotes(last.created_at if last else None)
        return self._notes[run]

    def take_run(self, run: Run) -> None:
        notes = self.count(run.id, run.updated_at)
        if title := one_line(run.title, _TITLE_WIDTH):
            notes.titles[run.title_rank] = title
        for name in ("model", "branch", "commit"):
            if value := one_line(getattr(run, name), _FACT_WIDTH):
                notes.facts[name] = value

    def take_step(self, step: StepHead) -> None:
        notes = self.count(step.run, step.at)
        notes.first_step = notes.first_step or self._node_id(step.run, step.key)
        if step.kind == "prompt":
            notes.prompt = self._node_id(step.run, step.key)
            notes.titles.setdefault(TitleRank.FIRST_PROMPT, step.headline)

    def take_response(self, response: Response, run: str) -> None:
        notes = self.count(run, response.at)
        usage, known = response.usage, notes.responses.get(response.key)
        size = usage.tokens + usage.cache_read
        if size > (known.usage.tokens + known.cache_read if known else 0):
            at_ms = None if response.at is None else epoch_ms(response.at)
            notes.responses[response.key] = StoredResponse(
                id=response.id or content_hash(self._node_id(run, response.key), "response"),
                run=run,
                prompt=notes.prompt,
                at_ms=known.at_ms if known else at_ms,
                model=response.model,
                branch=notes.facts.get("branch", ""),
                is_repeat=int(response.is_repeat),
                **vars(usage),
            )

    def _facts(
        self, run: str, notes: _RunNotes, evidence: EvidenceWriter, is_whole: bool
    ) -> Iterator[RunFact]:
        for name, value in notes.facts.items():
            yield RunFact(run, name, value, notes.precedence(earliest_wins=name != "branch"))
        titles = {rank: title for rank, title in notes.titles.items() if title}
        if not titles and notes.first_step in self._graph:
            titles[TitleRank.PLACEHOLDER] = self._graph[notes.first_step].label
        rank = max(titles, default=None)
        if rank is None:
            return
        if is_whole or _may_retitle(notes, rank) or "title" in evidence.run_facts(run):
            is_opening = rank == TitleRank.FIRST_PROMPT
            yield RunFact(
                run, "title", titles[rank], notes.precedence(rank, earliest_wins=is_opening)
            )

    def _responses(self, run: str, notes: _RunNotes) -> Iterator[StoredResponse]:
        models = {
            name: one_line(name, _FACT_WIDTH)
            for name in {r.model for r in notes.responses.values()}
        }
        is_continued = notes.stored_until and not all(r.prompt for r in notes.responses.values())
        earlier_prompt = self._prompt_before(run, notes.start) if is_continued else ""
        for response in notes.responses.values():
            model = models[response.model] or notes.facts.get("model", "")
            yield response._replace(model=model, prompt=response.prompt or earlier_prompt)

    def _prompt_before(self, run: str, start: int | None) -> str:
        """Find the prompt that a source answers if it begins in the middle of a turn."""
        prompts = [
            (at, step.id)
            for step in self._graph.run_steps(run)
            if step.kind == "prompt" and (at := epoch_ms(step.created_at)) <= (start or _NO_TIME)
        ]
        return max(prompts)[1] if prompts else ""


def _ends_known(evidence: EvidenceWriter, run: str) -> list[int]:
    """List the times at which the sources of a run's stored facts ended."""
    facts = evidence.run_facts(run).values()
    return [fact.precedence[2] for fact in facts if fact.name != "reader"]


def _may_retitle(notes: _RunNotes, rank: TitleRank) -> bool:
    """Say whether a title may replace the one on the run's first step, whose rank is not known.

    That is all that release 0.1.0 kept. It gives way to a real title from a copy that is no older.
    """
    if notes.stored_until is None:
        return True
    is_older = _NO_TIME < notes.end < epoch_ms(notes.stored_until)
    return rank > TitleRank.FIRST_PROMPT and not is_older
