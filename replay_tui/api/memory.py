"""`project.memory`: audits, recall, replay and packets."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from functools import partial
from os import PathLike
from pathlib import Path

from replay_tui.core.base.decoding import UnreadableText, decode_text
from replay_tui.core.base.errors import InputError
from replay_tui.core.base.files import write_output
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.times import parse_time
from replay_tui.core.effects.actions import read_actions
from replay_tui.core.effects.cases import case_fields
from replay_tui.core.graph.naming import find_node, not_found
from replay_tui.core.model.events import Event
from replay_tui.core.repository.git import commit_named
from replay_tui.core.store.store import Store
from replay_tui.memory.audits import Audit, audits_as_of, find_audit_id
from replay_tui.memory.checks import this_machine
from replay_tui.memory.event_input import invalid_event, parse_events
from replay_tui.memory.event_stores import EventStores
from replay_tui.memory.packets import import_packet, packet_of
from replay_tui.memory.preconditions import Against
from replay_tui.memory.recall import Analogue, Filters, recall
from replay_tui.memory.recording import record
from replay_tui.memory.replaying import Replay, replay_audit
from replay_tui.memory.similarity import Case, case_from, case_of, words_of

OptionalTime = datetime | str | None
_TIMEOUT_SECONDS = 300


class Memory:
    """The audits of what went wrong before.

    No answer depends on a private event, unless it comes from `with_private()`.
    """

    def __init__(
        self, store: Store, now: Callable[[], datetime], include_private: bool = False
    ) -> None:
        self._store, self._now = store, now
        self._stores = EventStores(store, include_private)

    def with_private(self) -> "Memory":
        """Give the same memory with the private events included."""
        return Memory(self._store, self._now, include_private=True)

    def record(self, events: Iterable[Json], *, evidence: Iterable[bytes] = ()) -> list[Event]:
        """Append all of the events or none. Each gets the `evidence` bodies."""
        return record(self._store, list(events), self._now(), attachments=list(evidence))

    def audits(
        self, *, valid_at: OptionalTime = None, known_at: OptionalTime = None
    ) -> list[Audit]:
        """List the audits, the latest first."""
        matters = (a for a in self._as_of(valid_at, known_at).values() if a.is_about_a_problem)
        return sorted(matters, key=lambda audit: (audit.updated_at, audit.id), reverse=True)

    def show(
        self, audit: str, *, valid_at: OptionalTime = None, known_at: OptionalTime = None
    ) -> Audit:
        """Give what was true of an audit at one time, by default now, as known at another."""
        audits = self._as_of(valid_at, known_at)
        try:
            audit_id = self._id_of(audit, known_at)
        except InputError as error:
            # What was known then must not depend on whether the audit has come to exist since.
            if known_at is None or error.code != "replay.not_found":
                raise
            audit_id = audit
        return audits.get(audit_id, Audit(audit_id, (), {}))

    def evidence(self, reference: str) -> bytes:
        """Read a body by its hash, also of an event that has been superseded."""
        body = self._stores.body(reference)
        if body is None:
            raise not_found(f"There is no intact evidence {reference!r}.")
        return body

    def recall(
        self,
        *,
        text: str | None = None,
        like: str | None = None,
        finding_code: str | None = None,
        target_type: str | None = None,
        journey: str | None = None,
        environment: Mapping[str, str] | None = None,
        since: OptionalTime = None,
        until: OptionalTime = None,
        limit: int = 5,
    ) -> list[Analogue]:
        """Find earlier cases, the most alike first.

        `text` and `like` (a step, a finding or an audit) rank them. The rest filter.
        """
        named = {"finding_code": finding_code, "target_type": target_type, "journey": journey}
        facts = {name: value for name, value in named.items() if value is not None}
        facts |= {f"environment.{key}": value for key, value in (environment or {}).items()}
        audits = self._as_of(None, None)
        case = None if text is None else Case(words=words_of(text))
        if like is not None:
            case = self._case_named(like, audits).merged(case or Case())
        here = {
            "environment": this_machine(),
            "source_identity": {"commit": commit_named(self._store.root, "HEAD")},
        }
        return recall(
            audits.values(),
            Filters(facts, _time(since), _time(until)),
            case,
            case_from(here),
            limit,
        )

    def replay(
        self,
        audit: str,
        *,
        against: Against = "original",
        assume: Mapping[str, str] | None = None,
        run: bool = False,
        timeout: float = _TIMEOUT_SECONDS,
    ) -> Replay:
        """Say whether an audit's checks can be run again and, only with `run`, run them."""
        if against not in ("original", "current"):
            raise InputError(f"A replay is against original or current, not {against!r}.")
        found = self.show(audit)
        return replay_audit(
            self._stores, found, against, assume or {}, run=run, timeout=timeout, now=self._now()
        )

    def run_previewed(self, audit: str, preview: Replay, *, against: Against) -> Replay:
        """Run an audit's checks only if they are still those that a person saw in `preview`.

        If they have changed, nothing runs, and the result is a new preview.
        """
        replay = partial(
            replay_audit,
            self._stores,
            self.show(audit),
            against,
            {},
            timeout=_TIMEOUT_SECONDS,
            now=self._now(),
        )
        current = replay(run=False)
        return replay(run=True) if current.checks == preview.checks else current

    def transaction_times(self) -> list[datetime]:
        """List the moments at which something was learnt about any audit, oldest first."""
        return sorted(
            {event.transaction_time for audit in self.audits() for event in audit.history}
        )

    def export_packet(self, audit: str, path: str | PathLike[str]) -> Json:
        """Write an audit, with its evidence, as one file, and give that packet."""
        found = self.show(audit)
        events = [event for event in self._stores.events() if event.audit_id == found.id]
        packet = packet_of(self._stores, found, events, self._now())
        write_output(self._store.outside(path), f"{json.dumps(packet, indent=1)}\n".encode())
        return packet

    def import_packet(self, path: str | PathLike[str]) -> list[Event]:
        """Verify a packet, and append its events."""
        return import_packet(self._stores, Path(path), self._now())

    def _as_of(self, valid_at: OptionalTime, known_at: OptionalTime) -> dict[str, Audit]:
        return audits_as_of(self._stores.events(), _time(valid_at) or self._now(), _time(known_at))

    def _id_of(self, name: str, known_at: OptionalTime = None) -> str:
        limit = _time(known_at)
        known = (e for e in self._stores.events() if limit is None or e.transaction_time <= limit)
        ids = sorted({event.audit_id for event in known})
        with suppress(InputError):
            if name not in ids and (node := find_node(self._store.graph(), name)).id in ids:
                return node.id
        return find_audit_id(ids, name)

    def _case_named(self, name: str, audits: dict[str, Audit]) -> Case:
        """Describe a step, a finding or an audit as a case to compare others with.

        An audit is no analogue of itself, so it is taken out of `audits`.
        """
        graph = self._store.graph()
        try:
            audit = audits.pop(self._id_of(name), None)
            steps = (
                []
                if audit is None
                else [graph[i] for i in sorted(case_of(audit).step_ids) if i in graph]
            )
        except InputError:
            audit, steps = None, [find_node(graph, name)]
        with read_actions(self._store, graph) as actions:
            fields = case_fields(actions, steps)
        labels = [step.label for step in steps[:1] if audit is None]
        of_steps = case_from(fields, *labels, step_ids=[step.id for step in steps])
        return of_steps.merged(case_of(audit)) if audit else of_steps


def read_events(data: bytes, name: str) -> list[Json]:
    """Parse the events in a file of JSON or JSON Lines. `name` is the file's, for errors."""
    try:
        return parse_events(decode_text(data))
    except UnreadableText as error:
        raise invalid_event(f"Cannot read {name}: {error}.") from error


def _time(time: OptionalTime) -> datetime | None:
    return None if time is None else parse_time(time)
