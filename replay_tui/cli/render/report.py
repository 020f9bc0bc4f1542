"""A replay report as text: side by side for a terminal."""

from collections.abc import Iterator

from replay_tui.api.results.loop import (
    JudgedFinding,
    Pair,
    Report,
    pair_up,
    setting_changes,
    wording,
)
from replay_tui.api.text import one_line, short_date
from replay_tui.cli.output import dim, styled
from replay_tui.cli.render.columns import Columns, fitted

_CALLS_LISTED = 10


def side_by_side(report: Report) -> Iterator[str]:
    columns, arms = Columns(), (report.incumbent, report.candidate)
    row, column, rule = columns.row, columns.width, dim(columns.rule)
    verdict = styled(wording.verdict_word(report), bold=True)
    yield f"{verdict}: {one_line(wording.verdict_reason(report))}."
    yield dim(" · ".join(filter(None, (wording.span(report), wording.basis(report)))))
    yield ""
    yield styled(row("Incumbent", "Candidate"), bold=True)
    yield rule
    for analyzer, setting, *values in setting_changes(arms[0].config, arms[1].config):
        yield row(*(one_line(f"{analyzer}.{setting} = {wording.setting_value(v)}") for v in values))
    totals = [arm.total for arm in arms]
    yield row(
        *(f"findings {t.findings}  approved {t.approved}  rejected {t.rejected}" for t in totals)
    )
    yield row(*(f"unjudged {t.unjudged}  regressed {t.regressed}  held {t.held}" for t in totals))
    for name, before in arms[0].per_analyzer.items():
        tallies = before, arms[1].per_analyzer[name]
        if any(tally.findings for tally in tallies):
            counts = (f"{t.findings}: ✓ {t.approved} ✗ {t.rejected}" for t in tallies)
            yield dim(row(*(f"  {one_line(name)} {each}" for each in counts)))
    top = max((size for arm in arms for size in arm.queue_per_step), default=0)
    yield row(*(f"queue {wording.sparkline(arm.queue_per_step, top, column - 6)}" for arm in arms))
    if pairs := pair_up(arms[0].findings, arms[1].findings):
        yield rule
        yield from (row(*(_cell(pair, side, column) for side in pair)) for pair in pairs)
    yield ""
    yield from _guards(report, 2 * column)
    yield one_line(wording.not_replayed(report), 2000)


def _guards(report: Report, width: int) -> Iterator[str]:
    guards = list(wording.guards_of(report))
    for name, guard in guards:
        yield f"{styled(one_line(name), bold=True)} {wording.guard_summary(guard)}."
        for call in guard.calls[-_CALLS_LISTED:]:
            start = f"  {call.step.removeprefix('node_')[:8]} {short_date(call.at):6} {call.fate:7}"
            yield f"{dim(start)} {one_line(call.example, max(width - len(start), 20))}"
        if len(guard.calls) > _CALLS_LISTED:
            yield dim(f"  These are the latest {_CALLS_LISTED}. --json lists all.")
    if guards:
        yield dim(wording.GUARD_CAVEAT)
        yield ""


def _cell(pair: Pair, finding: JudgedFinding | None, width: int) -> str:
    if finding is None:
        return wording.DIFFERENCES[pair.difference]
    start = f"{finding.short_id} {short_date(finding.at):6} {one_line(wording.title(finding))}"
    return f"{fitted(start, width - 10)} {wording.standing(finding):>9}"
