"""The short answer of an impact, as the Impact tab shows it."""

from functools import partial

from rich.cells import cell_len
from rich.console import Group
from rich.table import Table
from rich.text import Text

from replay_tui.api.results.impact import Impact, Row, Section
from replay_tui.api.text import one_line
from replay_tui.tui.render.parts import OneLine, Page, SideBySide, fitted, without_first_folders
from replay_tui.tui.render.safe import plain
from replay_tui.tui.themes import BOLD, Palette

_WIDEST_LEAD = 28
_NARROWEST_PAIR = 110


def short_answer_page(impact: Impact, palette: Palette) -> Page:
    """Draw today's code beside what to do about it. The changes are rows of the tree."""
    summary = impact.summary()
    sides = (
        Group(*(part for section in sections for part in _section(section, palette)))
        for sections in (summary.code_sections(), summary.follow_up_sections())
    )
    yield SideBySide(*sides, narrowest=_NARROWEST_PAIR)
    yield Text(f"Press A for every later step: {impact.sentence()}", palette.muted)


def uses_written_by(impact: Impact, step_id: str, palette: Palette) -> Page:
    """Draw the lines of today's code that a later step wrote, and that use the target's names."""
    uses = impact.short_answer.uses if impact.short_answer else ()
    own = {(use.path, use.line): use for use in uses if use.step == step_id}
    if own:
        yield Text("Its uses in today's code", BOLD)
    for use in own.values():
        place = Row(path=use.path, text=str(use.line), note="a guess" if use.is_guess else "")
        yield OneLine(partial(_place_row, place, 0, palette))
        yield OneLine(partial(fitted, plain(f"    {one_line(use.text)}", palette.muted)))


def _section(section: Section, palette: Palette) -> Page:
    rows = [row for row in section.rows if not row.step]
    above = ", listed above" if len(rows) < len(section.rows) else ""
    yield Text.assemble((section.title, BOLD), (above, palette.muted))
    widest = max((cell_len(one_line(row.lead)) for row in rows), default=0)
    for row in rows:
        if widest or row.path:
            yield OneLine(partial(_place_row, row, widest, palette))
        else:
            # A command is of no use in part, so it wraps.
            command = Table.grid()
            command.add_column(style=palette.muted, no_wrap=True)
            command.add_column(overflow="fold")
            command.add_row("  $ ", plain(row.text))
            yield command
    if section.more and rows:
        yield Text(f"  {section.more}", palette.muted)


def _place_row(row: Row, widest: int, palette: Palette, width: int) -> Text:
    text = Text("  ")
    if widest:
        lead_width = min(widest, _WIDEST_LEAD, width // 3)
        text += fitted(plain(one_line(row.lead), palette.accent), lead_width, pad=True) + "  "
    rest = plain(f":{row.text}" if row.path else one_line(row.text))
    note = (("  " if rest else "") + one_line(row.note) if row.note else "", palette.muted)
    room = width - text.cell_len - rest.cell_len - cell_len(note[0])
    path = without_first_folders(one_line(row.path), room)
    return fitted(Text.assemble(text, path, rest, note), width)
