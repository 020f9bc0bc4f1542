"""The one way in which the past is changed: a run is removed, for a secret that it holds."""

import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

from replay_tui.core.base.jsontext import Json, compact
from replay_tui.core.graph.document import Document
from replay_tui.core.graph.naming import find_run
from replay_tui.core.graph.runs import family_of, nodes_of_runs
from replay_tui.core.graph.transaction import graph_of
from replay_tui.core.model.events import Event, ForgetData
from replay_tui.core.store.detail import references_of, searchable_bodies
from replay_tui.core.store.evidence import Evidence, EvidenceWriter
from replay_tui.core.store.ledger import Entry
from replay_tui.core.store.store import Store
from replay_tui.core.store.tombstones import fingerprint
from replay_tui.history.runs.cache import discard_run_caches

_WORDING = ("summary", "suggestion", "examples", "note", "key", "finding_code", "error", "command")
_WORD = re.compile(r"[^\s\"'`\\…:,.;()]{6,}")
_MARK = "[forgotten]"


@dataclass(frozen=True)
class Forgotten:
    """Counts of what was removed or, if not `done`, would be. `runs` includes sub-agents."""

    runs: tuple[str, ...]
    steps: int
    fixes: int
    bodies: int
    events: int
    done: bool

    def to_json(self) -> Json:
        return vars(self) | {"runs": list(self.runs)}


def preview_forget(store: Store, name: str) -> Forgotten:
    with store.evidence() as evidence:
        return _Removal(store, evidence, find_run(store.graph(), name)).summary(done=False)


def forget(store: Store, name: str, now: datetime) -> Forgotten:
    run = find_run(store.graph(), name)
    with store.lock(), EvidenceWriter(store.evidence_path) as evidence:
        removal = _Removal(store, evidence, find_run(store.graph(), run))
        # The graph goes last: after a crash the run is still there to be forgotten again.
        store.ledger().append([removal.log_entry()], now)
        store.ledger().rewrite(removal.ledger_editor(evidence))
        shutil.rmtree(store.cache_folder, ignore_errors=True)
        searchable = searchable_bodies(evidence, removal.survivors)
        evidence.erase(removal.bodies, searchable, {node.run for node in removal.survivors})
        store.replace_graph(graph_of(removal.document()))
        # A reader may have cached the run again while evidence was being erased.
        discard_run_caches(store)
    return removal.summary(done=True)


class _Removal:
    """All that goes with a run: nodes, edges, bodies and events."""

    def __init__(self, store: Store, evidence: Evidence, run: str) -> None:
        graph, self._events = store.graph(), store.ledger().events
        self._graph, self._document = graph, store.document()
        self._runs = tuple(family_of(graph, run))
        self._ids = nodes_of_runs(graph, self._runs)
        self._audits = _audits_wholly_about(self._ids, self._events)
        self.survivors = [graph.as_recorded(i) for i in graph.ids() if i not in self._ids]
        needed = {ref for node in self.survivors for ref in references_of(evidence, node)}
        needed.update(
            ref for e in self._events if e.audit_id not in self._audits for ref in e.references
        )
        # Whatever nothing names goes too: an import that was cut short leaves such bodies.
        self.bodies = dict.fromkeys(ref for ref in evidence.references() if ref not in needed)

    def summary(self, *, done: bool) -> Forgotten:
        fixes = sum(self._graph[node_id].is_fix for node_id in self._ids)
        events = sum(event.audit_id in self._audits for event in self._events)
        return Forgotten(self._runs, len(self._ids) - fixes, fixes, len(self.bodies), events, done)

    def document(self) -> Document:
        whole, gone = self._document, self._ids
        return Document(
            whole.header,
            [node for node in whole.nodes if node["id"] not in gone],
            [edge for edge in whole.edges if gone.isdisjoint((edge["from"], edge["to"]))],
        )

    def log_entry(self) -> Entry:
        named = set(_strings_of(event.data for event in self._events))
        preceded_by: dict[str, str | None] = {}
        survivor = None
        for node in self._graph:
            if node.id not in self._ids:
                survivor = node.id
            elif node.id in named:
                preceded_by[node.id] = survivor
        steps = (node for node in self._graph if node.id in self._ids and node.kind)
        marks = tuple(fingerprint(step.id, step.created_at, step.kind) for step in steps)
        data = ForgetData(runs=self._runs, preceded_by=preceded_by, fingerprints=marks).to_json()
        return Entry("retraction", "forget", self._runs[0], "forget", "A run was forgotten.", data)

    def ledger_editor(self, evidence: EvidenceWriter) -> Callable[[Json], Json | None]:
        """Make an editor that drops the run's own events, and blanks its words in the others."""
        gone = [compact(node) for node in self._document.nodes if node["id"] in self._ids]
        gone += [fact.value for run in self._runs for fact in evidence.run_facts(run).values()]
        gone_text = "\n".join([*gone, *(evidence.get(ref) or "" for ref in self.bodies)])
        kept_text = compact(self.document().nodes)

        @cache
        def kept(word: str) -> str:
            is_elsewhere = word not in gone_text or word in kept_text
            return word if is_elsewhere or evidence.any_has(word, self.bodies) else _MARK

        def edit(event: Json) -> Json | None:
            if event.get("audit_id") == "forget":
                return event
            return None if event.get("audit_id") in self._audits else _reworded(event, kept)

        return edit


def _audits_wholly_about(node_ids: set[str], events: Iterable[Event]) -> set[str]:
    traced: dict[str, set[str]] = defaultdict(set)
    for event in events:
        traced[event.audit_id].update(event.trace_refs)
    return {audit for audit, ids in traced.items() if ids and ids <= node_ids}


def _strings_of(objects: Iterable[Json]) -> Iterator[str]:
    for value in (value for fields in objects for value in fields.values()):
        if isinstance(value, dict):
            yield from _strings_of([value])
        elif isinstance(value, str):
            yield value


def _reworded(fields: Json, kept: Callable[[str], str]) -> Json:
    def reword(name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return _reworded(value, kept)
        if isinstance(value, list) and name in _WORDING:
            return [reword(name, item) for item in value]
        is_wording = name in _WORDING and isinstance(value, str)
        return _WORD.sub(lambda word: kept(word[0]), value) if is_wording else value

    return {name: reword(name, value) for name, value in fields.items()}
