"""The one way in which the past is changed: a run is removed, for a secret that it holds."""

import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from replay_tui.core.base import limits
from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.jsontext import Json, compact
from replay_tui.core.graph.document import Document
from replay_tui.core.graph.naming import find_run
from replay_tui.core.graph.runs import family_of, nodes_of_runs
from replay_tui.core.graph.transaction import graph_of
from replay_tui.core.model.events import Event, ForgetData
from replay_tui.core.repository.git import all_commits
from replay_tui.core.store.detail import references_of, searchable_bodies
from replay_tui.core.store.evidence import Evidence, EvidenceWriter
from replay_tui.core.store.ledger import NewEvent
from replay_tui.core.store.store import Store
from replay_tui.core.store.tombstones import fingerprint
from replay_tui.history.forgetting.blanking import Blanker
from replay_tui.history.runs.cache import discard_run_caches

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


def preview_forget(store: Store, name: str) -> Forgotten:
    with store.evidence() as evidence:
        return _Removal(store, evidence, _find(store, name)).summary(done=False)


def forget(store: Store, name: str, now: datetime) -> Forgotten:
    """Remove a run. If that is cut short at any point, forgetting its id again finishes it."""
    run, private = _find(store, name), store.private()
    with store.lock(), EvidenceWriter(store.evidence_path) as evidence:
        _require_room(store)
        removal = _Removal(store, evidence, _find(store, run))
        # The ledgers go first: only the run's steps and evidence tell which words to blank.
        if run in store.graph().run_ids():
            store.ledger().append([removal.log_entry()], now)
            edit = removal.ledger_editor(evidence)
            for each in (store, private):
                if each.ledger_path.exists():
                    each.ledger().rewrite(edit)
            shutil.rmtree(store.cache_folder, ignore_errors=True)
            store.replace_graph(graph_of(removal.document()))
        try:
            searchable = searchable_bodies(evidence, removal.survivors)
            evidence.erase(removal.bodies, searchable, {node.run for node in removal.survivors})
            with EvidenceWriter(private.evidence_path) as private_evidence:
                private_evidence.erase(removal.private_bodies, (), ())
        except ReplayError as error:
            raise ReplayError(
                f"The run's steps are gone, but its evidence is not erased yet. {error} "
                f"Finish with `replay-tui forget {run} --yes`."
            ) from error
        finally:
            # A reader may have cached the run again in the meantime.
            discard_run_caches(store)
    return removal.summary(done=True)


def _find(store: Store, name: str) -> str:
    """Find a run that is in the graph or, by its whole id, one that was forgotten before."""
    logged = store.ledger().about("forget", ForgetData)
    return name if any(name in data.runs for _, data in logged) else find_run(store.graph(), name)


def _require_room(store: Store) -> None:
    """Make sure that there is room to write every file anew. SQLite makes two copies for that.

    It is tried and not asked, since the free space that the system reports ignores quotas.
    """
    size = sum(
        _size_of(each.graph_path) + _size_of(each.ledger_path) + 2 * _size_of(each.evidence_path)
        for each in (store, store.private())
    )
    size += size // 4
    try:
        with tempfile.TemporaryFile(dir=store.folder) as file:
            for start in range(0, size, limits.MIB):
                file.write(bytes(min(limits.MIB, size - start)))
    except OSError as error:
        raise ReplayError(
            f"Forgetting needs {size // 1_000_000 + 1} MB of free space in {store.folder} "
            f"({error.strerror}). Nothing was changed."
        ) from error


def _size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


class _Removal:
    """All that goes with a run: nodes, edges, bodies and events, private ones included."""

    def __init__(self, store: Store, evidence: Evidence, run: str) -> None:
        graph, private = store.graph(), store.private()
        self._store, self._graph, self._document = store, graph, store.document()
        self._events = [*store.ledger().events, *private.ledger().events]
        self._runs = tuple(family_of(graph, run))
        self._ids = nodes_of_runs(graph, self._runs)
        # A private event that traces another run keeps its audit's private part, and no more.
        self._audits = {
            False: _audits_wholly_about(self._ids, store.ledger().events),
            True: _audits_wholly_about(self._ids, self._events),
        }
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
        return isinstance(audit, str) and audit in self._audits[visibility == "private"]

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
        whole, gone = self._document, self._ids
        return Document(
            whole.header,
            [node for node in whole.nodes if node["id"] not in gone],
            [edge for edge in whole.edges if gone.isdisjoint((edge["from"], edge["to"]))],
        )

    def log_entry(self) -> NewEvent:
        named = set(_strings_of(event.data for event in self._store.ledger().events))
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
            is_elsewhere = word not in gone_text or word in kept_text
            return not (is_elsewhere or evidence.any_has(word, not_of_steps))

        blanker = Blanker(is_gone, self._names())

        def edit(event: Json) -> Json | None:
            if (
                isinstance(subject := event.get("subject"), dict)
                and subject.get("kind") == "forget"
            ):
                return event
            goes = self._goes(event.get("audit_id"), event.get("visibility"))
            return None if goes else blanker.event(event)

        return edit

    def _names(self) -> set[str]:
        """Give the ids by which events refer to each other, to steps and to commits."""
        commits = ((event.source_identity or {}).get("commit") for event in self._events)
        return {
            *(name for event in self._events for name in (event.event_id, event.audit_id)),
            *filter(_COMMIT.fullmatch, map(str, commits)),
            *all_commits(self._store.root),
            *self._ids,
            *self._runs,
        }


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
