"""Parsing and validating the events that a person or a packet gives."""

import json
import re
from datetime import datetime
from difflib import get_close_matches
from typing import Any, NoReturn

from pydantic import ValidationError

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.redaction.redactor import Redactor
from replay_tui.core.base.validation import describe_invalid
from replay_tui.core.model.events import Event
from replay_tui.memory.checks import is_of_another_kind, why_invalid

# Events about these change how the program behaves, so they may never come from a file.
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


def validated_event(number: int, fields: Any, now: datetime, is_local: bool) -> Event:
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
        if meant := get_close_matches(name.lower(), Event.model_fields, n=1, cutoff=0.85):
            hint = f"Did you mean {meant[0]!r}?"
            raise invalid_event(f"Event {number} has the field {name!r}. {hint}")
    # A packet's check is not validated: what an earlier release accepted must still open.
    is_ours_to_check = is_local and event.check is not None and not is_of_another_kind(event.check)
    if is_ours_to_check and (fault := why_invalid(event.check or {})):
        raise invalid_event(f"In event {number}, {fault}")
    if event.supersedes == event.event_id:
        raise invalid_event(f"Event {number} supersedes itself.")
    return event


def require_same(recorded: Event, again: Event, stated: Json) -> None:
    """Refuse an event whose id is known already with other content."""
    defaulted = (
        name for name in ("valid_time", "source_identity", "sequence") if stated.get(name) is None
    )
    ignored = {*_SET_BY_THE_STORE, *defaulted}
    first, second = recorded.to_json(), again.to_json()
    for name in sorted({*first, *second} - ignored):
        if first.get(name) != second.get(name):
            raise invalid_event(f"The id {again.event_id!r} is known, with another {name}.")
