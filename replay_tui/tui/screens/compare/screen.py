"""The Compare screen: its keys, replaying a candidate, and reviews in hindsight."""

from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType

from replay_tui.api.errors import InputError
from replay_tui.api.results.loop import (
    Decision,
    Pair,
    ReplayRequest,
    Report,
    as_markdown,
)
from replay_tui.tui.background import on_ui_thread, stop_if_cancelled
from replay_tui.tui.dialogs.input_dialog import InputDialog
from replay_tui.tui.screens.compare.adoption import AdoptionActions
from replay_tui.tui.screens.view import Session
from replay_tui.tui.state import State

_CHANGE = ("c", "Change the candidate")
_STOP = ("esc", "Stop")
_WITHOUT_A_REPORT = ("change", "new_rule", "suggest", "earlier", "rollback", "stop")


class CompareScreen(AdoptionActions):
    NAME = "Compare"
    LEGEND = (
        ("✓ ✗ ?", "approved, rejected, not judged"),
        ("↺ held", "approved and raised again; approved and gone for 14 days"),
        ("LOST", "you approved it, and the candidate does not raise it"),
        ("ADDED", "you rejected it, and only the candidate raises it"),
        ("gained", "you approved it, and only the candidate raises it"),
        ("avoided", "you rejected it, and the candidate does not raise it"),
        ("new dropped", "only one policy raises it, and nobody has judged it"),
        ("refused", "a person refused this call, which a guard would have matched"),
        ("failed", "the call failed"),
        ("undone", "its change was undone or fixed later"),
        ("kept", "none of these, so the guard may have been a false alarm"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "change", "candidate", tooltip="change the candidate", id="candidate"),
        Binding("n", "new_rule", "rule", tooltip="add a rule to the candidate", id="new_rule"),
        Binding("e", "edit_rule", "edit this rule", show=False, id="edit_rule"),
        Binding("S", "suggest", "suggest", tooltip="list suggested candidates", id="suggest"),
        Binding(
            "backspace", "earlier", "go back to the previous candidate", show=False, id="earlier"
        ),
        Binding("a", "judge('approved')", "approve", tooltip="approve in hindsight", id="approve"),
        Binding("r", "judge('rejected')", "reject", tooltip="reject in hindsight", id="reject"),
        Binding("u", "undo", "undo a review made here", show=False, id="undo"),
        Binding("enter", "evidence", "show its steps in History", show=False, id="evidence"),
        Binding("s", "save", "save the report", show=False, id="save"),
        Binding("y", "copy", "copy the report as Markdown", show=False, id="copy_report"),
        Binding("A", "adopt", "adopt", tooltip="make the candidate the policy", id="adopt"),
        Binding("B", "rollback", "roll back the latest adoption", show=False, id="rollback"),
        Binding("escape", "stop", "stop a replay", show=False, id="stop"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._started_in: Session | None = None
        self._decisions_shown: object = None
        """The version of the reviews and the policy that the screen is up to date with."""
        self._was_unreadable = False
        self._just_judged: list[str] = []
        self._unwritten_reviews = 0
        self._is_behind = False
        """Whether a review has been made that the report does not have yet."""
        self._is_replaying = False
        self._adopts_when_current = False
        self._progress = ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if self.is_adopting or (action == "stop" and self.adopted):
            return False
        if action in ("judge", "undo") and self.is_on_guards:
            return False
        if action == "adopt" and self._is_replaying:
            return True
        return action in _WITHOUT_A_REPORT or not self.has_notice

    def show(self, state: State) -> None:
        """Replay again after new reviews or a new policy. New steps alone change nothing."""
        is_stale = self._decisions_shown != state.version.decisions
        self._decisions_shown = state.version.decisions
        if self._started_in is not self.session:
            self._started_in = self.session
            self._start()
        elif self.is_adopting or self.adoption_stands(state):
            self.show_adoption()
        elif is_stale and self.request:
            self.replay(self.request)
        elif self._was_unreadable:
            self.show_report(self.report)
        self._was_unreadable = False

    def clear(self) -> None:
        self._was_unreadable = True

    def _start(self) -> None:
        opening, ready = self.session.opening, self.state.sample_candidate
        self.show_report(opening.report)
        if opening.report is not None:
            self.request = ReplayRequest.from_report(opening.report)
            self.start_reading(opening.report)
        elif opening.request:
            self.replay(opening.request)
        elif ready:
            self._show_replaying()
            self.in_background(
                "replay", partial(ReplayRequest.load, ready), self.replay, self._fail
            )

    def _show_replaying(self) -> None:
        about = (
            "When it is done, you are asked to confirm."
            if self._adopts_when_current
            else "Running the current policy and the candidate over the history."
        )
        self.show_notice(f"Replaying…{self._progress}", about, _STOP)

    def _show_progress(self, done: int, total: int) -> None:
        self._progress = f" analyzer {done + 1} of {total}"
        if self._is_replaying:
            self._show_replaying()

    def replay(self, request: ReplayRequest) -> None:
        loop, is_refresh = self.project.loop, request is self.request and not self.has_notice
        self.adopted, self._is_replaying, self._progress = None, not is_refresh, ""
        if is_refresh:
            self.pairs.border_subtitle = self.guards.border_subtitle = "Replaying…"
        else:
            self._show_replaying()

        def progress(done: int, total: int) -> None:
            on_ui_thread(self.app, partial(self._show_progress, done, total))

        def replayed(report: Report) -> None:
            self.request, self._is_replaying = request, False
            self._is_behind = self._unwritten_reviews > 0
            self.show_report(report)
            if not is_refresh:
                self._just_judged = []
                self.start_reading(report)
            if self._adopts_when_current:
                self.action_adopt()

        job = partial(loop.replay, request, on_step=stop_if_cancelled, progress=progress)
        self.in_background("replay", job, replayed, self._fail)

    def action_stop(self) -> None:
        self.workers.cancel_group(self, "replay")
        self._is_behind = self._is_replaying = self._adopts_when_current = False
        self.show_report(self.report)

    def _fail(self, message: str) -> None:
        self._is_replaying = self._adopts_when_current = False
        self.show_notice("The candidate cannot be replayed", message, _CHANGE, is_error=True)

    def action_judge(self, decision: Decision) -> None:
        """Judge a finding, and remember it here, since the report lags behind the keys."""
        pair = self.pairs.item
        if pair is None or (self._is_behind and pair.finding.id in self._just_judged):
            return
        self._review(pair.finding.id, decision)
        self._just_judged.append(pair.finding.id)
        if not pair.finding.is_judged:
            self.pairs.seek(self._needs_judging, self.pairs.cursor)

    def _review(self, finding_id: str, decision: Decision | None) -> None:
        """Write a review, and then replay, so that the report has it."""

        def ended(_: object = None) -> None:
            self._unwritten_reviews -= 1
            if self.request:
                self.replay(self.request)

        def refused(message: str) -> None:
            self.tell_error(message)
            self._forget_review(finding_id)
            ended()

        self._unwritten_reviews += 1
        self._is_behind = True
        review = partial(self.project.loop.review, finding_id, decision, report=self.report)
        self.write(review, ended, refused)

    def _forget_review(self, finding_id: str) -> None:
        self._just_judged = [each for each in self._just_judged if each != finding_id]

    def _needs_judging(self, pair: Pair) -> bool:
        is_judged = pair.finding.is_judged or pair.finding.id in self._just_judged
        return pair.difference != "shared" and not is_judged

    def action_undo(self) -> None:
        """Undo the review of the finding under the cursor, or else the latest made here."""
        pair = self.pairs.item
        if pair and (pair.finding.hindsight or not self._just_judged):
            finding_id = pair.finding.id
        elif self._just_judged:
            finding_id = self._just_judged[-1]
        else:
            return
        self._review(finding_id, None)
        self._forget_review(finding_id)
        self.pairs.seek(lambda other: other.finding.id == finding_id, 0)

    def action_adopt(self) -> None:
        """Ask whether to adopt the candidate, as soon as its report is there with every review."""
        self._adopts_when_current = self._is_behind or self._is_replaying
        if self._is_replaying:
            self._show_replaying()
        elif not self._is_behind:
            self.confirm_adoption()

    def action_copy(self) -> None:
        if self.report:
            self.copy(as_markdown(self.report), "the report")

    def action_save(self) -> None:
        report = self.report

        def save(name: str | None) -> None:
            if name and report:
                path = self.project.root / Path(name).expanduser()
                self.write(partial(_save_new, report, path), lambda _: self.tell(f"Saved {path}."))

        if report:
            about = "As JSON, for loop adopt or ui --report."
            name = f"{report.report_id[:15]}.json"
            self.app.push_screen(
                InputDialog("Save the report", about, "report.json", "save", name), save
            )


def _save_new(report: Report, path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists already. Give another name.")
    report.save(path)
