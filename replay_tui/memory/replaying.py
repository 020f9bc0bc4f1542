"""Did the fix last? An audit's checks, run again in a throwaway checkout."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Literal

from replay_tui.core.base.jsontext import Json, as_text
from replay_tui.core.execution.sandbox import why_no_sandbox
from replay_tui.core.model.events import Event
from replay_tui.core.repository.source import source_identity
from replay_tui.memory.audits import Audit
from replay_tui.memory.checks import (
    check_events,
    command_of,
    exit_code_of,
    false_assumptions,
    variables_in,
    why_invalid,
)
from replay_tui.memory.event_stores import EventStores
from replay_tui.memory.preconditions import Against, is_of_todays_source, missing_for, stale_causes
from replay_tui.memory.recording import record
from replay_tui.memory.rerunning import Rerun, Rerunner

CheckVerdict = Literal[
    "incompatible_contract",
    "missing_artifact",
    "stale_evidence",
    "blocked_replay",
    "changed_result",
    "same_result",
]
_FOUND = {True: "Reproduced", False: "Not reproduced", None: "Inconclusive"}
_OUTPUT_SHOWN = 4000


@dataclass(frozen=True)
class ReplayedCheck:
    """A command to run again. `exit_code` is as recorded, and `ended` as it was now, if it ran."""

    event_id: str
    command: str
    exit_code: int
    assumptions: dict[str, str]
    ended: int | None = None
    output: str = ""


@dataclass(frozen=True)
class Replay:
    """The verdict of replaying an audit's checks, and the reason for it."""

    verdict: CheckVerdict
    reason: str
    checks: tuple[ReplayedCheck, ...] = ()
    sandbox: str | None = None
    """`bubblewrap`, or why there is none."""
    can_run: bool = False
    """Whether this is only a preview, and the checks would run if asked to."""
    events: tuple[Event, ...] = field(default=(), repr=False)

    def to_json(self) -> Json:
        return vars(self) | {
            "checks": list(map(asdict, self.checks)),
            "events": [e.to_json() for e in self.events],
        }


def replay_audit(
    stores: EventStores,
    audit: Audit,
    against: Against,
    assume: Mapping[str, str],
    *,
    run: bool,
    timeout: float,
    now: datetime,
) -> Replay:
    """Run the audit's checks if `run` is set and nothing is in the way, and record the result."""
    events = check_events(audit)
    if not events:
        return Replay("incompatible_contract", "The audit has no check.")
    for event in events:
        if fault := why_invalid(event.check or {}):
            way_out = f"Record one that supersedes {event.event_id}."
            reason = f"A check is in a form that this release does not know: {fault} {way_out}"
            return Replay("incompatible_contract", reason)
    checks = tuple(_check(event, assume) for event in events)
    if missing := next(missing_for(stores, audit, events, against), None):
        return Replay("missing_artifact", f"Absent, or failing its hash: {missing}.", checks)
    if stale := next(stale_causes(audit, events), None):
        return Replay("stale_evidence", stale, checks)
    if untrue := [fault for check in checks for fault in false_assumptions(check.assumptions)]:
        return Replay(
            "blocked_replay", f"An assumption is false: {untrue[0]}. --assume changes it.", checks
        )
    obstacle = why_no_sandbox()
    sandbox = f"none: {obstacle}" if obstacle else "bubblewrap"
    if not run:
        return Replay(
            "blocked_replay",
            "Nothing was run. Read the commands, then add --run.",
            checks,
            sandbox,
            can_run=True,
        )
    rerunner = Rerunner(stores, timeout, sandboxed=obstacle is None)
    reruns: list[Rerun] = []
    for event, check in zip(events, checks, strict=True):
        reruns.append(rerun := rerunner.rerun(event, against, variables_in(check.assumptions)))
        if rerun.obstacle:
            reason = f"{rerun.name} could not run: {rerun.obstacle}"
            return Replay("blocked_replay", reason, _as_they_ended(checks, reruns), sandbox)
    result = Replay(*_verdict(reruns), _as_they_ended(checks, reruns), sandbox)
    reproduced = _shows_the_defect(audit, events, reruns)
    recorded = _record(stores, audit, events, result, reproduced, against, now)
    return replace(result, reason=recorded[0].summary, events=tuple(recorded))


def _check(event: Event, assume: Mapping[str, str]) -> ReplayedCheck:
    assumptions = {key: as_text(value) for key, value in event.environment.items()} | dict(assume)
    return ReplayedCheck(event.event_id, command_of(event), exit_code_of(event), assumptions)


def _as_they_ended(
    checks: tuple[ReplayedCheck, ...], reruns: list[Rerun]
) -> tuple[ReplayedCheck, ...]:
    ended = (
        replace(check, ended=rerun.ran.exit_code, output=rerun.ran.output[-_OUTPUT_SHOWN:])
        for check, rerun in zip(checks, reruns, strict=False)
    )
    return (*ended, *checks[len(reruns) :])


def _verdict(reruns: list[Rerun]) -> tuple[CheckVerdict, str]:
    if difference := next(filter(None, (rerun.difference for rerun in reruns)), None):
        return "changed_result", difference
    unknown = (
        f" Nothing says how {rerun.name} failed then, so only its exit code was compared."
        for rerun in reruns
        if rerun.now and not rerun.then
    )
    return "same_result", "Every check ended as recorded." + next(unknown, "")


def _shows_the_defect(audit: Audit, events: list[Event], reruns: list[Rerun]) -> bool | None:
    """Tell whether the checks, as they ended now, show the defect. None if they cannot tell.

    If any check was recorded as failing, those decide: the defect is there if one fails as before.
    Otherwise a check recorded with a resolution shows it by failing now. Any other check was
    written to demonstrate the defect, and shows it by passing.
    """
    of_the_fix = [
        rerun
        for event, rerun in zip(events, reruns, strict=True)
        if event.event_type == "resolution" and not rerun.recorded_code
    ]
    if failed := [rerun for rerun in reruns if rerun.recorded_code]:
        # That some test fails is not enough to say that a fix did not last.
        is_fixed = audit.resolution == "fixed"
        if any(r.fails_as_before and not (is_fixed and r.may_be_other_tests) for r in failed):
            return True
        return None if any(rerun.ran.exit_code for rerun in (*failed, *of_the_fix)) else False
    if of_the_fix:
        return any(rerun.ran.exit_code for rerun in of_the_fix)
    return not any(rerun.ran.exit_code for rerun in reruns)


def _record(
    stores: EventStores,
    audit: Audit,
    events: list[Event],
    result: Replay,
    reproduced: bool | None,
    against: Against,
    now: datetime,
) -> list[Event]:
    """Record the replay as a `reproduction` event of the audit."""
    today = source_identity(stores.store.root)
    is_old = against == "original" and any(
        e.subject_kind == "fix" or not is_of_todays_source(stores, e) for e in events
    )
    ends = [{"command": check.command, "exit_code": check.ended} for check in result.checks]
    fields = {
        "audit_id": audit.id,
        "event_type": "reproduction",
        "subject": {"kind": "replay", "id": audit.id},
        "summary": f"{_FOUND[reproduced]} on the {against} source. {result.reason}",
        "claim_level": "REPRODUCED" if reproduced else None,
        "source_identity": events[0].source_identity if against == "original" else today,
        "environment": {k: v for check in result.checks for k, v in check.assumptions.items()},
        "visibility": "private" if any(e.visibility == "private" for e in events) else "project",
        "scope": next((e.scope for e in events if e.scope), ()),
        "data": {
            "verdict": result.verdict,
            "against": against,
            "reproduced": reproduced,
            "is_of_old_source": is_old,
            "sandbox": result.sandbox,
            "checks": ends,
        },
    }
    outputs = [check.output.encode() for check in result.checks if check.output]
    return record(stores.store, [fields], now, attachments=outputs)
