"""Recording the events from a person or a packet: all of them, or none."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime
from typing import Any

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.events import Event
from replay_tui.core.repository.source import source_identity
from replay_tui.core.store.evidence import EvidenceWriter
from replay_tui.core.store.ledger import with_content_id
from replay_tui.core.store.store import Store
from replay_tui.memory.event_input import invalid_event, require_same, validated_event
from replay_tui.memory.event_stores import EventStores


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
    is_local = carried is None
    drafts = [validated_event(n, fields, now, is_local) for n, fields in enumerate(given, start=1)]
    stores = EventStores(store, include_private=any(d.visibility == "private" for d in drafts))
    with store.lock(), ExitStack() as cleanup:
        if stores.include_private:
            store.private_folder.mkdir(mode=0o700, exist_ok=True)
        project, private = (_Batch(stores, is_private, cleanup) for is_private in (False, True))
        results = []
        for draft, fields in zip(drafts, given, strict=True):
            batch = private if draft.visibility == "private" else project
            event = batch.with_evidence(draft, attachments, carried or {})
            if is_local and event.source_identity is None:
                event = batch.with_source_identity(event)
            results.append(batch.add(event, fields, now))
        private.commit()
        project.commit()
    return results


class _Batch:
    """The new events and evidence for one ledger, the project's or the private one."""

    def __init__(self, stores: EventStores, is_private: bool, cleanup: ExitStack) -> None:
        self._stores, self._is_private = stores, is_private
        self._evidence = cleanup.enter_context(EvidenceWriter(stores.evidence_path(is_private)))
        # A project event is never compared with a private one: a clash would give that away.
        self._known = (stores if is_private else EventStores(stores.store, False)).recorded()
        self._new: list[Event] = []
        self._identities: dict[bool, Json] = {}

    def with_evidence(
        self, event: Event, attachments: Sequence[bytes], carried: Mapping[str, bytes]
    ) -> Event:
        """Store the attachments and the event's own bodies, and have it refer to the former."""
        attached = [self._evidence.put_attachment(body) for body in attachments]
        for reference in event.references:
            if reference in carried:
                self._evidence.put_bytes(carried[reference])
        references = tuple(dict.fromkeys((*event.evidence_refs, *attached)))
        return event.model_copy(update={"evidence_refs": references})

    def with_source_identity(self, event: Event) -> Event:
        """Add today's commit. A check also needs the uncommitted changes, to be replayed."""
        has_check = bool(event.check)
        if has_check not in self._identities:
            writer = self._evidence if has_check else None
            self._identities[has_check] = source_identity(self._stores.store.root, writer)
        return event.model_copy(update={"source_identity": self._identities[has_check]})

    def add(self, event: Event, stated: Json, now: datetime) -> Event:
        """Give an event its time and id, and queue it. Give the recorded one, if it is known."""
        ledger = self._stores.ledger(self._is_private)
        time = max(ledger.next_time(now), self._stores.ledger(False).next_time(now))
        event = event.model_copy(update={"transaction_time": time})
        if not event.event_id:
            # An id made from content does not sort, so the sequence keeps the given order.
            sequence = ledger.next_sequence + len(self._new)
            event = with_content_id(event).model_copy(update={"sequence": sequence})
        if event.event_id not in self._known:
            self._known[event.event_id] = event
            self._new.append(event)
        require_same(self._known[event.event_id], event, stated)
        return self._known[event.event_id]

    def commit(self) -> None:
        self._evidence.commit()
        if self._new:
            self._stores.ledger(self._is_private).append_events(self._new)
