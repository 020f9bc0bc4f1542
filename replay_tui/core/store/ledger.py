"""`ledger.jsonl`, the append-only log of events. The order of its lines carries no meaning."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import ValidationError

from replay_tui.core.base.decoding import UnreadableText, open_text
from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.files import append_lines, replace_file
from replay_tui.core.base.jsontext import Json, compact, content_hash, encode, without_empty
from replay_tui.core.base.redaction import Redactor
from replay_tui.core.base.validation import Model, describe_invalid
from replay_tui.core.model.events import Event, EventType

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class NewEvent:
    """An event before the ledger has given it its times and its id."""

    event_type: EventType
    kind: str
    subject_id: str
    audit_id: str
    summary: str
    data: Json = field(default_factory=dict)
    trace_refs: tuple[str, ...] = ()
    supersedes: str | None = None
    actor: str | None = None
    fields: Json = field(default_factory=dict)
    """Any other fields of the event."""


class InvalidLine(NamedTuple):
    """A line that holds no valid event. It is left out, and `check` reports it."""

    number: int
    text: str
    cause: str
    is_json: bool


class Ledger:
    """The ledger's events as they were when it was read, in the order in which they take effect."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.invalid_lines: list[InvalidLine] = []
        # Two merged ledgers may each have taken in one packet. The earlier record counts.
        by_id: dict[str, Event] = {}
        for event in sorted(self._read(), key=lambda event: event.fold_order):
            by_id.setdefault(event.event_id, event)
        self.events = list(by_id.values())

    def about(self, kind: str, data_model: type[M]) -> list[tuple[Event, M]]:
        """List the events with this kind of subject, each with its data, in the order made.

        One whose data does not fit the model is left out.
        """
        found = []
        for event in self.events:
            if event.subject and event.subject.kind == kind:
                with suppress(ValidationError):
                    found.append((event, data_model.model_validate(event.data)))
        return found

    @cached_property
    def next_sequence(self) -> int:
        return max((event.sequence for event in self.events), default=0) + 1

    def next_time(self, now: datetime) -> datetime:
        """Give the transaction time for a new event: `now`, but never before the last event's.

        What was known at an earlier time must not change, even if the clock goes back.
        """
        return max(now, self.events[-1].transaction_time) if self.events else now

    def append(self, entries: Iterable[NewEvent], now: datetime) -> list[Event]:
        """Record the entries as events. Take the store's lock before reading this ledger."""
        first = self.next_sequence
        events = [event_from(e, now, self.next_time(now), n) for n, e in enumerate(entries, first)]
        self.append_events(events)
        return events

    def append_events(self, events: Iterable[Event]) -> None:
        lines = encode("".join(compact(event.to_json()) + "\n" for event in events))
        try:
            append_lines(self.path, lines)
        except UnreadableText as error:
            raise ReplayError(f"Cannot add to {self.path}: {error}.") from error

    def rewrite(self, edit: Callable[[Json], Json | None]) -> None:
        """Pass every event through `edit`, which gives None to drop one, and save the result.

        This is only for `forget`, and needs the lock. A line that is no JSON object is edited as if
        it were an event's summary.
        """
        lines = []
        with open_text(self.path, errors="replace") as file:
            for line in filter(str.strip, file):
                try:
                    event = edit(dict(json.loads(line)))
                    if event is not None:
                        lines.append(compact(event))
                except (ValueError, TypeError, RecursionError):
                    lines.append((edit({"summary": line.rstrip()}) or {})["summary"])
        replace_file(self.path, (encode(line + "\n") for line in lines))

    def _read(self) -> Iterable[Event]:
        try:
            with open_text(self.path, errors="replace") as file:
                for number, line in enumerate(file, start=1):
                    if line.strip() and (event := self._parse(number, line)):
                        yield event
        except FileNotFoundError:
            return
        except UnreadableText as error:
            raise ReplayError(f"Cannot read {self.path}: {error}.") from error

    def _parse(self, number: int, line: str) -> Event | None:
        try:
            return Event.model_validate(json.loads(line))
        except ValidationError as error:
            self.invalid_lines.append(InvalidLine(number, line, describe_invalid(error), True))
        except (ValueError, RecursionError):
            self.invalid_lines.append(InvalidLine(number, line, "not a whole JSON object", False))
        return None


def event_from(entry: NewEvent, now: datetime, recorded_at: datetime, sequence: int) -> Event:
    """Make an event of an entry. It is valid from `now`, and known from `recorded_at`."""
    event = Event.model_validate(
        {
            "event_id": "",
            "audit_id": entry.audit_id,
            "event_type": entry.event_type,
            "valid_time": now,
            "transaction_time": recorded_at,
            "sequence": sequence,
            "subject": {"kind": entry.kind, "id": entry.subject_id},
            "summary": Redactor().text(entry.summary),
            "actor": entry.actor,
            "supersedes": entry.supersedes,
            "trace_refs": entry.trace_refs,
            "data": entry.data,
            **entry.fields,
        }
    )
    return with_content_id(event)


def with_content_id(event: Event) -> Event:
    """Copy the event with an id that hashes the rest of it."""
    content = without_empty(event.to_json() | {"event_id": None})
    return event.model_copy(update={"event_id": "event_" + content_hash(content)})
