"""Findings: what keeps going wrong?"""

from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from replay_tui.api.results.loop import Decision, Finding, JudgedFinding, PassResult
from replay_tui.api.text import count_of, one_line
from replay_tui.tui.dialogs.input_dialog import InputDialog
from replay_tui.tui.render.findings import finding_page, finding_row
from replay_tui.tui.screens.view import View
from replay_tui.tui.state import State
from replay_tui.tui.widgets.items import ItemList
from replay_tui.tui.widgets.page_pane import PagePane
from replay_tui.tui.widgets.row_list import RowList


class FindingsScreen(View):
    NAME = "Findings"
    LEGEND = (
        ("▲ ◆ ▽", "high, medium and low severity"),
        ("✓ held", "approved, and gone for 14 days in which it could have come back"),
        ("↺ regressed", "approved, and raised again since"),
        ("✗ rejected", "quiet for 7 days, and twice as long after each further rejection"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "decide('approved')", "approve", id="approve"),
        Binding("r", "decide('rejected')", "reject", id="reject"),
        Binding("A", "explain('approved')", "approve, with a note", show=False, id="approve_note"),
        Binding("R", "explain('rejected')", "reject, with a note", show=False, id="reject_note"),
        Binding("u", "undo", "undo", tooltip="take back this decision, or the latest", id="undo"),
        Binding(
            "enter",
            "evidence",
            "evidence",
            key_display="enter",
            tooltip="show its steps in History",
            id="evidence",
        ),
        Binding("p", "run_pass", "run a pass", id="run_pass"),
        Binding("m", "seen_before", "seen before?", show=False, id="seen_before"),
        Binding("y", "copy", "copy the suggestion", show=False, id="copy_suggestion"),
    ]

    def compose_body(self) -> ComposeResult:
        self.findings = ItemList[Finding]("findings", finding_row, lambda finding: finding.id)
        self.page = PagePane(id="page")
        self._go_to: str | None = None
        yield from (self.findings, self.page)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action == "run_pass" or not self.has_notice

    def show(self, state: State) -> None:
        if state.ledger_error:
            self.show_notice("The ledger cannot be read", state.ledger_error, is_error=True)
        elif not state.queue and not state.decided:
            self.show_notice(
                "No findings",
                "A pass looks for what keeps going wrong, by default in the last 30 days.",
                ("p", "Run a pass"),
                ("4", "Try the rules on the whole past, in Compare"),
            )
        else:
            decided: list[Finding | str] = ["Decided", *state.decided] if state.decided else []
            self.findings.show([*state.queue, *decided])
            self._go_to_reopened()
            title = (
                f"{count_of(len(state.queue), 'finding')} waiting"
                if state.queue
                else "Nothing is waiting"
            )
            self.findings.border_title = Content(title)
            self.findings.border_subtitle = "A R decide with a note"
            self.show_panes()

    def _go_to_reopened(self) -> None:
        """Move to the finding whose decision was taken back, once it is in the queue again."""
        if self._go_to and self.findings.seek(lambda f: f.id == self._go_to and _waits(f), 0):
            self._go_to = None

    @on(RowList.Moved)
    def _describe(self) -> None:
        if finding := self.findings.item:
            snapshot = self.snapshot
            self.page.show(lambda palette: finding_page(snapshot, finding, palette))

    def action_decide(self, decision: Decision, note: str = "") -> None:
        if finding := self.findings.item:
            self._record(finding, decision, note)

    def action_explain(self, decision: Decision) -> None:
        if finding := self.findings.item:
            verb = "approve" if decision == "approved" else "reject"
            question = InputDialog(
                f"{verb.capitalize()}, with a note", one_line(finding.summary), "Why?", verb
            )
            self.app.push_screen(
                question,
                lambda note: None if note is None else self._record(finding, decision, note),
            )

    def _record(self, finding: Finding, decision: Decision, note: str) -> None:
        self.write(partial(self.project.loop.review, finding.id, decision, note=note))
        if _waits(finding):
            self.findings.seek(
                lambda other: _waits(other) and other is not finding, self.findings.cursor
            )

    def action_undo(self) -> None:
        current, loop = self.findings.item, self.project.loop

        def undo() -> str | None:
            candidates = [current] if current and not _waits(current) else loop.decided()
            if not candidates:
                return None
            loop.review(candidates[0].id, None)
            return candidates[0].id

        def undone(finding_id: str | None) -> None:
            self._go_to = finding_id
            self._go_to_reopened()
            if finding_id is None:
                self.tell("There is no decision to take back.")

        self.write(undo, undone)

    def action_evidence(self) -> None:
        if finding := self.findings.item:
            self.post_message(self.ShowSteps(finding.evidence, finding.summary))

    def action_seen_before(self) -> None:
        if finding := self.findings.item:
            self.post_message(self.Recall(finding.id, finding.summary))

    def action_copy(self) -> None:
        if finding := self.findings.item:
            self.copy(finding.suggestion or finding.summary, "the suggestion")

    def action_run_pass(self) -> None:
        def ran(result: PassResult) -> None:
            skipped = (f" {each.what} did not run: it {each.reason}." for each in result.not_run)
            self.tell(f"{count_of(len(result.findings), 'new finding')}.{''.join(skipped)}")

        self.tell("Running a pass…")
        self.write(self.project.loop.run, ran)


def _waits(finding: Finding) -> bool:
    return not isinstance(finding, JudgedFinding)
