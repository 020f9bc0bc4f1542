"""The keys of History that ask about impact, or record a fix."""

from collections.abc import Callable
from functools import partial

from replay_tui.api.results.impact import Impact, Undo
from replay_tui.api.results.nodes import Fix, Node
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import count_of
from replay_tui.tui import highlight
from replay_tui.tui.background import stop_if_cancelled
from replay_tui.tui.dialogs.fix_form import FixForm, FixRequest
from replay_tui.tui.dialogs.input_dialog import InputDialog
from replay_tui.tui.highlight import Highlight
from replay_tui.tui.screens.view import View
from replay_tui.tui.widgets.history_tree import HistoryTree


def laid_out(snapshot: Snapshot, marked: Highlight) -> Highlight:
    """Lay out the runs of a highlight's steps in a worker, so that the UI thread need not."""
    for node_id in marked.major_ids:
        stop_if_cancelled()
        snapshot.outline.find("node", node_id)
    return marked


class ImpactActions(View):
    """The half of the History screen that grades steps, which it does off the UI thread."""

    steps: HistoryTree

    def set_highlight(self, marked: Highlight | None) -> None:
        raise NotImplementedError

    def _step(self) -> Node | None:
        if self.steps.node is None:
            self.tell("Move to a step first.")
        return self.steps.node

    def _grade(self, node_id: str, upstream: bool, then: Callable[[Highlight], object]) -> None:
        snapshot = self.snapshot
        if node_id not in snapshot:
            self.set_highlight(None)
            return

        def grade() -> Highlight:
            impact = snapshot.impact(node_id, upstream=upstream, on_step=stop_if_cancelled)
            return laid_out(snapshot, highlight.of_impact(snapshot, impact, upstream))

        def graded(marked: Highlight) -> None:
            self.steps.retitle()
            if marked.fits(self.snapshot):
                then(marked)
            if snapshot is not self.snapshot:
                self.regrade(marked)

        self.steps.border_subtitle = "Grading…"
        self.in_background("highlight", grade, graded)

    def action_impact(self, upstream: bool) -> None:
        node, current = self._step(), self.steps.highlight
        if node is None:
            return
        if (
            current
            and current.is_impact
            and (current.origin, current.is_upstream) == (node.id, upstream)
        ):
            self.set_highlight(None)
            return
        self._grade(node.id, upstream, self.set_highlight)

    def regrade(self, marked: Highlight) -> None:
        """Grade an impact again, because steps have come in or gone."""

        def show(fresh: Highlight) -> None:
            if not (self.steps.highlight and self.steps.highlight.is_impact):
                self.set_highlight(fresh)
            elif fresh != self.steps.highlight:
                self.steps.set_highlight(fresh, only=self.steps.hides_rows, scroll=False)

        self._grade(marked.origin or "", marked.is_upstream, show)

    def action_blame(self) -> None:
        def show(marked: Highlight) -> None:
            self.set_highlight(marked)
            for newest in list(marked.marks)[:1]:
                self.steps.go_to(newest)

        def look_up(place: str | None) -> None:
            if place:
                snapshot = self.snapshot
                self.in_background(
                    "highlight",
                    lambda: laid_out(snapshot, highlight.of_blame(snapshot.blame(place))),
                    show,
                )

        files = self.steps.node.files if self.steps.node else ()
        about = "Which steps wrote this file, or this line of it as it is now?"
        self.app.push_screen(
            InputDialog("Who wrote it?", about, "src/cart.py:12", "find", "".join(files[:1])),
            look_up,
        )

    def action_patch(self) -> None:
        def copy(undo: Undo) -> None:
            for path, why in list(undo.conflicts.items())[:1]:
                self.tell(f"The edit cannot be taken back in {path}: {why}.", is_error=True)
            if not undo.conflicts:
                self.copy(
                    undo.patch,
                    f"a patch for git apply that takes back {count_of(len(undo.steps), 'step')}",
                )

        if node := self._step():
            snapshot = self.snapshot
            self.in_background("patch", lambda: snapshot.undo_patch(node.id), copy)

    def action_fix(self) -> None:
        node = self._step()
        if node is None:
            return

        def record(request: FixRequest | None) -> None:
            if request is None:
                return
            fix = partial(
                self.project.fix,
                node.id,
                request.label,
                summary=request.summary,
                impact=request.picked if request.choice == "named" else None,
                impact_from="evidence" if request.choice == "evidence" else "downstream",
            )
            self.write(fix, recorded)

        def recorded(fix: Fix) -> None:
            self.tell(f"Recorded the fix. It impacts {count_of(len(fix.impact), 'step')}.")

        def preview() -> tuple[Impact, list[str]]:
            return snapshot.impact(node.id, on_step=stop_if_cancelled), snapshot.downstream(node.id)

        # The form opens at once, so that typing ahead lands in it. Its preview follows.
        snapshot = self.snapshot
        form = FixForm(snapshot, node.id)
        self.app.push_screen(form, record)
        self.in_background("preview", preview, lambda found: form.take(*found))
