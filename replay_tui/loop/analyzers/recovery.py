"""How an agent recovered from a failed call, going by its next few calls."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Literal

from replay_tui.core.effects.shell.commands import effects_of_command
from replay_tui.core.model.facts import (
    COULD_NOT_START,
    call_facts,
    check_of,
    did_nothing,
    went_wrong,
)
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzers.commands import call_names

_NEXT_CALLS = 8
"""How many calls after a failure are searched for the recovery."""

_WORD = re.compile(r"[^\W\d_]{2,}")
_AFTER_THE_COMMAND = re.compile(r"(?s)(?: 2>&1| \| |\n).*")
_ONLY_ASKS = re.compile(r"(?:which|type|command -v|man|echo) |.* --(?:help|version)$")


@dataclass(frozen=True)
class Recovery:
    """How a failure ended, and the call that worked, if one did."""

    how: Literal["edited", "retried", "changed", "none"]
    """The agent `edited` files, `retried` the same call, or `changed` the call. Or did `none`."""
    by: Node | None = None


def recovery_from(run: Sequence[Node], index: int) -> Recovery:
    """Follow a run from the failure at `index`, until a person speaks."""
    failure = run[index]
    for call in islice(_calls_after(run, index), _NEXT_CALLS):
        is_the_same = _attempt(call) == _attempt(failure)
        if is_the_same and call.failed and not call.command and call.error == failure.error:
            # A tool that is misused twice running was not fixed in the next step.
            break
        if _has_worked(call, failure) and (is_the_same or _stands_in_for(call, failure)):
            return Recovery("retried" if is_the_same else "changed", call)
        if failure.command and _has_run(failure) and (_is_an_edit(call) or _edits_by_shell(call)):
            return Recovery("edited")
    # Finding out why a check fails may well take longer than a few calls.
    if check_of(failure) == "failed" and any(map(_is_an_edit, _calls_after(run, index))):
        return Recovery("edited")
    return Recovery("none")


def _is_an_edit(call: Node) -> bool:
    return call.kind == "edit" and not call.failed


def _edits_by_shell(call: Node) -> bool:
    effects = effects_of_command(call.command) if call.command and not call.failed else ()
    return any(effect.verb in ("edit", "write", "format") for effect in effects)


def _calls_after(run: Sequence[Node], index: int) -> Iterator[Node]:
    later = (run[position] for position in range(index + 1, len(run)))
    in_the_turn = takewhile(lambda step: step.kind != "prompt", later)
    return (step for step in in_the_turn if step.is_action and not did_nothing(step))


def _has_run(failure: Node) -> bool:
    """Tell whether a command got far enough for the code to be at fault."""
    return failure.number("exitCode") not in COULD_NOT_START and check_of(failure) != "unknown"


def _has_worked(call: Node, failure: Node) -> bool:
    # A check that could not start is fixed by one that starts, whatever it then finds.
    has_started = check_of(call) == "failed" and not _has_run(failure)
    return has_started or (call.status == "ok" and not went_wrong(call))


def _stands_in_for(call: Node, failure: Node) -> bool:
    """Tell whether a call is another way to do what the failure set out to do."""
    if failure.kind == "edit":
        return call.kind == "edit" and call.files == failure.files
    if _ONLY_ASKS.match(call.command) or (check_of(failure) and not check_of(call)):
        return False
    if check_of(failure) and not _has_run(failure):
        return True
    tried, then = (set(call_names(each.command)) for each in (failure, call))
    if _programs(tried) & _programs(then):
        # To leave out a part, or to use the program for something else, is to give up.
        return tried <= then
    wanted = _words(failure)
    return bool(wanted) and 2 * len(wanted & _words(call)) >= len(wanted)


def _programs(names: set[str]) -> set[str]:
    return {name.partition(" ")[0] for name in names}


def bare_command(call: Node) -> str:
    """Give the first line of a call's command, without what only trims its output."""
    return _AFTER_THE_COMMAND.sub("", call.command)


def _attempt(call: Node) -> tuple[str, str, tuple[str, ...]]:
    """Sum up what a call asked for."""
    if call.command:
        return call.tool, bare_command(call), ()
    return call.tool, call_facts(call).subject, call.files


def _words(call: Node) -> set[str]:
    _, asked, files = _attempt(call)
    names = (posixpath.splitext(posixpath.basename(path))[0] for path in files)
    return set(_WORD.findall((asked or " ".join(names)).lower()))
