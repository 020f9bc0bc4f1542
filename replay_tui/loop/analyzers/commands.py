"""Quick questions about a step's command, which do not need all of the step's effects."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from replay_tui.core.effects.effects import LOOKS
from replay_tui.core.effects.shell.arguments import Arguments
from replay_tui.core.effects.shell.commands import (
    CallEffects,
    effects_of_command,
    plain_words,
    read_calls,
)
from replay_tui.core.effects.shell.git import subcommand
from replay_tui.core.model.nodes import Node
from replay_tui.loop.view import PrefixView

_GIT_LOOKS = ("status", "log", "diff", "show", "blame", "grep", "rev-parse", "ls-files", "config")
_SUBCOMMAND = re.compile(r"[a-z][a-z:_-]*")
_TAKE_NO_SUBCOMMAND = ("rm", "mv", "cp", "cat", "touch", "mkdir")
_TAKE_TWO_SUBCOMMANDS = ("gh", "glab", "aws", "az", "gcloud")


def command_may_change_files(step: Node) -> bool:
    """Tell whether the step has a command that may itself change a file.

    A step from `add`, or from another program, holds all of its command. An imported one may hold
    only the start, so it is never ruled out.
    """
    command = step.command
    return bool(command) and (bool(step.kind) or _changes_files(command))


def whole_command(view: PrefixView, step: Node) -> str:
    """Give the step's command, from evidence if the step holds only its start."""
    return view.detail(step).command if step.kind and step.command.endswith("…") else step.command


def command_name(command: str) -> str:
    """Name a command line by its last call that is not read-only, or give nothing."""
    return next(reversed(call_names(command)), "")


@lru_cache(maxsize=4096)
def call_names(command: str) -> tuple[str, ...]:
    """Name each call of a command line that is not read-only, as `git push` or `pytest`."""
    calls = filter(_acts, read_calls(command, "", "") or ())
    return tuple(" ".join(name_words(plain_words(each.call))) for each in calls)


def name_words(words: Sequence[str]) -> list[str]:
    """Pick the words that name a command: its program, and the subcommands that it takes."""
    program, *rest = words
    if program in _TAKE_NO_SUBCOMMAND:
        return [program]
    subcommands = list(takewhile(_SUBCOMMAND.fullmatch, rest))
    takes_two = program in _TAKE_TWO_SUBCOMMANDS or subcommands[:1] == ["run"]
    return [program, *subcommands[: 2 if takes_two else 1]]


def _acts(read: CallEffects) -> bool:
    if read.call.is_piped_to:
        return False
    if read.call.program == "git":
        return subcommand(Arguments(read.call, "")).program not in _GIT_LOOKS
    acts_on_no_file = read.call.program in ("gh", "glab", "kill", "pkill", "chmod", "chown")
    return acts_on_no_file or any(effect.verb not in LOOKS for effect in read.effects)


@lru_cache(maxsize=4096)
def _changes_files(command: str) -> bool:
    return any(effect.changed_paths for effect in effects_of_command(command))
