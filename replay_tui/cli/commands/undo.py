"""`impact --patch`: the patch goes to standard output, and all else to standard error."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from replay_tui.api.errors import InputError, ReplayError
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import count_of, one_line, printable
from replay_tui.cli.invocation import Invocation
from replay_tui.cli.output import (
    dim,
    echo_patch,
    node_line,
    warn,
    warn_if_evidence_is_lost,
)

if TYPE_CHECKING:
    from replay_tui.api.results.impact import PatchCheck, Undo

_MOST_LISTED = 10
_OUTPUT_LINES = 20


def print_patch(
    invocation: Invocation, name: str | None, run: str | None, check: str | None
) -> None:
    if (name is None) == (run is None):
        raise InputError("Give --patch a step or a prompt, or else --run RUN.")
    project = invocation.project()
    snapshot = project.snapshot()
    warn_if_evidence_is_lost(project)
    undo = snapshot.undo_run(run or "", check) if name is None else snapshot.undo_patch(name, check)
    if not invocation.json:
        echo_patch(undo.patch)
        _print_warnings(snapshot, undo)
        for line in _check_lines(undo.check) if undo.check else ():
            click.echo(line, err=True)
    if failure := _failure(undo):
        invocation.fail(failure, **undo.to_json())
    invocation.respond(undo.to_json(), list)


def _print_warnings(snapshot: Snapshot, undo: Undo) -> None:
    _warn_of(
        f"It also undoes {count_of(len(undo.dependents), 'later edit')} of the same code:",
        [node_line(snapshot, snapshot[step]) for step in undo.dependents],
    )
    uses = {(use.path, use.line): use for use in undo.still_used}.values()
    names = ", ".join(dict.fromkeys(use.name for use in undo.still_used))
    _warn_of(
        f"It removes {one_line(names, 200)}, still used in {count_of(len(uses), 'line')}:",
        [f"{one_line(use.path)}:{use.line}  {dim(one_line(use.text, 100))}" for use in uses],
    )
    _warn_of(
        f"It skips something in {count_of(len(undo.skipped), 'file')}:",
        [f"{one_line(path)}: {why}" for path, why in undo.skipped.items()],
    )


def _warn_of(heading: str, items: list[str]) -> None:
    if items:
        warn(heading)
    for item in items[:_MOST_LISTED]:
        click.echo(f"  {item}", err=True)
    if len(items) > _MOST_LISTED:
        click.echo(dim(f"  and {len(items) - _MOST_LISTED} more, which --json lists"), err=True)


def _check_lines(check: PatchCheck) -> Iterator[str]:
    if check.outcome == "passed":
        yield f"With the patch, `{one_line(check.command)}` passes."
    else:
        yield from (f"  {line}" for line in printable(check.output).splitlines()[-_OUTPUT_LINES:])


def _failure(undo: Undo) -> ReplayError | None:
    if undo.conflicts:
        causes = "; ".join(f"{one_line(path)}: {why}" for path, why in undo.conflicts.items())
        return ReplayError(f"The change cannot be undone in {causes}.", "impact.conflict")
    if undo.check and undo.check.outcome != "passed":
        ending = "fails" if undo.check.outcome == "failed" else "did not run to its end"
        message = f"With the patch, `{one_line(undo.check.command)}` {ending}."
        return ReplayError(message, "impact.check_failed")
    return None
