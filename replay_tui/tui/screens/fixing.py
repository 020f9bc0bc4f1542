"""Recording a fix of a step, from any screen."""

from functools import partial

from replay_tui.api.results.impact import Impact
from replay_tui.api.results.nodes import Fix
from replay_tui.api.text import count_of
from replay_tui.tui.background import stop_if_cancelled
from replay_tui.tui.dialogs.fix_form import FixForm, FixRequest
from replay_tui.tui.screens.view import View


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
    view.in_background("preview", preview, lambda found: form.take(*found))
