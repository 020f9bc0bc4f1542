"""Findings, passes and reviews, as lines and as JSON."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from replay_tui.api.results.loop import Finding, FindingCost, PassResult
from replay_tui.api.results.memory import Event
from replay_tui.api.text import count_of, one_line, short_date
from replay_tui.cli.output import dim, styled

_SEVERITY_COLOURS = {"high": "red", "medium": "yellow", "low": "blue"}
_INDENT = " " * 18
_Costs = dict[str, FindingCost]


def findings_json(findings: Iterable[Finding], costs: _Costs) -> list[dict[str, Any]]:
    return [finding.to_json() | {"cost": costs[finding.id].to_json()} for finding in findings]


def finding_lines(findings: Iterable[Finding], costs: _Costs) -> Iterator[str]:
    for finding in findings:
        severity = styled(finding.severity.ljust(6), fg=_SEVERITY_COLOURS[finding.severity])
        cost = costs[finding.id]
        yield f"{dim(finding.short_id)}  {severity}  {one_line(finding.summary)}"
        yield _INDENT + dim(f"last on {short_date(cost.last_at)} · {cost.sentence()}")
        yield from (_INDENT + dim(one_line(example, 300)) for example in finding.examples)
        if finding.suggestion:
            yield f"{_INDENT}→ {one_line(finding.suggestion, 300)}"


def pass_lines(result: PassResult, costs: _Costs) -> Iterator[str]:
    if not result.ran:
        yield "A pass ran recently, so nothing was done."
        return
    if result.policy_change:
        yield one_line(result.policy_change, 600)
    yield f"{count_of(len(result.findings), 'new finding')}."
    yield from finding_lines(result.findings, costs)
    for outcome, findings in (("Regressed", result.regressed), ("Held", result.held)):
        yield from (f"{outcome}: {one_line(finding.summary)}" for finding in findings)


def review_lines(events: Sequence[Event]) -> Iterator[str]:
    yield one_line(events[0].summary)
    if len(events) > 1:
        ids = " ".join(event.subject_id.removeprefix("finding_")[:8] for event in events)
        yield f"{len(events)} findings: {dim(ids)}"
