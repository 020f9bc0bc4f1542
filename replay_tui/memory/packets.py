"""A packet: one audit in one self-contained JSON file."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from replay_tui.core.base.decoding import read_text
from replay_tui.core.base.errors import InputError, cannot_read
from replay_tui.core.base.jsontext import Json, compact, content_hash, encode
from replay_tui.core.base.times import format_time
from replay_tui.core.model.events import Event
from replay_tui.core.store.evidence import body_from_json, body_to_json, reference_to
from replay_tui.memory.artifacts import missing_parts, output_of, traced_step
from replay_tui.memory.audits import Audit
from replay_tui.memory.checks import check_events
from replay_tui.memory.event_stores import EventStores
from replay_tui.memory.recording import record

_FORMAT, _VERSION = "replay-tui-packet", 1
_VISIBILITIES = ("public", "project", "private")
# A packet is valid without these, and lists the empty ones as missing.
_OPTIONAL_FIELDS = (
    "finding_id",
    "competing_explanations",
    "discriminating_test",
    "resolution",
    "trace",
)


def packet_of(stores: EventStores, audit: Audit, events: list[Event], now: datetime) -> Json:
    """Build an audit's packet. `events` are all of its events, even those not valid yet."""
    trace = {i: step for e in events for i in e.trace_refs if (step := traced_step(stores, e, i))}
    references = [
        *(ref for event in events for ref in event.references if ref not in event.carried.values()),
        *map(output_of, trace.values()),
    ]
    bodies = {ref: stores.body(ref) for ref in dict.fromkeys(filter(None, references))}
    content = {
        "format": _FORMAT,
        "version": _VERSION,
        "exported_at": format_time(now),
        **audit.state_to_json(),
        **_overview(audit, events),
        "events": [event.to_json() for event in events],
        "trace": sorted(trace.values(), key=lambda step: str(step.get("createdAt"))),
        "evidence": {ref: body_to_json(body) for ref, body in bodies.items() if body is not None},
    }
    missing = [
        *missing_parts(stores, events, {event.event_id for event in events}),
        *(f"the evidence {ref}" for ref, body in bodies.items() if body is None),
        *(name for name in _OPTIONAL_FIELDS if not content[name]),
    ]
    if not (content["source_identity"] or {}).get("commit"):
        missing.append("source_identity")
    content["missing"] = list(dict.fromkeys(missing))
    return content | {"hash": _checksum(content)}


def _overview(audit: Audit, events: list[Event]) -> Json:
    """Give the fields that sum up the events, so that a reader need not go through them."""
    is_regression_known = audit.status in ("regressed", "not_reproduced")
    own_finding = audit.id if audit.id.startswith("finding_") else None
    adjudications = (e for e in events if e.event_type in ("adjudication", "retraction"))
    explanations = (text for event in audit.claims for text in event.competing_explanations)
    return {
        "regression_status": audit.status if is_regression_known else "none_known",
        "finding_id": audit.latest("finding_id") or own_finding,
        "source_identity": next((e.source_identity for e in events if e.source_identity), None),
        "scope": sorted({name for event in events for name in event.scope}),
        "authority": "advisory_only",
        "visibility": max((event.visibility for event in events), key=_VISIBILITIES.index),
        "adjudication_history": [event.event_id for event in adjudications],
        "competing_explanations": list(dict.fromkeys(explanations)),
        "discriminating_test": [event.check for event in check_events(audit)],
    }


def import_packet(stores: EventStores, path: Path, now: datetime) -> list[Event]:
    """Verify a packet, and record its events and evidence."""
    try:
        packet = json.loads(read_text(path))
        packet = packet.get("packet", packet)
        _verify(packet)
        bodies = {
            ref: _verified(ref, body_from_json(body)) for ref, body in packet["evidence"].items()
        }
        events = [_as_carried(fields, packet["trace"], bodies) for fields in packet["events"]]
    except OSError as error:
        raise cannot_read(error) from error
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise _invalid(path, "it is not laid out as a packet") from None
    except ValueError as error:
        raise _invalid(path, str(error)) from None
    return record(stores.store, events, now, carried=bodies)


def _invalid(path: Path, cause: str) -> InputError:
    return InputError(
        f"{path} cannot be imported: {cause}. Nothing was recorded.", "memory.invalid_packet"
    )


def _checksum(packet: Json) -> str:
    return content_hash({name: value for name, value in packet.items() if name != "hash"})


def _verify(packet: Json) -> None:
    if packet["format"] != _FORMAT or packet["version"] != _VERSION:
        raise ValueError(f"this release reads only version {_VERSION} of {_FORMAT}")
    if packet["hash"] != _checksum(packet):
        raise ValueError("it does not match its hash, so it was changed after it was exported")


def _verified(reference: str, body: bytes) -> bytes:
    if reference_to(body) != reference:
        raise ValueError(f"the evidence {reference} does not match its hash")
    return body


def _as_carried(fields: Any, trace: list[Json], bodies: dict[str, bytes]) -> Json:
    """Prepare a packet's event for recording, and add the steps that it names to `bodies`.

    Those steps are kept as evidence. They do not join this project's graph.
    """
    carried = {}
    for step in (step for step in trace if step["id"] in fields.get("trace_refs", ())):
        body = encode(compact(step))
        bodies[reference_to(body)] = body
        carried[step["id"]] = reference_to(body)
        if output_of(step) in bodies:
            carried[f"{step['id']} output"] = output_of(step)
    first = fields.get("first_recorded_at") or fields["transaction_time"]
    return {**fields, "carried": carried, "first_recorded_at": first}
