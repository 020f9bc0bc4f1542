"""Rewriting a command line so that its exit code shows whether its checks failed."""

import re

from replay_tui.core.base.jsontext import Json
from replay_tui.core.effects.checks.parts import Part, parts_of

_FAILURE_CODES = {"make": 2, "tsc": 2, "cargo": 101, "task": 201}


def unmasked_check(command: str) -> Json | None:
    """Cut off an ending, such as `| tail` or `|| true`, that hides a check's exit code.

    Give the `command`, and the `exit_code` with which it usually fails. None if no cut is enough.
    """
    count = len(_checks(command))
    for cut in re.finditer(r"[|;\n]|\Z", command):
        start = command[: cut.start()].rstrip()
        checks = _checks(start)
        if checks and len(checks) == count and all(map(_exit_code_counts, checks)):
            return {"command": start, "exit_code": _FAILURE_CODES.get(checks[-1].call.program, 1)}
    return None


def _checks(command: str) -> list[Part]:
    return [part for part in parts_of(command) if part.checks]


def _exit_code_counts(check: Part) -> bool:
    return check.call.position.exit_code_counts
