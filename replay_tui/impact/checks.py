"""The few check commands to run again, out of all that went over a change."""

import posixpath
import shlex
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from replay_tui.core.base.paths import is_absolute
from replay_tui.core.effects.actions import ActionReader
from replay_tui.core.effects.checks.coverage import coverage
from replay_tui.core.effects.checks.parts import parts_of
from replay_tui.core.effects.effects import CHECKS, Effect
from replay_tui.core.effects.shell.commands import read_calls
from replay_tui.core.model.facts import check_of
from replay_tui.core.model.nodes import Node

_MOST_OF_A_KIND = {"test": 3, "lint": 2, "build": 1}


class _CheckCommand(NamedTuple):
    command: str
    """One call as it was typed, without its pipes and redirections."""
    effect: Effect


def checks_to_run(
    actions: ActionReader, steps: Iterable[Node], paths: Collection[str]
) -> list[str]:
    """Pick from the steps' checks those that go over the files: tests, then linters and builds.

    Of the ways in which one program was run over the same places, the most usual is kept.
    """
    by_command: dict[str, list[Node]] = defaultdict(list)
    for step in filter(check_of, steps):
        by_command[step.command].append(step)
    counts: Counter[_CheckCommand] = Counter()
    for same in by_command.values():
        counts.update(dict.fromkeys(_checks_in(actions, same[0]), len(same)))
    grades = {check: {coverage(check.effect, path) for path in paths} - {None} for check in counts}
    ranked = sorted(
        (check for check in counts if grades[check] or not paths),
        key=lambda check: ("likely" not in grades[check], -counts[check], len(check.command)),
    )
    kept: dict[str, dict[object, str]] = {verb: {} for verb in CHECKS}
    for command, effect in ranked:
        # A command that only adds arguments to another one is left out.
        if not any(command.startswith(f"{other.command} ") for other in ranked):
            kept[effect.verb].setdefault((effect.program, effect.paths), command)
    picked = (list(own.values())[: _MOST_OF_A_KIND[verb]] for verb, own in kept.items())
    return list(dict.fromkeys(command for commands in picked for command in commands))


def _checks_in(actions: ActionReader, step: Node) -> Iterator[_CheckCommand]:
    """Give the checks of a command that can be run again from the project root."""
    detail, paths = actions.of(step).detail, actions.checkouts.paths(step.run)
    place = (detail.command or step.command, paths.project, paths.in_checkout(detail.folder))
    for part, read in zip(parts_of(*place), read_calls(*place) or (), strict=False):
        folder = posixpath.normpath(paths.relocate(paths.in_checkout(part.call.folder or ".")))
        if is_absolute(folder) or folder.startswith(("..", "~")) or "$" in folder + part.call.text:
            continue
        command = part.call.text
        if folder != ".":
            command = f"cd {shlex.quote(folder)} && {command}"
        effects = [effect for effect in read.effects if effect.verb in part.checks]
        if effects:
            yield _CheckCommand(command, effects[0].renamed(paths.relocate))
        elif part.is_unknown_task and not any(other.checks for other in parts_of(*place)):
            yield _CheckCommand(command, Effect("test", (".",), command))
