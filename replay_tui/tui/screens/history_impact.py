"""The keys of History that ask about impact, or record a fix."""

from collections.abc import Callable
from functools import partial

from replay_tui.core.base.text import count_of
from replay_tui.core.model.nodes import Node
from replay_tui.impact.grading.grades import Impact
from replay_tui.impact.undo import Undo
from replay_tui.tui import highlight
from replay_tui.tui.dialogs.fix_form import FixForm, FixRequest
from replay_tui.tui.dialogs.input_dialog import InputDialog
from replay_tui.tui.highlight import Highlight
from replay_tui.tui.screens.view import View, stop_if_cancelled
from replay_tui.tui.widgets.history_tree import HistoryTree


class ImpactActions(View):
    """All grading runs off the UI thread."""

    steps: HistoryTree

    def set_highlight(self, marked: Highlight | None) -> None:
        raise NotImplementedError

    def _step(self) -> Node | None:
        if self.steps.node is None:
            self.tell("Move to a step first.")
        return self.steps.node

    def _grade(
        self,
        node: Node,
        then: Callable[[Impact], object],
        *,
        upstream: bool = False,
        group: str = "highlight",
    ) -> None:
        def graded(impact: Impact) -> None:
            self.steps.retitle()
            # The store may be a moment ahead of the screen.
            shown = tuple(step for step in impact.steps if step.id in self.snapshot.graph)
            then(Impact(impact.target, shown))

        grade = partial(self.project.impact, node.id, upstream=upstream, on_step=stop_if_cancelled)
        self.steps.border_subtitle = "Grading…"
        self.in_background(group, grade, graded)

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
        self._grade(
            node,
            lambda impact: self.set_highlight(
                highlight.of_impact(self.snapshot.graph, impact, upstream)
            ),
            upstream=upstream,
        )

    def regrade(self, marked: Highlight) -> None:
        """Steps have come in, or gone, since it was graded."""

        def show(impact: Impact) -> None:
            fresh = highlight.of_impact(self.snapshot.graph, impact, marked.is_upstream)
            if fresh != self.steps.highlight:
                self.steps.set_highlight(fresh, only=self.steps.hides_rows, scroll=False)

        if origin := self.snapshot.graph.get(marked.origin or ""):
            self._grade(origin, show, upstream=marked.is_upstream)
        else:
            self.set_highlight(None)

    def action_blame(self) -> None:
        def show(marked: Highlight) -> None:
            self.set_highlight(marked)
            for newest in list(marked.marks)[:1]:
                self.steps.go_to(newest)

        def look_up(place: str | None) -> None:
            if place:
                project = self.project
                self.in_background(
                    "highlight", lambda: highlight.of_blame(project.blame(place)), show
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
            project = self.project
            self.in_background("patch", lambda: project.undo_patch(node.id), copy)

    def action_fix(self) -> None:
        node = self._step()
        if node is None:
            return

        def record(request: FixRequest | None) -> None:
            if request is None:
                return
            with self.writing():
                fix = self.project.fix(
                    node.id,
                    request.label,
                    summary=request.summary,
                    impact=request.picked if request.choice == "named" else None,
                    impact_from="evidence" if request.choice == "evidence" else "downstream",
                )
                self.tell(f"Recorded the fix. It impacts {count_of(len(fix.impact), 'step')}.")

        # The form opens at once, so that typing ahead lands in it. Its preview follows.
        form = FixForm(self.snapshot.graph, node.id)
        self.app.push_screen(form, record)
        self._grade(node, form.take, group="preview")
