"""The rows and the page of the Findings screen."""

from rich.text import Text

from replay_tui.api.results.loop import Finding, FindingCost, JudgedFinding, wording
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import count_of, long_time, one_line, short_date
from replay_tui.tui.render.parts import Page, facts_table, heading, spread, step_text
from replay_tui.tui.render.report import standing_style
from replay_tui.tui.render.safe import plain
from replay_tui.tui.themes import BOLD, Palette

_SEVERITIES = {
    "high": ("▲ high", "error"),
    "medium": ("◆ medium", "warning"),
    "low": ("▽ low", "secondary"),
}
_ROOM_FOR_THE_ANALYZER = 100
_LONGEST_NAME = 16


def finding_row(
    finding: Finding, cost: FindingCost, is_marked: bool, palette: Palette, width: int
) -> Text:
    word, role = _SEVERITIES[finding.severity]
    mark = Text("● " if is_marked else "  ", palette.accent)
    lead, summary = (
        Text(f"{word:12}", getattr(palette, role) + BOLD),
        Text(one_line(finding.summary)),
    )
    if isinstance(finding, JudgedFinding):
        standing = wording.standing(finding)
        sign = {"rejected": "✗", "regressed": "↺"}.get(standing, "✓")
        lead = Text(f"{sign} {standing:10}", standing_style(standing, palette))
        summary.stylize(palette.muted)
    analyzer = f"{one_line(finding.analyzer, 18):19}" if width >= _ROOM_FOR_THE_ANALYZER else ""
    return spread(
        Text.assemble(mark, lead, summary),
        Text(f"{analyzer}{short_date(cost.last_at):6}", palette.muted),
        width,
    )


def finding_page(snapshot: Snapshot, finding: Finding, cost: FindingCost, palette: Palette) -> Page:
    yield plain(finding.summary, BOLD)
    yield plain(f"Last on {long_time(cost.last_at)} · {cost.sentence()}", palette.muted)
    if finding.examples:
        yield Text()
        yield facts_table(map(_name_and_quote, finding.examples), palette)
    if finding.suggestion:
        yield plain(f"\n→ {finding.suggestion}", palette.secondary)
    if isinstance(finding, JudgedFinding) and finding.note:
        yield plain(f"Your note: {finding.note}", palette.accent)
    yield heading(f"Evidence: {count_of(len(finding.evidence), 'step')}", palette)
    for step in filter(None, map(snapshot.get, finding.evidence)):
        name = f"{short_date(step.created_at):7}{one_line(snapshot.short_name(step.id)):13}"
        yield Text.assemble(
            (name, palette.muted), step_text(step, palette), no_wrap=True, overflow="ellipsis"
        )
    facts = {
        "id": finding.short_id,
        "analyzer": finding.analyzer,
        "key": finding.key,
        "raised": long_time(finding.at),
    }
    yield Text()
    yield facts_table(facts.items(), palette)


def _name_and_quote(example: str) -> tuple[str, str]:
    name, colon, quote = example.partition(": ")
    return (name, quote) if colon and len(name) <= _LONGEST_NAME else ("", example)
