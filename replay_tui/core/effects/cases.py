"""What an audit keeps of the steps that it is about, so that it can be recalled and replayed."""

import re
import shlex
from collections.abc import Sequence

from replay_tui.core.base.jsontext import Json, without_empty
from replay_tui.core.base.paths import RunPaths, is_absolute
from replay_tui.core.base.redaction import MARK
from replay_tui.core.effects.actions import Action, ActionReader
from replay_tui.core.effects.checks.rerun import unmasked_check
from replay_tui.core.effects.effects import CHECKS, LOOKS
from replay_tui.core.model.facts import COULD_NOT_START, check_of, did_nothing, went_wrong
from replay_tui.core.model.nodes import Node

_HARMLESS_BESIDE_A_CHECK = (*LOOKS, "format")
_MOST_STEPS_TRIED = 20
_BAD_SHELL = re.compile("parse error near|syntax error near unexpected token")


def case_fields(actions: ActionReader, steps: Sequence[Node]) -> Json:
    """Give the fields `case`, `check` and `target_type` of an event that is about some steps."""
    if not steps:
        return {}
    failed = [step for step in steps if went_wrong(step)]
    action, check = _first_check(actions, failed)
    if action:
        shown = action.node
        kind: str = next(effect.verb for effect in action.attempts if effect.verb in CHECKS)
    else:
        shown = (failed or steps)[0]
        kind = shown.kind
    files = list(dict.fromkeys(path for each in steps for path in actions.checkouts.files(each)))
    case = {"tool": shown.tool, "command": shown.command, "error": shown.error, "files": files[:20]}
    return without_empty({"case": without_empty(case), "check": check, "target_type": kind})


def never_started(step: Node) -> bool:
    """Tell whether a command failed before it ran, which says nothing about the code."""
    is_missing = step.number("exitCode") in COULD_NOT_START
    return did_nothing(step) or is_missing or bool(_BAD_SHELL.search(step.error))


def _first_check(actions: ActionReader, failed: list[Node]) -> tuple[Action | None, Json | None]:
    """Find the first of these steps that is a test, lint or build which can be run again."""
    for step in failed[:_MOST_STEPS_TRIED]:
        if step.command:
            action = actions.of(step)
            if check := _check_to_rerun(action, actions.checkouts.paths(step.run)):
                return action, check
    return None, None


def _check_to_rerun(action: Action, paths: RunPaths) -> Json | None:
    """Give the action as a check to run again, unless it does more, as `pytest && git push`."""
    verbs = {effect.verb for effect in action.attempts}
    if (
        never_started(action.node)
        or check_of(action.node) in ("passed", "unknown")
        or verbs.isdisjoint(CHECKS)
        or not verbs <= {*CHECKS, *_HARMLESS_BESIDE_A_CHECK}
    ):
        return None
    command, project = action.detail.command, paths.project
    folder = paths.place(action.detail.folder)
    folder = "" if folder == "." else folder
    if len(project) > 1 and not folder:
        command = re.sub(rf"{re.escape(project)}(?![\w.-])", ".", command).removeprefix("cd . && ")
    command = f"cd {shlex.quote(folder)} && {command}" if folder else command
    # It has to run in a copy of the project, and would reach back into the original.
    if MARK in command or is_absolute(folder) or (len(project) > 1 and project in command):
        return None
    if not action.node.failed:
        return unmasked_check(command)
    return {"command": command, "exit_code": action.node.number("exitCode") or 1}
