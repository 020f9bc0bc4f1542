"""What can be told of a step's command without loading the step's evidence."""

from functools import lru_cache

from replay_tui.core.effects.shell.commands import effects_of_command
from replay_tui.core.model.nodes import Node


def command_may_change_files(step: Node) -> bool:
    """Tell whether the step has a command that may itself change a file.

    A step from `add`, or from another program, holds all of its command. An imported one may hold
    only the start, so it is never ruled out.
    """
    command = step.command
    return bool(command) and (bool(step.kind) or _changes_files(command))


@lru_cache(maxsize=4096)
def _changes_files(command: str) -> bool:
    return any(effect.changed_paths for effect in effects_of_command(command))
