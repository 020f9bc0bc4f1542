"""The command `check`: verifying everything that reading a store takes on trust."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import count_of
from replay_tui.core.base.times import try_parse_time
from replay_tui.core.store.detail import references_of
from replay_tui.core.store.evidence import is_reference
from replay_tui.core.store.store import Store

_Faults = Iterator[tuple[str, str]]


@dataclass(frozen=True)
class Problem:
    file: str
    code: str
    message: str

    def to_json(self) -> Json:
        return dict(vars(self))


def check_store(store: Store, include_private: bool) -> list[Problem]:
    problems = _problems("replay.json", _graph_faults, store)
    if not any(problem.code == "unreadable" for problem in problems):
        problems += _problems("evidence.db", _evidence_faults, store)
    problems += _problems("ledger.jsonl", _ledger_faults, store)
    if include_private:
        private = store.private()
        problems += _problems("private/evidence.db", _evidence_faults, private)
        problems += _problems("private/ledger.jsonl", _ledger_faults, private)
    return problems


def _problems(file: str, faults: Callable[[Store], _Faults], store: Store) -> list[Problem]:
    try:
        return [Problem(file, code, message) for code, message in faults(store)]
    except ReplayError as error:
        return [Problem(file, "unreadable", error.message)]


def _graph_faults(store: Store) -> _Faults:
    document, graph = store.document(), store.graph()
    for node_id, count in Counter(fields["id"] for fields in document.nodes).items():
        if count > 1:
            yield "duplicate_id", f"{count} nodes have the id {node_id}. Only the first is shown."
    for fields in document.nodes:
        if faulty := _faulty_fields(fields):
            yield "invalid_node", f"Node {fields['id']} has no valid {' or '.join(faulty)}."
    for fix in graph.fixes():
        if fix.fix_of not in graph:
            yield "dangling_fix", f"Fix {fix.id} is of {fix.fix_of!r}, which is not in the graph."
    for edge in document.edges:
        source, target = edge["from"], edge["to"]
        for end in dict.fromkeys((source, target)):
            if end not in graph:
                cause = f"The edge from {source} to {target} names {end}, which is not in the graph"
                yield "dangling_edge", f"{cause}. Remove the edge, or put the node back."
    for first, *_ in graph.cycles():
        yield "cycle", f"The `next` edges form a cycle through {first}. Remove one of them."


def _faulty_fields(fields: Json) -> list[str]:
    is_valid = {
        "label": isinstance(fields.get("label"), str),
        "type": isinstance(fields.get("type"), str),
        "createdAt": try_parse_time(str(fields.get("createdAt"))) is not None,
        "meta": isinstance(fields.get("meta", {}), dict),
    }
    return [name for name, valid in is_valid.items() if not valid]


def _evidence_faults(store: Store) -> _Faults:
    graph = store.graph()
    with store.evidence() as evidence:
        references = evidence.references()
        stored = set(references)
        for reference in references:
            if not evidence.is_intact(reference):
                yield "corrupt_evidence", f"The body {reference} does not match its hash."
        nodes = graph.without_late_results()
        lacking = [node for node in nodes if not stored.issuperset(references_of(evidence, node))]
    if lacking:
        yield (
            "missing_evidence",
            f"Evidence is missing for {count_of(len(lacking), 'step')}, the first being "
            f"{lacking[0].id}. Look for a backup of evidence.db: agents delete their transcripts, "
            "so it may have been the only copy. An import brings back only the steps whose "
            "transcripts still exist. `forget` removes a run that is past saving.",
        )


def _ledger_faults(store: Store) -> _Faults:
    for line in store.ledger().invalid_lines:
        way_out = "Repair or delete that line."
        if line.is_json:
            way_out = "If a newer release wrote it, upgrade. If not, repair or delete that line."
        yield "invalid_event", f"Line {line.number} is left out ({line.cause}). {way_out}"


def lost_attachments(store: Store) -> list[str]:
    """List the audits that name a missing body. In a shared ledger that is normal."""
    with store.evidence() as evidence:
        lacking = (
            event.audit_id
            for event in store.ledger().events
            if any(is_reference(ref) and ref not in evidence for ref in event.references)
        )
        return list(dict.fromkeys(lacking))
