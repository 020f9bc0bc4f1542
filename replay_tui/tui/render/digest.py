"""The page for a heading of the run list: its digest."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.style import Style
from rich.table import Table
from rich.text import Text

from replay_tui.api.glyphs import CONCERN_GLYPHS
from replay_tui.api.results.digest import Concern, Digest, Week
from replay_tui.api.results.history import Group
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import count_of, dollars, one_line, short_date
from replay_tui.tui.render.parts import Page, heading
from replay_tui.tui.render.safe import plain
from replay_tui.tui.themes import BOLD, Palette

_BARS = "▁▂▃▄▅▆▇█"
_MOST_DAYS = 31
_MOST_WEEKS = 4


@dataclass(frozen=True)
class DigestPage:
    title: str
    digest: Digest
    weeks: Sequence[Week] = ()

    def draw(self, palette: Palette) -> Page:
        digest = self.digest
        yield plain(self.title, palette.primary + BOLD)
        yield Text(" · ".join(digest.facts()))
        if len(digest.cost_by_day) > 1:
            yield _bars(digest, palette)
        if digest.attention:
            yield heading("Needs a look", palette)
            yield _concerns(digest.attention, palette)
            unlisted = digest.more_attention
            more = f"{unlisted:,} more are not listed. " if unlisted else ""
            yield Text(f"{more}Press a to go to each in turn.", palette.muted)
        if self.weeks:
            yield heading("By week", palette)
            yield _weeks(self.weeks, palette)
        if digest.branches:
            yield heading("By branch", palette)
        for work in digest.branches:
            figures = count_of(len(work.runs), "run"), dollars(work.total.cost_usd)
            yield _line(one_line(work.name), " · ".join(filter(None, figures)), Style())
            yield from (_line(f"  {one_line(title)}", "", palette.muted) for title in work.titles)
        for note in digest.notes:
            yield plain(f"\n{note}", palette.muted)

    def copyable(self) -> tuple[str, str]:
        return self.digest.to_markdown(), "the digest, as Markdown"


def read_digest_page(snapshot: Snapshot, group: Group) -> DigestPage:
    """Digest a group's runs. For the whole project, that is its latest week."""
    digest = snapshot.digest_of(group)
    if digest.since:
        return DigestPage(digest.span, digest, snapshot.latest_weeks(_MOST_WEEKS))
    return DigestPage("The runs listed" if group.kind == "project" else group.title, digest)


def _bars(digest: Digest, palette: Palette) -> Text:
    days = list(digest.cost_by_day)[-_MOST_DAYS:]
    costs = [digest.cost_by_day[day] for day in days]
    top = max(costs)
    bars = "".join(_BARS[round(cost / top * (len(_BARS) - 1))] if cost else " " for cost in costs)
    caption = f" by day from {short_date(days[0])}, up to {dollars(top)}"
    return Text.assemble((bars, palette.secondary), (caption, palette.muted))


def _concerns(concerns: Sequence[Concern], palette: Palette) -> Table:
    styles = {"failing_run": palette.error + BOLD, "open_fix": palette.accent}
    table = _grid(3, wide=2)
    for index, concern in enumerate(concerns):
        link = Style(meta={"@click": f"screen.look({index})"})
        table.add_row(
            Text(f"F{index + 1}", palette.secondary + link),
            Text(CONCERN_GLYPHS[concern.kind], styles.get(concern.kind, palette.warning)),
            Text(one_line(concern.title), link),
        )
        table.add_row("", "", Text(one_line(concern.reason), palette.muted))
    return table


def _weeks(weeks: Sequence[Week], palette: Palette) -> Table:
    table = _grid(4, wide=3)
    table.padding = 0, 2
    table.columns[1].justify = table.columns[2].justify = "right"
    for week in weeks:
        most = f"most on {one_line(week.costliest_branch)}" if week.costliest_branch else ""
        table.add_row(
            short_date(week.monday),
            count_of(len(week.total.runs), "run"),
            dollars(week.total.cost_usd),
            Text(most, palette.muted),
        )
    return table


def _line(left: str, right: str, style: Style) -> Table:
    table = _grid(2, wide=0)
    table.add_row(Text(left, style), Text(right, style))
    return table


def _grid(columns: int, wide: int) -> Table:
    """Make a table as wide as the pane, in which one column takes what the others leave."""
    table = Table.grid(padding=(0, 1), expand=True)
    for index in range(columns):
        table.add_column(no_wrap=True, overflow="ellipsis", ratio=1 if index == wide else None)
    return table
