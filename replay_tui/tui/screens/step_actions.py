"""What several screens do with a step: record a fix, draft a rule, show its lines in Code."""

from collections.abc import Callable
from functools import partial

from textual.binding import Binding

from replay_tui.api.results.blame import BlamedLine
from replay_tui.api.results.impact import Impact
from replay_tui.api.results.loop import Draft, Finding
from replay_tui.api.results.nodes import Fix, Node
from replay_tui.api.text import count_of
from replay_tui.tui.background import stop_if_cancelled
from replay_tui.tui.dialogs.fix_form import FixForm, FixRequest
from replay_tui.tui.screens.view import View

# It takes priority over the lists' own `g`. Where a screen's `check_action` finds nothing to draft
# from, the key still leads to the first row.
DRAFT_KEY = Binding(
    "g",
    "draft_rule",
    "rule",
    tooltip="draft a rule against this, and open it in Compare",
    priority=True,
    id="draft_rule",
)


def draft_rule(view: View, source: Finding | Node) -> None:
    """Draft a rule against a step or a finding, and open it in Compare."""
    path, line = view.session.line_left or ("", None)
    if line and line.step == source.id and line.text.strip():
        draft_rule_for_line(view, path, line)
    else:
        _open_draft(view, partial(view.project.loop.draft_rule, source))


def draft_rule_for_line(view: View, path: str, line: BlamedLine) -> None:
    _open_draft(view, partial(view.project.loop.draft_rule_for_line, path, line))


def _open_draft(view: View, draft: Callable[[], Draft]) -> None:
    def drafted(rule: Draft) -> None:
        if view.is_active:
            view.post_message(view.OpenRule(rule))

    view.in_background("draft", draft, drafted)


def show_standing_lines(view: View, step_id: str, is_wanted: Callable[[], bool]) -> None:
    """Find a step's lines in today's code, and show them in Code if that `is_wanted` by then."""

    def found(spans: dict[str, list[range]]) -> None:
        if not is_wanted():
            return
        if not spans:
            view.tell("No line that this step wrote stands in the working tree.")
        elif view.is_active:
            view.post_message(view.ShowLines(step_id, spans))

    view.in_background("lines", partial(view.snapshot.standing_lines, step_id), found)


def ask_for_fix(view: View, step_id: str) -> None:
    """Open the form for a fix of this step, and record what it gives."""
    snapshot = view.snapshot

    def record(request: FixRequest | None) -> None:
        if request is None:
            return
        fix = partial(
            view.project.fix,
            step_id,
            request.label,
            summary=request.summary,
            impact=request.picked if request.choice == "named" else None,
            impact_from="downstream" if request.choice == "named" else request.choice,
        )
        view.write(fix, recorded)

    def recorded(fix: Fix) -> None:
        view.tell(f"Recorded the fix. It impacts {count_of(len(fix.impact), 'step')}.")

    def preview() -> tuple[Impact, list[str]]:
        return snapshot.impact(step_id, on_step=stop_if_cancelled), snapshot.downstream(step_id)

    # The form opens at once, so that typing ahead lands in it. Its preview follows.
    form = FixForm(snapshot, step_id)
    view.app.push_screen(form, record)
    view.in_background("preview", preview, lambda found: form.show_preview(*found))
