"""One row of the History tree."""

from dataclasses import dataclass

from rich.style import Style
from rich.text import Text

from replay_tui.api.results.history import Outline, Place
from replay_tui.api.results.nodes import went_wrong
from replay_tui.api.text import count_of, one_line
from replay_tui.tui.highlight import Highlight, Mark
from replay_tui.tui.render.parts import fitted, spread, step_text, underline
from replay_tui.tui.render.run_rows import RunColumns, group_row
from replay_tui.tui.render.triage import progress_note
from replay_tui.tui.state import State
from replay_tui.tui.themes import BOLD, Palette

_DEEPEST_INDENT = 10
_ROOM_FOR_REASONS = 56
_WORD_WIDTH = 10


@dataclass(frozen=True)
class Tree:
    """What every row of the tree is drawn from."""

    state: State
    outline: Outline
    columns: RunColumns
    highlight: Highlight | None


def tree_row(tree: Tree, place: Place, is_folded: bool, palette: Palette, width: int) -> Text:
    row, highlight = tree.outline[place], tree.highlight
    if row.group:
        lead = Text("▸ " if is_folded else "", palette.muted)
        return Text.assemble(lead, group_row(row.group, palette, width - lead.cell_len))
    arrow = "▸" if is_folded else "▾" if tree.outline.has_children(place) else " "
    lead = Text("  " * min(row.depth, _DEEPEST_INDENT) + f"{arrow} ", palette.muted)
    room = width - lead.cell_len
    if row.kind == "run":
        run = tree.state.snapshot.listed_runs[row.id]
        return Text.assemble(lead, tree.columns.row(run, palette, room))
    if row.kind == "node":
        mark = highlight.marks.get(row.id) if highlight else None
        note = _mark(mark, palette, width) if mark else _note(tree, place, is_folded, palette)
        step = _node(tree, place, palette, room - (note.cell_len + 2 if note else 0))
        if highlight and (mark is None or mark.is_minor):
            step = Text(step.plain, palette.muted if mark else palette.faint)
        text = Text.assemble(lead, spread(step, note, room))
        return underline(text, highlight.words, palette) if highlight and mark else text
    return Text.assemble(lead, fitted(_aside(tree, place, palette), room))


def _node(tree: Tree, place: Place, palette: Palette, width: int) -> Text:
    snapshot, row = tree.state.snapshot, tree.outline[place]
    node, number = snapshot[row.id], snapshot.number(row.id)
    is_numbered = number is not None and bool(node.run)
    fixed = snapshot.get(node.fix_of)
    is_among_steps = node.kind == "message" or (
        node.kind == "prompt" and not tree.outline.has_children(place) and row.depth > 1
    )
    start = ""
    if is_numbered or is_among_steps or (fixed and fixed.run):
        digits = max(len(str(snapshot.last_number((fixed or node).run))), 2)
        start = f"{number if is_numbered else '':>{digits}} "
    step = step_text(node, palette, width - len(start), aligned=True)
    return Text.assemble((start, palette.muted), step)


def _mark(mark: Mark, palette: Palette, row_width: int) -> Text:
    """Draw a mark equally wide on every row, so that words and reasons form columns."""
    style: Style = getattr(palette, mark.role)
    text = Text(
        mark.word and mark.word.ljust(_WORD_WIDTH), style if mark.is_minor else style + BOLD
    )
    if not mark.reason or row_width < _ROOM_FOR_REASONS:
        return text
    reason = (one_line(mark.reason), palette.faint if mark.is_minor else palette.muted)
    return fitted(Text.assemble(text, " " if text else "", reason), row_width * 9 // 20, pad=True)


def _note(tree: Tree, place: Place, is_folded: bool, palette: Palette) -> Text:
    snapshot, row = tree.state.snapshot, tree.outline[place]
    if snapshot[row.id].is_fix:
        triage = tree.state.triage.get(row.id)
        return progress_note(triage, palette) if triage else Text()
    if not is_folded:
        return Text()
    inside = [snapshot[r.id] for r in tree.outline.below(place) if r.kind == "node"]
    failed = sum(map(went_wrong, inside))
    note = Text(count_of(len(inside), "step"), palette.muted)
    return note.append(f" · {failed} failed", palette.error) if failed else note


def _aside(tree: Tree, place: Place, palette: Palette) -> Text:
    snapshot, row = tree.state.snapshot, tree.outline[place]
    node = snapshot[row.id]
    if row.kind == "reference":
        return Text(f"→ joins {one_line(node.label)}", palette.muted)
    size = sum(inner.kind == "node" for inner in tree.outline.below(place))
    name = "rewound" if node.kind == "prompt" else "branch"
    return Text.assemble((name, palette.warning), (f" · {count_of(size, 'step')}", palette.muted))
