"""One row of the History tree."""

from rich.style import Style
from rich.text import Text

from replay_tui.api.results.history import Place
from replay_tui.api.results.nodes import went_wrong
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import count_of, one_line, short_date, short_duration, short_number
from replay_tui.tui.highlight import Highlight, Mark
from replay_tui.tui.render.parts import fitted, spread, step_text, underline
from replay_tui.tui.render.triage import progress_note
from replay_tui.tui.state import State
from replay_tui.tui.themes import BOLD, Palette

_DEEPEST_INDENT = 10
_ROOM_FOR_A_TITLE = 24
_ROOM_FOR_REASONS = 56
_WORD_WIDTH = 10


def tree_row(
    state: State,
    place: Place,
    is_folded: bool,
    highlight: Highlight | None,
    palette: Palette,
    width: int,
) -> Text:
    snapshot = state.snapshot
    row = snapshot.outline[place]
    arrow = "▸" if is_folded else "▾" if snapshot.outline.has_children(place) else " "
    lead = Text("  " * min(row.depth, _DEEPEST_INDENT) + f"{arrow} ", palette.muted)
    room = width - lead.cell_len
    if row.kind == "run":
        return Text.assemble(lead, _run(snapshot, row.id, palette, room))
    if row.kind == "node":
        mark = highlight.marks.get(row.id) if highlight else None
        note = _mark(mark, palette, width) if mark else _note(state, place, is_folded, palette)
        step = _node(snapshot, place, palette, room - (note.cell_len + 2 if note else 0))
        if highlight and (mark is None or mark.is_minor):
            step = Text(step.plain, palette.muted if mark else palette.faint)
        text = Text.assemble(lead, spread(step, note, room))
        return underline(text, highlight.words, palette) if highlight and mark else text
    return Text.assemble(lead, fitted(_aside(snapshot, place, palette), room))


def _run(snapshot: Snapshot, run_id: str, palette: Palette, width: int) -> Text:
    """Draw a run's title and facts. The least telling facts are dropped until the title fits."""
    run = snapshot.cached_summary(run_id)
    if run is None:
        return fitted(Text(f"{one_line(snapshot.short_run_name(run_id))} …", palette.faint), width)
    year = run.started_at.year
    date = short_date(run.started_at) + (
        "" if year == snapshot.run_totals.latest_year else f", {year}"
    )
    facts = {
        "agent": run.relation or one_line(run.agent, 20),
        "steps": count_of(run.steps, "step"),
        "files": count_of(len(run.files_changed), "file") if run.files_changed else "",
        "tokens": f"{short_number(run.tokens)} tokens" if run.tokens else "",
        "duration": short_duration(run.duration_ms) if run.duration_ms else "",
        "failed": f"{run.failed} failed" if run.failed else "",
        "date": "" if run.duration_ms is None else date.ljust(6),
    }
    ranked = ["date", "failed", "steps", "duration", "tokens", "files"]
    ranked.insert(2 if len(snapshot.run_totals.agents) > 1 else len(ranked), "agent")
    # The same facts are kept on every row, so the budget is by rank and not by this row's text.
    kept = ranked[: max((width - _ROOM_FOR_A_TITLE) // 11, 1)]
    shown = [
        Text(text, palette.error if name == "failed" else palette.muted)
        for name, text in facts.items()
        if text and name in kept
    ]
    title = Text(one_line(run.title), BOLD)
    return spread(title, Text(" · ", palette.faint).join(shown), width)


def _node(snapshot: Snapshot, place: Place, palette: Palette, width: int) -> Text:
    row = snapshot.outline[place]
    node, number = snapshot[row.id], snapshot.number(row.id)
    is_numbered = number is not None and bool(node.run)
    fixed = snapshot.get(node.fix_of)
    is_among_steps = node.kind == "message" or (
        node.kind == "prompt" and not snapshot.outline.has_children(place) and row.depth > 1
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


def _note(state: State, place: Place, is_folded: bool, palette: Palette) -> Text:
    snapshot = state.snapshot
    row = snapshot.outline[place]
    if snapshot[row.id].is_fix:
        triage = state.triage.get(row.id)
        return progress_note(triage, palette) if triage else Text()
    if not is_folded:
        return Text()
    inside = [snapshot[r.id] for r in snapshot.outline.below(place) if r.kind == "node"]
    failed = sum(map(went_wrong, inside))
    note = Text(count_of(len(inside), "step"), palette.muted)
    return note.append(f" · {failed} failed", palette.error) if failed else note


def _aside(snapshot: Snapshot, place: Place, palette: Palette) -> Text:
    row = snapshot.outline[place]
    node = snapshot[row.id]
    if row.kind == "reference":
        return Text(f"→ joins {one_line(node.label)}", palette.muted)
    size = sum(inner.kind == "node" for inner in snapshot.outline.below(place))
    name = "rewound" if node.kind == "prompt" else "branch"
    return Text.assemble((name, palette.warning), (f" · {count_of(size, 'step')}", palette.muted))
