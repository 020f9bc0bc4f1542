"""A replay report in Markdown, for a pull request that changes the policy."""

from collections.abc import Iterable, Iterator

from replay_tui.core.base.markdown import code, escaped
from replay_tui.core.base.times import short_date
from replay_tui.loop.replay import wording
from replay_tui.loop.replay.comparison import pair_up, setting_changes
from replay_tui.loop.replay.report import Report, Tally

_COUNTS = ("findings", "approved", "rejected", "unjudged", "regressed", "held")
_SPARKLINE_WIDTH = 40
_CALLS_LISTED = 20


def as_markdown(report: Report) -> str:
    return "\n".join(_lines(report))


def _lines(report: Report) -> Iterator[str]:
    old, new = report.incumbent, report.candidate
    yield f"## {wording.verdict_word(report)}: {escaped(wording.verdict_reason(report))}\n"
    facts = (wording.span(report), wording.basis(report), code(report.report_id))
    yield " · ".join(filter(None, facts)) + "\n"
    top = max((*old.queue_per_step, *new.queue_per_step), default=0)
    width = min(report.steps, _SPARKLINE_WIDTH)
    queues = (
        f"{wording.sparkline(sizes, top, width)} peak {max(sizes, default=0)}"
        for sizes in (old.queue_per_step, new.queue_per_step)
    )
    settings = (
        (
            escaped(f"{analyzer}.{name}"),
            *(escaped(wording.setting_value(value)) for value in values),
        )
        for analyzer, name, *values in setting_changes(old.config, new.config)
    )
    yield from _table(("", "Incumbent", "Candidate"), [*settings, ("queue", *queues)])
    tallies = {"**total**": (old.total, new.total)} | {
        escaped(name): (tally, new.per_analyzer[name])
        for name, tally in old.per_analyzer.items()
        if tally.findings or new.per_analyzer[name].findings
    }
    yield from _table(
        ("Incumbent → candidate", *_COUNTS),
        ((name, *_changes(*both)) for name, both in tallies.items()),
    )
    differing = [
        (
            f"**{wording.DIFFERENCES[p.difference]}**",
            short_date(p.finding.at),
            escaped(p.finding.summary),
            wording.standing(p.finding),
        )
        for p in pair_up(old.findings, new.findings)
        if p.difference != "shared"
    ]
    yield from _table(("Difference", "When", "Finding", "Review"), differing) if differing else ()
    yield from _guards(report)
    yield escaped(wording.not_replayed(report), 2000)


def _guards(report: Report) -> Iterator[str]:
    guards = list(wording.guards_of(report))
    for name, guard in guards:
        yield f"**{escaped(name)}** {wording.guard_summary(guard)}.\n"
        latest = guard.calls[-_CALLS_LISTED:]
        rows = ((short_date(call.at), escaped(call.example), call.fate) for call in latest)
        yield from _table(("When", "Latest calls", "Then"), rows) if latest else ()
    yield from [f"{wording.GUARD_CAVEAT}\n"] if guards else []


def _changes(old: Tally, new: Tally) -> Iterator[str]:
    for before, after in ((getattr(old, name), getattr(new, name)) for name in _COUNTS):
        yield str(before) if before == after else f"{before} → **{after}**"


def _table(header: tuple[str, ...], rows: Iterable[Iterable[str]]) -> Iterator[str]:
    for cells in (header, ["---"] * len(header), *rows):
        yield f"| {' | '.join(cells)} |"
    yield ""
