"""The short answer of an impact, as the Impact tab shows it."""

from collections.abc import Iterator
from functools import partial

from rich.cells import cell_len
from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from replay_tui.api.glyphs import GRADE_GLYPHS
from replay_tui.api.results.impact import Impact, Row, Section
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import one_line
from replay_tui.tui.highlight import ROLES
from replay_tui.tui.render.parts import OneLine, fitted, step_text
from replay_tui.tui.render.safe import plain
from replay_tui.tui.themes import BOLD, Palette

_WIDEST_LEAD = 28


def short_answer_page(
    snapshot: Snapshot, impact: Impact, palette: Palette
) -> Iterator[RenderableType]:
    for section in impact.summary().sections():
        yield plain(section.title, BOLD if section.rows else "")
        yield from _rows(snapshot, section, palette)
        if section.more:
            yield Text(f"  {section.more}", palette.muted)
    yield Text(f"\nA grades every later step: {impact.sentence()}", palette.muted)


def uses_written_by(impact: Impact, step_id: str, palette: Palette) -> Iterator[RenderableType]:
    """Draw the lines of today's code that a later step wrote, and that use the target's names."""
    uses = impact.short_answer.uses if impact.short_answer else ()
    own = {(use.path, use.line): use for use in uses if use.step == step_id}
    if own:
        yield Text("Its uses in today's code", BOLD)
    for use in own.values():
        place = Row(path=use.path, text=str(use.line), note="a guess" if use.is_guess else "")
        yield OneLine(partial(_place_row, place, 0, palette))
        yield OneLine(partial(fitted, plain(f"    {one_line(use.text)}", palette.muted)))


def _rows(snapshot: Snapshot, section: Section, palette: Palette) -> Iterator[RenderableType]:
    widest = max((cell_len(one_line(row.lead)) for row in section.rows), default=0)
    names = [one_line(snapshot.short_name(row.step)) if row.step else "" for row in section.rows]
    for row, name in zip(section.rows, names, strict=True):
        if row.step:
            padded = name.ljust(max(map(len, names)))
            yield OneLine(partial(_step_row, snapshot, row, padded, palette))
        elif widest or row.path:
            yield OneLine(partial(_place_row, row, widest, palette))
        else:
            # A command is of no use in part, so it wraps.
            yield Padding(plain(row.text), (0, 0, 0, 2))


def _step_row(snapshot: Snapshot, row: Row, name: str, palette: Palette, width: int) -> Text:
    grade = row.grade or "likely"
    sign = (GRADE_GLYPHS[grade], getattr(palette, ROLES[grade]))
    start = Text.assemble("  ", sign, (f" {name} ", palette.muted))
    note, room = f"  {one_line(row.note)}", width - start.cell_len
    step = step_text(snapshot[row.step or ""], palette, max(room - cell_len(note), room * 3 // 5))
    return fitted(Text.assemble(start, step, (note, palette.muted)), width)


def _place_row(row: Row, widest: int, palette: Palette, width: int) -> Text:
    text = Text("  ")
    if widest:
        lead_width = min(widest, _WIDEST_LEAD, width // 3)
        text += fitted(plain(one_line(row.lead), palette.accent), lead_width, pad=True) + "  "
    rest = plain(f":{row.text}" if row.path else one_line(row.text))
    note = (("  " if rest else "") + one_line(row.note) if row.note else "", palette.muted)
    room = width - text.cell_len - rest.cell_len - cell_len(note[0])
    return fitted(Text.assemble(text, _shortened(one_line(row.path), room), rest, note), width)


def _shortened(path: str, room: int) -> str:
    """Drop a path's first folders until it fits."""
    parts = path.split("/")
    forms = [path, *("/".join(["…", *parts[index:]]) for index in range(1, len(parts)))]
    return next((form for form in forms if cell_len(form) <= room), forms[-1])
