"""Taking events in from a person or a packet: all of them, or none."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime
from difflib import get_close_matches
from typing import Any, NoReturn

from pydantic import ValidationError

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.redaction import Redactor
from replay_tui.core.base.validation import describe_invalid
from replay_tui.core.model.events import Event
from replay_tui.core.repository.source import source_identity
from replay_tui.core.store.evidence import EvidenceWriter
from replay_tui.core.store.ledger import with_content_id
from replay_tui.core.store.store import Store
from replay_tui.memory.checks import fault_in, is_of_another_kind
from replay_tui.memory.event_stores import EventStores

# These steer the product, so they come only from its own commands and never from a file.
_RESERVED_SUBJECTS = ("pass", "policy", "forget", "suggestion")
_NOT_BLANK = re.compile(r"[^\s\ufeff]")
_SET_BY_THE_STORE = ("transaction_time", "first_recorded_at", "carried")


def invalid_event(message: str) -> InputError:
    return InputError(f"{message} Nothing was recorded.", "memory.invalid_event")


def parse_events(text: str) -> list[Any]:
    """Parse one object, a list, JSON Lines, or what `memory show --json` prints."""
    decoder, values, position = json.JSONDecoder(parse_constant=_refuse), [], 0
    while start := _NOT_BLANK.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise invalid_event(f"Line {error.lineno} is not valid JSON ({error.msg}).") from None
        except (ValueError, RecursionError) as error:
            raise invalid_event(f"The JSON cannot be parsed ({error}).") from None
        is_wrapped = isinstance(value, dict) and "events" in value and "event_type" not in value
        value = value["events"] if is_wrapped else value
        values += value if isinstance(value, list) else [value]
    return values


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


def record(
    store: Store,
    given: Sequence[Any],
    now: datetime,
    *,
    attachments: Sequence[bytes] = (),
    carried: Mapping[str, bytes] | None = None,
) -> list[Event]:
    """Validate the events and append them to the ledger: all of them, or none.

    Each event gets the attachments. `carried` are a packet's bodies, and its events are kept as
    they are. An event that is known already is given back as it was recorded.
    """
    if not given:
        raise invalid_event("There is no event in the input.")
    drafts = [
        _draft(number, fields, now, carried is None) for number, fields in enumerate(given, 1)
    ]
    stores = EventStores(store, include_private=any(d.visibility == "private" for d in drafts))
    with store.lock(), ExitStack() as cleanup:
        if stores.include_private:
            store.private_folder.mkdir(mode=0o700, exist_ok=True)
        evidence = {
            p: cleanup.enter_context(EvidenceWriter(stores.evidence_path(p))) for p in (False, True)
        }
        # A project event is never compared with a private one: a clash would give that away.
        known = {False: EventStores(store, False).recorded(), True: stores.recorded()}
        new: dict[bool, list[Event]] = {False: [], True: []}
        results: list[Event] = []
        identities: dict[tuple[bool, bool], Json] = {}
        for draft, fields in zip(drafts, given, strict=True):
            is_private = draft.visibility == "private"
            writer = evidence[is_private]
            changes: Json = {}
            changes["evidence_refs"] = tuple(
                dict.fromkeys((*draft.evidence_refs, *map(writer.put_attachment, attachments)))
            )
            for reference in draft.references:
                if carried and reference in carried:
                    writer.put_bytes(carried[reference])
            if draft.source_identity is None and carried is None:
                wanted = is_private, draft.check is not None
                if wanted not in identities:
                    identities[wanted] = source_identity(
                        store.root, writer if draft.check else None
                    )
                changes["source_identity"] = identities[wanted]
            changes["transaction_time"] = max(
                stores.ledger(p).next_time(now) for p in {False, is_private}
            )
            event = draft.model_copy(update=changes)
            if not event.event_id:
                # Its id says nothing of its place, so this keeps the order that was given.
                place = stores.ledger(is_private).next_sequence + len(new[is_private])
                event = with_content_id(event).model_copy(update={"sequence": place})
            if event.event_id not in known[is_private]:
                known[is_private][event.event_id] = event
                new[is_private].append(event)
            _require_same(known[is_private][event.event_id], event, fields)
            results.append(known[is_private][event.event_id])
        for is_private in (True, False):
            evidence[is_private].commit()
            if new[is_private]:
                stores.ledger(is_private).append_events(new[is_private])
    return results


def _draft(number: int, fields: Any, now: datetime, is_local: bool) -> Event:
    """Validate one event. Unless it is from a packet, redact it and drop what the store sets."""
    if not isinstance(fields, dict):
        raise invalid_event(f"Event {number} is not a JSON object.")
    stated = {name: value for name, value in fields.items() if value is not None}
    if is_local:
        kept = {
            k: v for k, v in stated.items() if k not in (*_SET_BY_THE_STORE, "sequence", "gone")
        }
        stated = Redactor().value(kept)
    try:
        event = Event.model_validate(
            {"event_id": "", "valid_time": now} | stated | {"transaction_time": now}
        )
    except ValidationError as error:
        raise invalid_event(f"In event {number}, {describe_invalid(error)}.") from None
    if event.subject_kind in _RESERVED_SUBJECTS:
        raise invalid_event(
            f"Event {number} is about a {event.subject_kind}, which only replay-tui itself records."
        )
    for name in event.model_extra or ():
        # A field of the caller's own is kept. A misspelt `visibility` must not pass for one.
        for meant in get_close_matches(name.lower(), Event.model_fields, n=1, cutoff=0.85):
            raise invalid_event(f"Event {number} has the field {name!r}. Did you mean {meant!r}?")
    # A packet holds what an earlier release accepted, and that still opens.
    is_ours_to_check = is_local and event.check is not None and not is_of_another_kind(event.check)
    if is_ours_to_check and (fault := fault_in(event.check or {})):
        raise invalid_event(f"In event {number}, {fault}")
    if event.supersedes == event.event_id:
        raise invalid_event(f"Event {number} supersedes itself.")
    return event


def _require_same(recorded: Event, again: Event, stated: Json) -> None:
    """Refuse an event whose id is known already with other content."""
    defaulted = (
        name for name in ("valid_time", "source_identity", "sequence") if stated.get(name) is None
    )
    ignored = {*_SET_BY_THE_STORE, *defaulted}
    first, second = recorded.to_json(), again.to_json()
    for name in sorted({*first, *second} - ignored):
        if first.get(name) != second.get(name):
            raise invalid_event(f"The id {again.event_id!r} is known, with another {name}.")
