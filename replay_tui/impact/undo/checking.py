"""`--check`: running a command on the patched tree, in a throwaway checkout."""

from dataclasses import replace
from pathlib import Path

from replay_tui.core.base.errors import InputError
from replay_tui.core.base.redaction import Redactor
from replay_tui.core.repository.git import GitFailed
from replay_tui.core.repository.sandbox import run_isolated, why_no_sandbox
from replay_tui.core.repository.throwaway import throwaway_checkout
from replay_tui.impact.undo.result import PatchCheck, Undo

_COULD_NOT_START = (126, 127)
_OUTPUT_KEPT = 20_000
_TIMEOUT_SECONDS = 1800


def with_check(undo: Undo, root: Path, command: str | None) -> Undo:
    """Add how a command goes with the patch, if there is a command and a patch."""
    if command is not None and not command.strip():
        raise InputError("Give a command to check the patch with, such as `make test`.")
    return replace(undo, check=_run(root, undo.patch, command)) if command and undo.patch else undo


def _run(root: Path, patch: str, command: str) -> PatchCheck:
    """Copy the working tree as it is, apply the patch to the copy, and run the command there."""
    is_sandboxed = why_no_sandbox() is None
    exact = patch.encode("utf-8", "surrogateescape")
    try:
        with throwaway_checkout(root, None, exact) as (top, folder):
            ran = run_isolated(
                command,
                folder,
                writable=[top],
                timeout=_TIMEOUT_SECONDS,
                sandboxed=is_sandboxed,
                variables={},
            )
    except (GitFailed, OSError, ValueError) as error:
        return PatchCheck(command, "unknown", None, f"It could not start: {error}", is_sandboxed)
    output = Redactor().text(ran.output)[-_OUTPUT_KEPT:]
    if ran.exit_code is None:
        output += f"\nIt did not end within {_TIMEOUT_SECONDS} s."
    if ran.exit_code is None or ran.exit_code in _COULD_NOT_START:
        return PatchCheck(command, "unknown", ran.exit_code, output, is_sandboxed)
    return PatchCheck(
        command, "failed" if ran.exit_code else "passed", ran.exit_code, output, is_sandboxed
    )
