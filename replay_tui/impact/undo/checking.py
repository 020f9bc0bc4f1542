"""`--check`: running a command on the patched tree, in a throwaway checkout."""

from dataclasses import replace

from replay_tui.core.base.errors import InputError
from replay_tui.core.execution.environment import run_in_throwaway
from replay_tui.core.execution.sandbox import why_no_sandbox
from replay_tui.core.execution.settings import load_environment_settings
from replay_tui.core.model.facts import Check
from replay_tui.core.store.store import Store
from replay_tui.impact.undo.result import PatchCheck, Undo

_OUTPUT_KEPT = 20_000
_TIMEOUT_SECONDS = 1800


def with_check(undo: Undo, store: Store, command: str | None) -> Undo:
    """Add how a command goes with the patch, if there is a command and a patch."""
    if command is not None and not command.strip():
        raise InputError("Give a command to check the patch with, such as `make test`.")
    return replace(undo, check=_run(store, undo.patch, command)) if command and undo.patch else undo


def _run(store: Store, patch: str, command: str) -> PatchCheck:
    """Copy the working tree as it is, apply the patch to the copy, and run the command there."""
    is_sandboxed = why_no_sandbox() is None
    ran = run_in_throwaway(
        store.root,
        load_environment_settings(store),
        command,
        patch=patch.encode("utf-8", "surrogateescape"),
        timeout=_TIMEOUT_SECONDS,
        sandboxed=is_sandboxed,
    )
    output = ran.output[-_OUTPUT_KEPT:]
    if ran.trouble:
        output = f"{output}\nThe check could not run: {ran.trouble}".lstrip()
        return PatchCheck(command, "unknown", ran.exit_code, output, is_sandboxed)
    outcome: Check = "failed" if ran.exit_code else "passed"
    return PatchCheck(command, outcome, ran.exit_code, output, is_sandboxed)
