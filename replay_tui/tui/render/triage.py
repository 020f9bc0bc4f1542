"""The rows of the Fixes screen."""

from rich.text import Text

from replay_tui.api.results.impact import Item, Triage
from replay_tui.api.results.nodes import Node
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import one_line
from replay_tui.tui.render.parts import fitted, spread, step_text
from replay_tui.tui.render.reasons import grade_text
from replay_tui.tui.themes import BOLD, Palette

_BAR_WIDTH = 10
_DEEPEST = 4
_ROOM_FOR_REASONS = 90
_VERDICTS = {
    "fixed": ("✓ fixed", "success"),
    "open": ("○ open", "muted"),
    "keep": ("✓ keep", "success"),
    "redo": ("↻ redo", "warning"),
    "done": ("✓ done", "success"),
    "dismiss": ("– dismiss", "muted"),
}


def progress_note(triage: Triage, palette: Palette) -> Text:
    return (
        Text(f"{triage.open} to do", palette.accent)
        if triage.open
        else Text("✓ settled", palette.success)
    )


def fix_row(triage: Triage, palette: Palette, width: int) -> Text:
    total = len(triage.items)
    filled = _BAR_WIDTH * (total - triage.open) // total if total else _BAR_WIDTH
    bar = Text.assemble(
        ("━" * filled, palette.success), ("─" * (_BAR_WIDTH - filled), palette.faint)
    )
    note = progress_note(triage, palette)
    note.align("right", len("9999 to do"))
    label = Text(f" {one_line(triage.fix.label)}", BOLD if triage.open else palette.muted)
    return spread(label, bar + note, width)


def item_row(snapshot: Snapshot, fix: Node, item: Item, palette: Palette, width: int) -> Text:
    word, role = _VERDICTS[item.standing]
    lead = Text.assemble(
        " ", (f"{word:10}", getattr(palette, role)), grade_text(item.step.grade, palette), " "
    )
    name = Text(f"{one_line(snapshot.short_name(item.step.id), 12):12} ", palette.muted)
    reason = Text(one_line(item.note or item.step.reasons[0].detail), palette.muted)
    if width < _ROOM_FOR_REASONS:
        number = snapshot.number_beside(item.step.id, fix.fix_of)
        name, reason = Text(f"{number:>7} ", palette.muted), Text()
    reason = reason and fitted(reason, width * 3 // 10, pad=True)
    if item.depth:
        name += Text(f"{'  ' * (min(item.depth, _DEEPEST) - 1)}└ ", palette.muted)
    room = width - lead.cell_len - name.cell_len
    step = step_text(
        snapshot[item.step.id], palette, room - (reason.cell_len + 2 if reason else 0), aligned=True
    )
    return Text.assemble(
        lead, name, spread(step if item.is_open else Text(step.plain, palette.muted), reason, room)
    )
