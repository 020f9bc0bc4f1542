"""The rows and the page of the Findings screen."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from replay_tui.core.base.text import count_of, one_line
from replay_tui.core.base.times import long_time, short_date
from replay_tui.core.graph.graph import Graph
from replay_tui.core.graph.naming import short_name
from replay_tui.loop.findings import Finding
from replay_tui.loop.replay import wording
from replay_tui.loop.replay.report import JudgedFinding
from replay_tui.tui.render.parts import facts_table, heading, spread, step_text
from replay_tui.tui.render.report import standing_style
from replay_tui.tui.render.safe import plain
from replay_tui.tui.themes import BOLD, Palette

_SEVERITIES = {
    "high": ("▲ high", "error"),
    "medium": ("◆ medium", "warning"),
    "low": ("▽ low", "secondary"),
}
_ROOM_FOR_THE_ANALYZER = 100


def finding_row(finding: Finding, palette: Palette, width: int) -> Text:
    word, role = _SEVERITIES[finding.severity]
    lead, summary = (
        Text(f" {word:12}", getattr(palette, role) + BOLD),
        Text(one_line(finding.summary)),
    )
    if isinstance(finding, JudgedFinding):
        standing = wording.standing(finding)
        sign = {"rejected": "✗", "regressed": "↺"}.get(standing, "✓")
        lead = Text(f" {sign} {standing:10}", standing_style(standing, palette))
        summary.stylize(palette.muted)
    analyzer = f"{one_line(finding.analyzer, 18):19}" if width >= _ROOM_FOR_THE_ANALYZER else ""
    return spread(
        Text.assemble(lead, summary),
        Text(f"{analyzer}{short_date(finding.at):6}", palette.muted),
        width,
    )


def finding_page(graph: Graph, finding: Finding, palette: Palette) -> Iterator[RenderableType]:
    yield plain(finding.summary, BOLD)
    if finding.suggestion:
        yield plain(finding.suggestion, palette.secondary)
    if isinstance(finding, JudgedFinding) and finding.note:
        yield plain(f"Your note: {finding.note}", palette.accent)
    yield heading(f"Evidence: {count_of(len(finding.evidence), 'step')}", palette)
    for step in filter(None, map(graph.get, finding.evidence)):
        name = f"{short_date(step.created_at):7}{one_line(short_name(graph, step.id)):13}"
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
