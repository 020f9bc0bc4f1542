"""Deciding whether an attempt is a repair: first by the tests, and then by the critic."""

from typing import NamedTuple

from replay_tui.rescue import prompts
from replay_tui.rescue.context import RepairContext
from replay_tui.rescue.files.workspace import changed_paths, git_patch
from replay_tui.rescue.replies import ModelFailed


class Judgement(NamedTuple):
    fault: str | None
    """Why the attempt is no repair, or None if it is one."""
    detail: str
    """The tests' failures, or the critic's reason."""


def judge_attempt(context: RepairContext) -> Judgement:
    """Test the change as it stands and, if it passes, have it reviewed. Both become steps."""
    if not changed_paths(context.workspace):
        return Judgement("no file was changed", "")
    started = context.journal.now()
    results, shortfalls = context.test()
    context.journal.record_tests(
        context.suite.command, started, results, failed=bool(shortfalls), notes=shortfalls
    )
    if shortfalls:
        return Judgement("; ".join(shortfalls), prompts.failure_report(results))
    return _ask_critic(context)


def _ask_critic(context: RepairContext) -> Judgement:
    started, diff = context.journal.now(), context.workspace.diff()
    try:
        verdict = context.review(diff)
    except ModelFailed as error:
        raise ModelFailed(f"the tests pass, but it could not review the patch: {error}") from error
    if not verdict.approved:
        context.partial_repairs.reject(git_patch(context.workspace))
    context.journal.record_review(started, diff, verdict.reason, approved=verdict.approved)
    fault = None if verdict.approved else f"the critic did not approve: {verdict.reason}"
    return Judgement(fault, verdict.reason)
