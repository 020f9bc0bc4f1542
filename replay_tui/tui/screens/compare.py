"""Compare: would a different rule have done better?"""

import getpass
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from replay_tui.api.errors import InputError
from replay_tui.api.results.loop import (
    Decision,
    Pair,
    ReplayRequest,
    Report,
    as_markdown,
    pair_up,
    setting_changes,
    wording,
)
from replay_tui.api.results.memory import Event
from replay_tui.api.text import one_line
from replay_tui.tui.background import stop_if_cancelled
from replay_tui.tui.dialogs.candidate_form import CandidateForm
from replay_tui.tui.dialogs.input_dialog import InputDialog
from replay_tui.tui.render.adoption import adoption_text
from replay_tui.tui.render.report import pair_row, verdict_line
from replay_tui.tui.screens.view import Session, View
from replay_tui.tui.state import State
from replay_tui.tui.themes import palette_of
from replay_tui.tui.widgets.arm_pane import ArmPane
from replay_tui.tui.widgets.items import ItemList
from replay_tui.tui.widgets.row_list import RowList

_CHANGE = ("c", "Change the candidate")


class CompareScreen(View):
    NAME = "Compare"
    LEGEND = (
        ("✓ ✗ ?", "approved, rejected, not judged"),
        ("↺ held", "approved and raised again; approved and gone for 14 days"),
        ("LOST", "you approved it, and the candidate does not raise it"),
        ("ADDED", "you rejected it, and only the candidate raises it"),
        ("gained", "you approved it, and only the candidate raises it"),
        ("avoided", "you rejected it, and the candidate does not raise it"),
        ("new dropped", "only one arm raises it, and nobody has judged it"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "change", "candidate", tooltip="change the candidate", id="candidate"),
        Binding("a", "judge('approved')", "approve", tooltip="approve in hindsight", id="approve"),
        Binding("r", "judge('rejected')", "reject", tooltip="reject in hindsight", id="reject"),
        Binding("u", "undo", "take back a judgement made here", show=False, id="undo"),
        Binding("enter", "evidence", "show the finding's steps", show=False, id="evidence"),
        Binding("s", "save", "save", tooltip="save the report", id="save"),
        Binding("y", "copy", "copy the report as Markdown", show=False, id="copy_report"),
        Binding("A", "adopt", "adopt", tooltip="make the candidate the policy", id="adopt"),
        Binding("B", "rollback", "roll back the latest adoption", show=False, id="rollback"),
        Binding("escape", "stop", "stop a replay", show=False, id="stop"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.report: Report | None = None
        self._request: ReplayRequest | None = None
        self._started_in: Session | None = None
        self._judged_as_of: object = None
        self._just_judged: list[str] = []
        self._unwritten_judgements = 0
        self._is_behind = False
        self._adopts_when_current = False

    def compose_body(self) -> ComposeResult:
        yield Static(id="verdict")
        with Horizontal(id="arms"):
            yield ArmPane(is_candidate=False)
            yield ArmPane(is_candidate=True)
        # Both arms are in one list, so that they scroll together.
        self.pairs = ItemList[Pair]("pairs", pair_row, lambda pair: pair.finding.id)
        self.pairs.placeholder = "Neither arm raises a finding in this window."
        yield self.pairs
        yield Static(id="finding")
        yield Static(id="not-replayed")

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(
            self, lambda _: self._draw(self.report) if self.report else None
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action in ("change", "rollback", "stop") or not self.has_notice

    def show(self, state: State) -> None:
        """Replay again after new reviews or a new policy. New steps alone change nothing."""
        is_stale = self._judged_as_of != state.version.decisions
        self._judged_as_of = state.version.decisions
        if self._started_in is not self.session:
            self._started_in = self.session
            self._start()
        elif is_stale and self._request:
            self._replay(self._request)
        else:
            self._draw(self.report)

    def _start(self) -> None:
        opening, ready = self.session.opening, self.state.sample_candidate
        self._draw(opening.report)
        if opening.report is not None:
            self._request = ReplayRequest.that_made(opening.report)
        elif opening.request:
            self._replay(opening.request)
        elif ready:
            self._show_replaying()
            self.in_background(
                "replay", partial(ReplayRequest.load, ready), self._replay, self._fail
            )

    def _show_replaying(self) -> None:
        about = "Both policies are being played through the history."
        self.show_notice("Replaying…", about, ("esc", "Stop"))

    def _replay(self, request: ReplayRequest) -> None:
        loop, is_refresh = self.project.loop, request is self._request and not self.has_notice
        if is_refresh:
            self.pairs.border_subtitle = "Replaying…"
        else:
            self._show_replaying()

        def replayed(report: Report) -> None:
            self._request = request
            self._is_behind = self._unwritten_judgements > 0
            self._draw(report)
            if not is_refresh:
                self._just_judged = []
                self.pairs.move_to(0)
            if self._adopts_when_current:
                self.action_adopt()

        self.in_background(
            "replay", lambda: loop.replay(request, on_step=stop_if_cancelled), replayed, self._fail
        )

    def action_stop(self) -> None:
        self.workers.cancel_group(self, "replay")
        self._is_behind = self._adopts_when_current = False
        self._draw(self.report)

    def _fail(self, message: str) -> None:
        self.show_notice("The candidate cannot be replayed", message, _CHANGE, is_error=True)

    def _draw(self, report: Report | None) -> None:
        self.report = report
        if report is None:
            about = "See what another rule would have raised in the past, beside the current one."
            self.show_notice("No candidate yet", about, ("c", "Make a candidate"))
            return
        palette = palette_of(self.app)
        self.query_one("#verdict", Static).update(verdict_line(report, palette))
        for pane in self.query(ArmPane):
            pane.show(report)
        self.pairs.show(pair_up(report.incumbent.findings, report.candidate.findings))
        facts = filter(None, ("Findings", wording.span(report), wording.basis(report)))
        self.pairs.border_title = Content(one_line(" · ".join(facts)))
        self.pairs.border_subtitle = "enter evidence"
        style = palette.warning if report.not_replayed or report.outdated else palette.muted
        skipped = Text(one_line(wording.not_replayed(report), 600), style)
        self.query_one("#not-replayed", Static).update(skipped)
        self.show_panes()

    @on(RowList.Moved)
    def _describe(self) -> None:
        pair, palette = self.pairs.item, palette_of(self.app)
        text = Text()
        if pair is not None:
            finding = pair.finding
            advice = f"Your note: {finding.note}" if finding.note else finding.suggestion
            text = Text.assemble(
                one_line(finding.summary, 300), (f"\n{one_line(advice, 300)}", palette.muted)
            )
        self.query_one("#finding", Static).update(text)

    def action_evidence(self) -> None:
        if pair := self.pairs.item:
            self.post_message(self.ShowSteps(pair.finding.evidence, pair.finding.summary))

    def action_change(self) -> None:
        if self.state.policy_error:
            self.tell_error(self.state.policy_error)
            return
        request = self._request or ReplayRequest()
        form = CandidateForm(self.state.analyzers, request, self.project.loop.parse_request)
        self.app.push_screen(form, lambda changed: self._replay(changed) if changed else None)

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
        """Write a judgement. The report is behind until a replay that starts after it has ended."""

        def ended(_: object = None) -> None:
            self._unwritten_judgements -= 1
            if self._request:
                self._replay(self._request)

        def refused(message: str) -> None:
            self.tell_error(message)
            self._forget_judgement(finding_id)
            ended()

        self._unwritten_judgements += 1
        self._is_behind = True
        review = partial(self.project.loop.review, finding_id, decision, report=self.report)
        self.write(review, ended, refused)

    def _forget_judgement(self, finding_id: str) -> None:
        self._just_judged = [each for each in self._just_judged if each != finding_id]

    def _needs_judging(self, pair: Pair) -> bool:
        is_judged = pair.finding.is_judged or pair.finding.id in self._just_judged
        return pair.difference != "shared" and not is_judged

    def action_undo(self) -> None:
        pair = self.pairs.item
        own = (
            [pair.finding.id] if pair and (pair.finding.hindsight or not self._just_judged) else []
        )
        if finding_id := "".join((own or self._just_judged)[-1:]):
            self._review(finding_id, None)
            self._forget_judgement(finding_id)
            self.pairs.seek(lambda other: other.finding.id == finding_id, 0)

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

    def action_adopt(self) -> None:
        report, loop = self.report, self.project.loop
        self._adopts_when_current = self._is_behind
        if self._is_behind:
            return
        if report is None or not setting_changes(report.incumbent.config, report.candidate.config):
            self.tell("The candidate is the same as the policy. c changes it.")
            return
        about = adoption_text(report, palette_of(self.app))
        self._confirm("Adopt this candidate?", about, "adopt", lambda by: loop.adopt(report, by=by))

    def action_rollback(self) -> None:
        loop, adoption = self.project.loop, self.state.last_adoption
        if self.state.ledger_error:
            self.tell_error(self.state.ledger_error)
        elif adoption is None:
            self.tell("No adoption is left to roll back.")
        else:
            about = Text(one_line(f"{adoption.summary} By {adoption.actor}.", 600))
            self._confirm("Roll this back?", about, "roll back", lambda by: loop.rollback(by=by))

    def _confirm(self, title: str, about: Text, verb: str, change: Callable[[str], Event]) -> None:
        def changed(event: Event) -> None:
            self.tell(event.summary + (" B rolls it back." if verb == "adopt" else ""))

        def answered(by: str | None) -> None:
            if by is not None:
                self.write(partial(change, by), changed)

        name = ""
        with suppress(OSError, KeyError):
            name = getpass.getuser()
        about = Text.assemble(about, ("\n\nRecorded as decided by:", palette_of(self.app).muted))
        self.app.push_screen(InputDialog(title, about, "Your name", verb, name), answered)


def _save_new(report: Report, path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists already. Give another name.")
    report.save(path)
