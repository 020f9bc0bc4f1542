"""Finding all that goes with a forgotten run."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from replay_tui.core.base.jsontext import Json, compact
from replay_tui.core.graph.document import Document
from replay_tui.core.graph.runs import family_of, nodes_of_runs
from replay_tui.core.model.events import Event, ForgetData
from replay_tui.core.repository.git import all_commits
from replay_tui.core.store.detail import references_of
from replay_tui.core.store.evidence import Evidence, EvidenceWriter
from replay_tui.core.store.ledger import NewEvent
from replay_tui.core.store.store import Store
from replay_tui.core.store.tombstones import fingerprint
from replay_tui.history.forgetting.blanking import Blanker, subject_kind

_COMMIT = re.compile(r"[0-9a-f]{40,64}")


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


class Removal:
    """All that goes with a run: nodes, edges, bodies and events, private ones included."""

    def __init__(self, store: Store, evidence: Evidence, run: str) -> None:
        graph, private = store.graph(), store.private()
        self._store, self._graph, self._document = store, graph, store.document()
        self._events = [*store.ledger().events, *private.ledger().events]
        self._runs = tuple(family_of(graph, run))
        self._ids = nodes_of_runs(graph, self._runs)
        # A private event that traces another run keeps its audit's private part, and no more.
        self._shared_audits = _audits_wholly_about(self._ids, store.ledger().events)
        self._private_audits = _audits_wholly_about(self._ids, self._events)
        self.survivors = [graph.as_recorded(i) for i in graph.ids() if i not in self._ids]
        of_steps = {ref for node in self.survivors for ref in references_of(evidence, node)}
        staying = [e for e in self._events if not self._goes(e.audit_id, e.visibility)]
        self._attached = {ref for event in staying for ref in event.references}
        needed = of_steps | (self._attached - self._own_bodies(evidence))
        # Whatever nothing names goes too: an import that was cut short leaves such bodies.
        self.bodies = dict.fromkeys(ref for ref in evidence.references() if ref not in needed)
        with private.evidence() as private_evidence:
            self.private_bodies = [r for r in private_evidence.references() if r not in needed]

    def _goes(self, audit: object, visibility: object) -> bool:
        """Tell from these two of its fields whether an event is removed."""
        audits = self._private_audits if visibility == "private" else self._shared_audits
        return isinstance(audit, str) and audit in audits

    def _own_bodies(self, evidence: Evidence) -> set[str]:
        """Give the bodies of the run's steps, and the copies of them that packets brought."""
        nodes = map(self._graph.as_recorded, self._ids)
        carried = (pair for event in self._events for pair in event.carried.items())
        return {
            *(ref for node in nodes for ref in references_of(evidence, node)),
            *(ref for name, ref in carried if name.removesuffix(" output") in self._ids),
        }

    def summary(self, *, done: bool) -> Forgotten:
        fixes = sum(self._graph[node_id].is_fix for node_id in self._ids)
        events = sum(self._goes(event.audit_id, event.visibility) for event in self._events)
        bodies = len(self.bodies) + len(self.private_bodies)
        return Forgotten(self._runs, len(self._ids) - fixes, fixes, bodies, events, done)

    def document(self) -> Document:
        """Give the graph without the run."""
        whole, gone = self._document, self._ids
        return Document(
            whole.header,
            [node for node in whole.nodes if node["id"] not in gone],
            [edge for edge in whole.edges if gone.isdisjoint((edge["from"], edge["to"]))],
        )

    def log_entry(self) -> NewEvent:
        """Make the event that records the removal, and that keeps imports from undoing it."""
        named = set(_field_texts(event.data for event in self._store.ledger().events))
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
        return NewEvent(
            "retraction", "forget", self._runs[0], "forget", "A run was forgotten.", data
        )

    def ledger_editor(self, evidence: EvidenceWriter) -> Callable[[Json], Json | None]:
        """Make an editor that drops the run's own events, and blanks its words in the others."""
        gone = [compact(node) for node in self._document.nodes if node["id"] in self._ids]
        gone += [fact.value for run in self._runs for fact in evidence.run_facts(run).values()]
        gone_text = "\n".join([*gone, *(evidence.get(ref) or "" for ref in self.bodies)])
        policy = self._store.policy_path
        kept_text = compact(self.document().nodes) + str(self._store.root)
        kept_text += policy.read_text("utf-8", "replace") if policy.exists() else ""
        not_of_steps = {*self.bodies, *self._attached}

        def is_gone(word: str) -> bool:
            """Tell whether the run has a word, and nothing that stays does."""
            if word not in gone_text or word in kept_text:
                return False
            return not evidence.any_has(word, apart_from=not_of_steps)

        blanker = Blanker(is_gone, self._names())

        def edit(event: Json) -> Json | None:
            if subject_kind(event) == "forget":
                return event
            goes = self._goes(event.get("audit_id"), event.get("visibility"))
            return None if goes else blanker.event(event)

        return edit

    def _names(self) -> set[str]:
        """Give the names by which events refer to each other, to steps, commits and analyzers."""
        commits = ((event.source_identity or {}).get("commit") for event in self._events)
        return {
            *(name for event in self._events for name in _analyzers_in(event)),
            *(name for event in self._events for name in (event.event_id, event.audit_id)),
            *filter(_COMMIT.fullmatch, map(str, commits)),
            *all_commits(self._store.root),
            *self._ids,
            *self._runs,
        }


def _audits_wholly_about(node_ids: set[str], events: Iterable[Event]) -> set[str]:
    """Give the audits that trace some steps, all of which are among these."""
    traced: dict[str, set[str]] = defaultdict(set)
    for event in events:
        traced[event.audit_id].update(event.trace_refs)
    return {audit for audit, ids in traced.items() if ids and ids <= node_ids}


def _analyzers_in(event: Event) -> Iterator[str]:
    """Name the analyzers and rules that a pass, an adoption or a review in hindsight has."""
    if event.subject_kind in ("pass", "policy"):
        for settings in map(event.data.get, ("config", "before", "after")):
            if isinstance(settings, dict):
                yield from settings
    elif event.subject_kind == "review" and isinstance(found := event.data.get("hindsight"), dict):
        yield str(found.get("analyzer"))


def _field_texts(objects: Iterable[Json]) -> Iterator[str]:
    """Yield the fields that are text, in nested objects too. Lists are skipped."""
    for value in (value for fields in objects for value in fields.values()):
        if isinstance(value, dict):
            yield from _field_texts([value])
        elif isinstance(value, str):
            yield value
