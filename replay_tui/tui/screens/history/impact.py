"""The keys of History that ask what rests on a step, undo it, or record a fix of it."""

from collections.abc import Callable
from typing import Literal

from replay_tui.api.results.impact import Undo
from replay_tui.api.snapshot import Snapshot
from replay_tui.tui import highlight
from replay_tui.tui.background import stop_if_cancelled
from replay_tui.tui.highlight import Highlight
from replay_tui.tui.render.undo import can_be_copied, patch_notice
from replay_tui.tui.screens.history.panes import HistoryPanes, laid_out
from replay_tui.tui.screens.step_actions import ask_for_fix, show_standing_lines

Question = Literal["short", "grades", "upstream"]


def _question_of(marked: Highlight) -> Question:
    return "upstream" if marked.is_upstream else "short" if marked.short else "grades"


def _answer(snapshot: Snapshot, node_id: str, question: Question) -> Highlight:
    if question == "grades":
        return highlight.of_impact(snapshot, snapshot.grades(node_id, stop_if_cancelled))
    is_upstream = question == "upstream"
    impact = snapshot.impact(node_id, upstream=is_upstream, on_step=stop_if_cancelled)
    if impact.has_summary:
        return highlight.of_short_answer(snapshot, impact)
    return highlight.of_impact(snapshot, impact, is_upstream)


class ImpactActions(HistoryPanes):
    def _grade(self, node_id: str, question: Question, then: Callable[[Highlight], object]) -> None:
        """Answer a question off the UI thread, and again if the store has changed meanwhile."""
        snapshot = self.snapshot
        if node_id not in snapshot:
            self.set_highlight(None)
            return

        def grade() -> Highlight:
            return laid_out(snapshot, _answer(snapshot, node_id, question))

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
        self._grade(node.id, "upstream" if upstream else "short", self.set_highlight)

    def action_grades(self) -> None:
        """Switch between an impact's short answer and all its grades, or grade this step's."""
        current = self.steps.highlight
        if current and current.is_impact and current.origin and not current.is_upstream:
            self._grade(current.origin, "grades" if current.short else "short", self.set_highlight)
        elif node := self._step():
            self._grade(node.id, "grades", self.set_highlight)

    def regrade(self, marked: Highlight) -> None:
        """Grade an impact again, because steps have come in or gone."""

        def show(fresh: Highlight) -> None:
            if not (self.steps.highlight and self.steps.highlight.is_impact):
                self.set_highlight(fresh)
            elif fresh != self.steps.highlight:
                self.steps.set_highlight(fresh, only=self.steps.hides_rows, scroll=False)

        self._grade(marked.origin or "", _question_of(marked), show)

    def action_lines(self) -> None:
        def is_wanted() -> bool:
            self.steps.retitle()
            return self.steps.node == node

        if node := self._step():
            self.steps.border_subtitle = "Looking for its lines…"
            show_standing_lines(self, node.id, is_wanted)

    def action_patch(self) -> None:
        node, row, snapshot = self.steps.node, self.steps.row, self.snapshot
        if row and row.kind == "run":
            self.in_background("patch", lambda: snapshot.undo_run(row.id), self._copy_patch)
        elif node:
            self.in_background("patch", lambda: snapshot.undo_patch(node.id), self._copy_patch)
        else:
            self.tell("Move to a step or a run first.")

    def _copy_patch(self, undo: Undo) -> None:
        if can_be_copied(undo):
            self.app.copy_to_clipboard(undo.patch)
        self.tell(patch_notice(undo), is_error=bool(undo.conflicts) or not can_be_copied(undo))

    def action_fix(self) -> None:
        if node := self._step():
            ask_for_fix(self, node.id)
