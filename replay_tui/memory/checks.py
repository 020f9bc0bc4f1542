"""An audit's checks, and what they assume about the machine."""

import platform
import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from replay_tui.core.model.events import Event
from replay_tui.memory.audits import Audit

_FIELDS = ("command", "exit_code")
_VARIABLE = re.compile(r"[A-Z][A-Z0-9_]*")
_SYNONYMS = {
    "macos": "darwin",
    "osx": "darwin",
    "win32": "windows",
    "amd64": "x86_64",
    "arm64": "aarch64",
}


def check_events(audit: Audit) -> list[Event]:
    """List the events that hold the audit's checks, in order.

    A check is dropped only when an event with another check supersedes it.
    """
    replaced = {event.supersedes for event in audit.history if event.check is not None}
    return [
        e
        for e in audit.history
        if e.check is not None and e.event_id not in replaced and e.event_type != "retraction"
    ]


def is_of_another_kind(check: Mapping[str, Any] | None) -> bool:
    """Tell whether a check is no command at all, rather than one with a misspelt field.

    A later release may record such checks, so they are kept, though they cannot be replayed.
    """
    names = (name.lower() for name in check or ())
    return bool(check) and not any(get_close_matches(name, _FIELDS, cutoff=0.6) for name in names)


def why_invalid(check: Mapping[str, Any]) -> str | None:
    """Say why a check is not a command and an exit code, the one form that can be replayed."""
    if unknown := sorted(check.keys() - set(_FIELDS)):
        meant = get_close_matches(unknown[0].lower(), _FIELDS, n=1, cutoff=0.6)
        hint = f"Did you mean {meant[0]!r}?" if meant else "It takes only command and exit_code."
        return f"check has the field {unknown[0]!r}. {hint}"
    if not (isinstance(check.get("command"), str) and check["command"].strip()):
        return "check.command must be a command, as text."
    if type(check.get("exit_code")) is not int:
        return "check.exit_code must be a whole number, without quotes."
    return None


def command_of(event: Event) -> str:
    """Give the command of an event's check, which must be valid."""
    return str((event.check or {})["command"])


def exit_code_of(event: Event) -> int:
    """Give the recorded exit code of an event's check, which must be valid."""
    return int((event.check or {})["exit_code"])


def this_machine() -> dict[str, str]:
    return {
        "os": platform.system().lower(),
        "arch": platform.machine().lower(),
        "python": platform.python_version(),
    }


def false_assumptions(assumed: Mapping[str, str]) -> list[str]:
    """Describe each assumption about the system, processor or Python that is false here."""
    return [
        f"{key} is {actual} here, not {assumed[key]}"
        for key, actual in this_machine().items()
        if key in assumed
        and not f"{_canonical(actual)}.".startswith(f"{_canonical(assumed[key])}.")
    ]


def variables_in(assumed: Mapping[str, str]) -> dict[str, str]:
    """Pick the assumptions in capitals, which are set as environment variables for the check."""
    return {key: value for key, value in assumed.items() if _VARIABLE.fullmatch(key)}


def _canonical(value: str) -> str:
    return _SYNONYMS.get(value.lower(), value.lower())
