"""Findings: what keeps going wrong?"""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from replay_tui.api.results.loop import Decision, Finding, FindingCost, JudgedFinding, PassResult
from replay_tui.api.text import count_of, one_line
from replay_tui.tui.dialogs.input_dialog import InputDialog
from replay_tui.tui.render.findings import finding_page, finding_row
from replay_tui.tui.screens.step_actions import DRAFT_KEY, draft_rule
from replay_tui.tui.screens.view import View
from replay_tui.tui.state import State
from replay_tui.tui.themes import Palette
from replay_tui.tui.widgets.item_list import ItemList
from replay_tui.tui.widgets.page_pane import PagePane
from replay_tui.tui.widgets.row_list import RowList


class FindingsScreen(View):
    NAME = "Findings"
    LEGEND = (
        ("▲ ◆ ▽", "high, medium and low severity"),
        ("●", "marked, to be reviewed together"),
        ("✓ held", "approved, and not seen in 14 days of work"),
        ("↺ regressed", "approved, and raised again since"),
        ("✗ rejected", "quiet for 7 days, and twice as long after each further rejection"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "review('approved')", "approve", id="approve"),
        Binding("r", "review('rejected')", "reject", id="reject"),
        Binding(
            "A",
            "review_with_note('approved')",
            "approve, with a note",
            show=False,
            id="approve_note",
        ),
        Binding(
            "R", "review_with_note('rejected')", "reject, with a note", show=False, id="reject_note"
        ),
        Binding(
            "space", "mark", "mark", tooltip="mark it, to review several at once", id="mark_finding"
        ),
        Binding(
            "asterisk",
            "mark_alike",
            "mark all of its analyzer and severity",
            key_display="*",
            show=False,
            id="mark_alike",
        ),
        Binding("escape", "unmark", "clear the marks", show=False, id="unmark"),
        Binding("u", "undo", "undo this review, or the latest", show=False, id="undo"),
        Binding(
            "enter",
            "evidence",
            "evidence",
            key_display="enter",
            tooltip="show its steps in History",
            id="evidence",
        ),
        DRAFT_KEY,
        Binding("p", "run_pass", "pass", tooltip="run a pass", id="run_pass"),
        Binding("m", "seen_before", "seen before?", show=False, id="seen_before"),
        Binding("y", "copy", "copy the suggestion", show=False, id="copy_suggestion"),
    ]

    def compose_body(self) -> ComposeResult:
        self.findings = ItemList[Finding]("findings", self._row, lambda finding: finding.id)
        self.page = PagePane(id="page")
        self._go_to: str | None = None
        self._costs: dict[str, FindingCost] = {}
        self._marked: set[str] = set()
        self._reviewed_together: list[str] = []
        yield from (self.findings, self.page)

    def _row(self, finding: Finding, palette: Palette, width: int) -> Text:
        cost = self._costs[finding.id]
        return finding_row(finding, cost, finding.id in self._marked, palette, width)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "unmark":
            return bool(self._marked)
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
            decided: list[Finding | str] = ["Reviewed", *state.decided] if state.decided else []
            self._costs = state.costs
            self.findings.show([*state.queue, *decided])
            self._go_to_reopened()
            self._set_marks(self._marked & {finding.id for finding in state.queue})
            self.findings.border_subtitle = "A R review with a note · * mark all like it"
            self.show_panes()

    def _set_marks(self, ids: set[str]) -> None:
        self._marked, waiting = ids, len(self.state.queue)
        title = f"{count_of(waiting, 'finding')} waiting" if waiting else "Nothing is waiting"
        self.findings.border_title = Content(title + (f", {len(ids)} marked" if ids else ""))
        self.findings.refresh()

    def _go_to_reopened(self) -> None:
        """Move to the finding whose review was undone, once it is in the queue again."""
        if self._go_to and self.findings.seek(lambda f: f.id == self._go_to and _waits(f), 0):
            self._go_to = None

    @on(RowList.Moved)
    def _describe(self) -> None:
        if finding := self.findings.item:
            snapshot, cost = self.snapshot, self._costs[finding.id]
            self.page.show(lambda palette: finding_page(snapshot, finding, cost, palette))

    def action_mark(self) -> None:
        if (finding := self.findings.item) and _waits(finding):
            self._set_marks(self._marked ^ {finding.id})
            self.findings.action_move(1)

    def action_mark_alike(self) -> None:
        if finding := self.findings.item:
            kind = finding.analyzer, finding.severity
            alike = {each.id for each in self.state.queue if (each.analyzer, each.severity) == kind}
            self._set_marks(self._marked - alike if alike <= self._marked else self._marked | alike)

    def action_unmark(self) -> None:
        self._set_marks(set())

    def _chosen(self) -> list[Finding]:
        """List the marked findings or, if there are none, the one under the cursor."""
        marked = [finding for finding in self.state.queue if finding.id in self._marked]
        return marked or list(filter(None, [self.findings.item]))

    def action_review(self, decision: Decision) -> None:
        if chosen := self._chosen():
            self._record(chosen, decision, "")

    def action_review_with_note(self, decision: Decision) -> None:
        if chosen := self._chosen():
            verb = "approve" if decision == "approved" else "reject"
            about = (
                count_of(len(chosen), "finding") if len(chosen) > 1 else one_line(chosen[0].summary)
            )
            self.app.push_screen(
                InputDialog(f"{verb.capitalize()}, with a note", about, "Why?", verb),
                lambda note: None if note is None else self._record(chosen, decision, note),
            )

    def _record(self, findings: list[Finding], decision: Decision, note: str) -> None:
        ids = self._reviewed_together = [finding.id for finding in findings]
        self.write(partial(self.project.loop.review_many, ids, decision, note=note))
        self._set_marks(set())
        if _waits(findings[0]):
            self.findings.seek(lambda f: _waits(f) and f.id not in ids, self.findings.cursor)

    def action_undo(self) -> None:
        current, loop, together = self.findings.item, self.project.loop, self._reviewed_together

        def undo() -> str | None:
            if current and not _waits(current):
                ids = [current.id]
            else:
                decided = [finding.id for finding in loop.decided()]
                is_of_several = bool(decided) and decided[0] in together
                ids = [i for i in together if i in decided] if is_of_several else decided[:1]
            loop.review_many(ids, None)
            return next(iter(ids), None)

        def undone(finding_id: str | None) -> None:
            self._go_to = finding_id
            self._go_to_reopened()
            if finding_id is None:
                self.tell("There is no review to undo.")

        self.write(undo, undone)

    def action_evidence(self) -> None:
        if finding := self.findings.item:
            self.post_message(self.ShowSteps(finding.evidence, finding.summary))

    def action_draft_rule(self) -> None:
        if finding := self.findings.item:
            draft_rule(self, finding)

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
