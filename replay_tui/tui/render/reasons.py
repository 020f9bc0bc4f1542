"""Why one step depends on another, with the two pieces of evidence side by side."""

from collections.abc import Mapping

from rich.console import Group
from rich.text import Text

from replay_tui.api.glyphs import GRADE_GLYPHS
from replay_tui.api.results.evidence import Action, hunks_of
from replay_tui.api.results.impact import Grade, Graded
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import one_line, split_lines, strip_escapes
from replay_tui.tui.highlight import ROLES, Highlight
from replay_tui.tui.render.diff import diff_lines
from replay_tui.tui.render.parts import Page, SideBySide, step_text
from replay_tui.tui.render.safe import plain, plain_lines
from replay_tui.tui.themes import BOLD, Palette

_LINES_AROUND = 2
_NARROWEST_PAIR = 56


def grade_text(grade: Grade, palette: Palette) -> Text:
    style = getattr(palette, ROLES[grade])
    return Text(
        f"{GRADE_GLYPHS[grade]} {grade:7}", style if ROLES[grade] == "muted" else style + BOLD
    )


def quoted_steps(graded: Graded, marked: Highlight) -> set[str]:
    """Give the steps whose evidence `reasons_page` shows."""
    sources = (reason.source for reason in graded.reasons if reason.source)
    return {*sources, *(_later_step(graded, via, marked) for via in graded.vias)}


def _later_step(graded: Graded, via: str | None, marked: Highlight) -> str:
    return (via or marked.origin or "") if marked.is_upstream else graded.id


def reasons_page(
    snapshot: Snapshot,
    graded: Graded,
    marked: Highlight,
    actions: Mapping[str, Action],
    palette: Palette,
) -> Page:
    for reason, via in zip(graded.reasons, graded.vias, strict=True):
        inherited = (f"  via {one_line(snapshot.short_name(via))}", palette.muted) if via else ""
        yield Text.assemble(
            grade_text(reason.grade, palette), "  ", one_line(reason.detail), inherited
        )
        later = _later_step(graded, via, marked)
        if reason.source and reason.source in actions and later in actions:
            yield SideBySide(
                _side(snapshot, actions[reason.source], reason.earlier, palette),
                _side(snapshot, actions[later], reason.later, palette),
                narrowest=_NARROWEST_PAIR,
            )
        yield Text()


def summary_page(snapshot: Snapshot, marked: Highlight, palette: Palette) -> Page:
    yield plain(marked.title, BOLD)
    for graded in marked.graded.values():
        if graded.is_affected:
            name = (f"{snapshot.number_beside(graded.id, marked.origin or ''):>7} ", palette.muted)
            why = (f"  {one_line(graded.reasons[0].detail)}", palette.muted)
            parts = (
                grade_text(graded.grade, palette),
                name,
                step_text(snapshot[graded.id], palette, 50),
                why,
            )
            yield Text.assemble(*parts, no_wrap=True, overflow="ellipsis")


def _side(snapshot: Snapshot, action: Action, quote: str, palette: Palette) -> Group:
    name = (one_line(snapshot.short_name(action.node.id)) + " ", palette.muted)
    title = Text.assemble(name, step_text(action.node, palette), no_wrap=True, overflow="ellipsis")
    return Group(title, *_excerpt(action, quote, palette))


def _excerpt(action: Action, quote: str, palette: Palette) -> Page:
    """Draw the quoted line among its neighbours, in the step's diff or in its output."""
    wanted = next((line.strip() for line in split_lines(quote) if line.strip()), "")
    places = [
        (line.text.strip() != wanted, line.sign == " ", index, hunk, edit.path)
        for edit in (action.edits if wanted else ())
        for hunk in hunks_of(edit)
        for index, line in enumerate(hunk)
        if wanted in line.text
    ]
    if places:
        *_, index, hunk, path = min(places, key=lambda place: place[:2])
        around = hunk[max(index - _LINES_AROUND, 0) : index + _LINES_AROUND + 1]
        yield from diff_lines(around, path, palette)
    elif wanted and wanted not in action.node.label:
        yield from plain_lines(
            "\n".join(split_lines(strip_escapes(quote))[: 2 * _LINES_AROUND + 1])
        )
