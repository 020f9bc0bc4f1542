"""Where events are kept: the project's ledger, and apart from it the private one."""

from contextlib import suppress
from pathlib import Path

from replay_tui.core.base.errors import ReplayError
from replay_tui.core.model.events import Event
from replay_tui.core.store.evidence import Evidence, reference_to
from replay_tui.core.store.ledger import Ledger
from replay_tui.core.store.store import Store
from replay_tui.memory.fixes import unrecorded_fixes


class EventStores:
    """Reads the project's events and evidence, and the private ones if `include_private`.

    Without that, nothing under `private/` is even opened.
    """

    def __init__(self, store: Store, include_private: bool) -> None:
        self.store, self.include_private = store, include_private
        self._stores = {False: store, True: store.private()}

    def ledger(self, is_private: bool) -> Ledger:
        return self._stores[is_private].ledger()

    def evidence_path(self, is_private: bool) -> Path:
        return self._stores[is_private].evidence_path

    def _privacies(self) -> tuple[bool, ...]:
        """Give the values of `is_private` that may be read."""
        return (False, True) if self.include_private else (False,)

    def recorded(self) -> dict[str, Event]:
        """Give the ledgers' events by id. If both have an id, the project's event wins."""
        ledgers = (self.ledger(is_private).events for is_private in reversed(self._privacies()))
        return {event.event_id: event for events in ledgers for event in events}

    def events(self) -> list[Event]:
        """List the events that may be used here, in the order in which they take effect."""
        recorded = self.recorded()
        found = [*recorded.values(), *unrecorded_fixes(self.store.graph(), self.store.ledger())]
        return sorted(filter(self._is_usable, found), key=lambda event: event.fold_order)

    def _is_usable(self, event: Event) -> bool:
        is_authorised = event.may_be_used_in(self.store.root)
        return is_authorised and (self.include_private or event.visibility != "private")

    def body(self, reference: str) -> bytes | None:
        """Load a body, or give None if it is absent or fails its hash."""
        for is_private in self._privacies():
            with suppress(ReplayError), Evidence(self.evidence_path(is_private)) as evidence:
                body = evidence.get_bytes(reference)
                if body is not None and reference_to(body) == reference:
                    return body
        return None
