"""`hook`, without click: it must start quickly, and an exit code would refuse the agent's call."""

import json
import sys
from collections.abc import Sequence
from getopt import GetoptError, gnu_getopt
from pathlib import Path
from typing import Any

from replay_tui.api.errors import InputError, ReplayError, describe_os_error
from replay_tui.api.text import one_line


def run_hook(arguments: Sequence[str]) -> None:
    """Answer the event on standard input. Any trouble lets the call through, with a warning."""
    event = None
    try:
        # Read first: an agent may take it badly if a hook does not take its input.
        event = _read_event()
        agent, root = _parse(arguments)
        # Imported here, so that a broken installation is one more kind of trouble.
        from replay_tui.api.hook import answer_event

        answer = answer_event(agent, event, root)
    except (Exception, KeyboardInterrupt) as error:
        warning = one_line(f"replay-tui's guards did not look at this call. {_cause(error)}", 600)
        _print("stderr", f"warning: {warning}")
        # Agents hide the standard error of a hook that succeeds, but all of them show this.
        answer = {"systemMessage": warning} if event else None
    if answer:
        _print("stdout", json.dumps(answer))


def _read_event() -> dict[str, Any]:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("An agent runs this command, with an event on standard input.")
    try:
        event = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"The event is not JSON: {error}.") from None
    if not isinstance(event, dict):
        raise InputError("The event is not a JSON object.")
    return event


def _parse(arguments: Sequence[str]) -> tuple[str, Path | None]:
    try:
        pairs, extra = gnu_getopt(list(arguments), "", ["agent=", "root=", "now=", "json"])
        options = dict(pairs)
        if extra or "--agent" not in options:
            raise GetoptError(f"unexpected {extra[0]!r}" if extra else "--agent is missing")
    except GetoptError as error:
        raise InputError(f"Bad arguments: {error}. See `replay-tui hook --help`.") from None
    return options["--agent"], Path(options["--root"]) if "--root" in options else None


def _cause(error: BaseException) -> str:
    if isinstance(error, ReplayError):
        return error.message
    if isinstance(error, OSError):
        return describe_os_error(error)
    return f"Unexpected {type(error).__name__}: {error}."


def _print(stream_name: str, line: str) -> None:
    if stream := getattr(sys, stream_name):
        try:
            print(line, file=stream, flush=True)
        except OSError:
            # The agent has gone. Python must not flush into the pipe at exit, and fail then.
            setattr(sys, stream_name, None)
