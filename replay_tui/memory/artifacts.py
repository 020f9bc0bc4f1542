"""What an audit's events point to, and whether it is still there."""

import json
from collections.abc import Iterable, Iterator

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.events import Event
from replay_tui.core.store.evidence import is_reference
from replay_tui.memory.event_stores import EventStores


def traced_step(stores: EventStores, event: Event, node_id: str) -> Json | None:
    """Find a step that an event names: in the graph, or else as it came in a packet."""
    if node := stores.store.graph().get(node_id):
        return node.to_json()
    body = stores.body(event.carried[node_id]) if node_id in event.carried else None
    try:
        fields = json.loads(body or "")
    except (ValueError, RecursionError):
        return None
    return fields if isinstance(fields, dict) else None


def output_of(step: Json) -> str:
    """Give the reference of a step's output, or the empty string."""
    output = step["meta"].get("output") if isinstance(step.get("meta"), dict) else None
    return output if isinstance(output, str) and is_reference(output) else ""


def missing_parts(
    stores: EventStores, events: Iterable[Event], event_ids: set[str]
) -> Iterator[str]:
    """Name the bodies and steps that the events point to and that are not here.

    An event may also point to another event, whose id is then among `event_ids`.
    """
    for event in events:
        for reference in event.evidence_refs:
            if reference not in event_ids and stores.body(reference) is None:
                yield f"the evidence {reference}"
        for node_id in event.trace_refs:
            if node_id not in event_ids and traced_step(stores, event, node_id) is None:
                yield f"the step {node_id}"
