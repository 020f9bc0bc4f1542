"""Compare: would a different rule have done better?"""

from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from replay_tui.core.errors import ReplayError
from replay_tui.core.text import one_line
from replay_tui.loop import wording
from replay_tui.loop.comparison import pair_up
from replay_tui.loop.report import Report
from replay_tui.loop.request import ReplayRequest
from replay_tui.sample import sample_candidate
from replay_tui.tui.render.report import verdict_line
from replay_tui.tui.screens.view import Session, View, stop_if_cancelled
from replay_tui.tui.snapshot import Snapshot
from replay_tui.tui.themes import palette_of
from replay_tui.tui.widgets.report_panes import ArmPane, PairList
from replay_tui.tui.widgets.row_list import RowList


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
        Binding("enter", "evidence", "evidence", tooltip="show the finding's steps", id="evidence"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.report: Report | None = None
        self._request: ReplayRequest | None = None
        self._started_in: Session | None = None

    def compose_body(self) -> ComposeResult:
        yield Static(id="verdict")
        with Horizontal(id="arms"):
            yield ArmPane(is_candidate=False)
            yield ArmPane(is_candidate=True)
        self.pairs = PairList()
        yield self.pairs
        yield Static(id="finding")
        yield Static(id="not-replayed")

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._draw(self.report))

    def show(self, snapshot: Snapshot) -> None:
        if self._started_in is not self.session:
            self._started_in = self.session
            self._start()
        else:
            self._draw(self.report)

    def _start(self) -> None:
        opening, ready = self.session.opening, sample_candidate(self.project.root)
        self._draw(opening.report)
        try:
            request = opening.request or (ReplayRequest.load(ready) if ready else None)
        except ReplayError as error:
            self._fail(error.message)
            return
        if request is not None and opening.report is None:
            self._replay(request)

    def _replay(self, request: ReplayRequest) -> None:
        self._request = request
        self.say("Replaying…", "Both policies are being played through the history.")
        loop = self.project.loop
        self.in_background(
            "replay",
            lambda: loop.replay(request, on_step=stop_if_cancelled),
            self._draw,
            self._fail,
        )

    def _fail(self, message: str) -> None:
        self.say("The candidate cannot be replayed", message, is_error=True)

    def _draw(self, report: Report | None) -> None:
        self.report = report
        if report is None:
            self.say("No candidate yet", "Open one with: replay-tui ui --config FILE")
            return
        palette = palette_of(self.app)
        self.query_one("#verdict", Static).update(verdict_line(report, palette))
        for pane in self.query(ArmPane):
            pane.show(report)
        self.pairs.show(pair_up(report.incumbent.findings, report.candidate.findings))
        facts = filter(None, ("Findings", wording.span(report), wording.basis(report)))
        self.pairs.border_title = Content(one_line(" · ".join(facts)))
        style = palette.warning if report.not_replayed else palette.muted
        skipped = Text(one_line(wording.not_replayed(report), 600), style)
        self.query_one("#not-replayed", Static).update(skipped)
        self.show_panes()

    @on(RowList.Moved)
    def _describe(self) -> None:
        pair, palette = self.pairs.pair, palette_of(self.app)
        text = Text()
        if pair is not None:
            finding = pair.finding
            advice = f"Your note: {finding.note}" if finding.note else finding.suggestion
            text = Text.assemble(
                one_line(finding.summary, 300), (f"\n{one_line(advice, 300)}", palette.muted)
            )
        self.query_one("#finding", Static).update(text)

    def action_evidence(self) -> None:
        if pair := self.pairs.pair:
            self.post_message(self.ShowSteps(pair.finding.evidence, pair.finding.summary))
