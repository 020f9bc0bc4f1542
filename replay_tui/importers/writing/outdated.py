"""Steps that an older reader imported, and that today's may read differently or not at all."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from replay_tui.core.base.jsontext import Json
from replay_tui.core.graph.graph import Graph
from replay_tui.core.model.facts import READER_VERSION
from replay_tui.core.model.nodes import Node
from replay_tui.core.store.detail import load_detail
from replay_tui.core.store.evidence import Body, Evidence, EvidenceWriter, RunFact

# As deep as a step's raw record lies in a record that holds a whole history.
_RECORD_DEPTH = 3


class OutdatedRuns:
    """Knows which runs have yet to be read again, from a transcript or from their kept records."""

    def __init__(self, graph: Graph, evidence: Evidence) -> None:
        self._graph = graph
        runs = graph.runs_with_steps_read_before(READER_VERSION)
        facts = {run: evidence.run_facts(run).get("reader") for run in runs}
        done = {run: fact.precedence if fact else (0, 0) for run, fact in facts.items()}
        self._runs = {run for run in runs if done[run] < (READER_VERSION, 1)}
        self.unread = dict.fromkeys(run for run in runs if done[run] < (READER_VERSION, 0))
        """Those that have not even been read again from their kept records, in order."""

    def __contains__(self, run: object) -> bool:
        return run in self._runs

    def has(self, step: Node) -> bool:
        """Tell whether a step is as an older reader left it, or only its kept records were read."""
        if step.run not in self._runs:
            return False
        recorded = self._graph.as_recorded(step.id)
        return bool(recorded.text("input")) and (recorded.number("reader") or 0) < READER_VERSION

    def steps_of(self, run: str) -> list[Node]:
        return list(filter(self.has, self._graph.run_steps(run))) if run in self._runs else []

    def mark_read(self, evidence: EvidenceWriter, run: str, *, from_transcript: bool) -> None:
        precedence = READER_VERSION, int(from_transcript)
        evidence.learn([RunFact(run, "reader", str(READER_VERSION), precedence)], [])
        self.unread.pop(run, None)
        if from_transcript:
            self._runs.discard(run)


def references_in(records: Iterable[Json]) -> set[str]:
    """Give the references under which these records, or parts of them, would have been kept."""
    return {Body.of_record(part).reference for each in records for part in _objects_in(each, 0)}


def came_from(step: Node, references: Collection[str], evidence: Evidence) -> bool:
    """Tell whether a step was made from one of these records."""
    raw_refs = load_detail(evidence, step, with_files=False).raw_refs
    return bool(raw_refs) and raw_refs[0] in references


def _objects_in(value: Any, depth: int) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
    if depth < _RECORD_DEPTH and isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _objects_in(item, depth + 1)
