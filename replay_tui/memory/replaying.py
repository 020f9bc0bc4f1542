"""Did the fix last? An audit's checks, run again in a throwaway checkout."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Literal

from replay_tui.core.base.jsontext import Json, as_text
from replay_tui.core.base.text import one_line
from replay_tui.core.execution.environment import run_in_throwaway
from replay_tui.core.execution.sandbox import why_no_sandbox
from replay_tui.core.execution.settings import load_environment_settings
from replay_tui.core.model.events import Event
from replay_tui.core.repository.git import commit_named
from replay_tui.core.repository.source import source_identity
from replay_tui.memory.audits import Audit
from replay_tui.memory.checks import check_events, false_assumptions, is_known_form, variables_in
from replay_tui.memory.event_stores import EventStores
from replay_tui.memory.preconditions import Against, missing_for, source_part, stale_causes
from replay_tui.memory.recording import record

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
class Check:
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
    checks: tuple[Check, ...] = ()
    sandbox: str | None = None
    """`bubblewrap`, or why there is none."""
    can_run: bool = False
    """Nothing stands in the way but that it was not asked to run."""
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
    if not events or not all(is_known_form(event.check) for event in events):
        reason = (
            "A check is in a form that this release does not know."
            if events
            else "The audit has no check."
        )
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
    done: list[Check] = []
    for event, check in zip(events, checks, strict=True):
        ran, why_blocked = _run(stores, event, check, against, timeout, obstacle is None)
        done.append(ran)
        if why_blocked:
            return Replay("blocked_replay", why_blocked, (*done, *checks[len(done) :]), sandbox)
    result = replace(_verdict(done), sandbox=sandbox)
    recorded = _record(stores, audit, events, result, against, now)
    return replace(result, reason=recorded[0].summary, events=tuple(recorded))


def _check(event: Event, assume: Mapping[str, str]) -> Check:
    recorded = event.check or {}
    assumptions = {key: as_text(value) for key, value in event.environment.items()} | dict(assume)
    return Check(event.event_id, recorded["command"], recorded["exit_code"], assumptions)


def _run(
    stores: EventStores,
    event: Event,
    check: Check,
    against: Against,
    timeout: float,
    sandboxed: bool,
) -> tuple[Check, str]:
    """Run one check in a throwaway checkout. Give its outcome, and what blocked it, if anything."""
    root, name = stores.store.root, one_line(check.command, 60)
    commit = commit_named(root, source_part(event, "commit")) if against == "original" else None
    patch = (stores.body(source_part(event, "patch")) if commit else None) or b""
    ran = run_in_throwaway(
        root,
        load_environment_settings(stores.store),
        check.command,
        commit=commit,
        patch=patch,
        timeout=timeout,
        sandboxed=sandboxed,
        variables=variables_in(check.assumptions),
    )
    check = replace(check, ended=ran.exit_code, output=ran.output[-_OUTPUT_SHOWN:])
    return check, f"`{name}` could not run: {ran.trouble}" if ran.trouble else ""


def _verdict(checks: list[Check]) -> Replay:
    for check in checks:
        if check.ended != check.exit_code:
            reason = (
                f"`{one_line(check.command, 60)}` exited with {check.ended}, "
                f"not {check.exit_code} as recorded."
            )
            return Replay("changed_result", reason, tuple(checks))
    return Replay("same_result", "Every check ended as recorded.", tuple(checks))


def _shows_the_defect(events: list[Event], checks: tuple[Check, ...]) -> bool | None:
    """Tell whether the checks, as they ended now, show the defect.

    A check that failed shows the defect, and one on a resolution shows it gone. One that passed
    shows the defect only if there is no other. The answer is None if a check now fails in another
    way, as when its test file is missing.
    """
    of_the_fix = [
        c
        for e, c in zip(events, checks, strict=True)
        if e.event_type == "resolution" and not c.exit_code
    ]
    failed = [check for check in checks if check.exit_code]
    if any(check.ended for check in of_the_fix) or any(c.ended == c.exit_code for c in failed):
        return True
    if failed or of_the_fix:
        return None if any(check.ended for check in failed) else False
    return all(check.ended == check.exit_code for check in checks)


def _record(
    stores: EventStores,
    audit: Audit,
    events: list[Event],
    result: Replay,
    against: Against,
    now: datetime,
) -> list[Event]:
    reproduced = _shows_the_defect(events, result.checks)
    today = source_identity(stores.store.root)
    is_old = against == "original" and any(
        e.subject_kind == "fix"
        or (commit_named(stores.store.root, source_part(e, "commit")), source_part(e, "changes"))
        != (today["commit"], today.get("changes", ""))
        for e in events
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
