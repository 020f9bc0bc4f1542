"""A report on the Compare screen: its two policies, and the lists of guards and of findings."""

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Static

from replay_tui.api.results.loop import (
    Draft,
    Pair,
    Report,
    pair_up,
    wording,
)
from replay_tui.api.text import one_line
from replay_tui.tui.render.report import pair_lines, pair_row, verdict_line, verdict_word
from replay_tui.tui.render.rules import (
    GuardRow,
    changed_rules,
    guard_row,
    guard_rows,
    guard_sentence,
)
from replay_tui.tui.screens.compare.candidates import CandidateActions
from replay_tui.tui.themes import palette_of
from replay_tui.tui.widgets.arm_pane import ArmPane
from replay_tui.tui.widgets.item_list import ItemList
from replay_tui.tui.widgets.row_list import RowList

_WAYS_IN = (
    ("c", "Make a candidate"),
    ("n", "Write a rule"),
    ("S", "See what your reviews suggest"),
)


class ReportView(CandidateActions):
    AUTO_FOCUS = "#pairs"

    def __init__(self) -> None:
        super().__init__()
        self.report: Report | None = None
        self.is_on_guards = False

    def compose_body(self) -> ComposeResult:
        yield Static(id="headline")
        with Horizontal(id="arms"):
            yield ArmPane(is_candidate=False)
            yield ArmPane(is_candidate=True)
        self.guards = ItemList[GuardRow]("guards", guard_row, lambda row: row.key)
        yield self.guards
        # Both policies' findings are in one list, so that they scroll together.
        self.pairs = ItemList[Pair]("pairs", pair_row, lambda pair: pair.finding.id)
        self.pairs.placeholder = "Neither policy raises a finding in this window."
        yield self.pairs
        yield Static(id="finding")
        yield Static(id="notes")

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(
            self, lambda _: self.show_report(self.report) if self.report else None
        )

    def show_report(self, report: Report | None) -> None:
        self.report = report
        if report is None:
            about = "See what another rule would have raised in the past, beside the current one."
            self.show_notice("No candidate yet", about, *_WAYS_IN)
            return
        for pane in self.query(ArmPane):
            pane.show(report)
        self.pairs.show(pair_up(report.incumbent.findings, report.candidate.findings))
        self.pairs.border_subtitle = "enter evidence"
        self.guards.show(guard_rows(report))
        self.guards.border_subtitle = "enter step · e edit the rule"
        self.guards.display = bool(self.guards.rows)
        if self.is_on_guards and not self.guards.rows:
            self.pairs.focus()
        self._describe()
        self.show_panes()

    def start_reading(self, report: Report) -> None:
        """Go to the top of the guards if the policies differ in them, and else of the findings."""
        self.pairs.move_to(0)
        self.guards.move_to(0)
        has_only_guards = self.guards.rows and not self.pairs.rows
        first = self.guards if has_only_guards or any(wording.guards_of(report)) else self.pairs
        self._unfold(first)
        first.focus()

    def _unfold(self, wanted: RowList) -> None:
        """Give one of the two lists the room, and leave of the other only its title, above it."""
        self.is_on_guards = wanted is self.guards
        other = self.pairs if self.is_on_guards else self.guards
        wanted.remove_class("-folded")
        other.add_class("-folded")
        self.query_one("#body").move_child(other, before=wanted)
        self.refresh_bindings()
        self._describe()

    def on_descendant_focus(self) -> None:
        if isinstance(self.focused, RowList):
            self._unfold(self.focused)

    @on(RowList.Moved)
    def _describe(self) -> None:
        report, palette = self.report, palette_of(self.app)
        if report is None:
            return
        pair, row = self.pairs.item, self.guards.item
        self._retitle(report)
        if self.is_on_guards and row:
            headline = guard_sentence(row.title, row.guard)
            lines = [Text(wording.GUARD_CAVEAT, palette.muted)]
        else:
            headline, lines = verdict_line(report, palette), []
        has_gaps = report.not_replayed or report.outdated
        if has_gaps or not lines:
            style = palette.warning if has_gaps else palette.muted
            lines.append(Text(one_line(wording.not_replayed(report), 600), style))
        self.query_one("#headline", Static).update(headline)
        self.query_one("#finding", Static).update(pair_lines(pair, palette) if pair else "")
        self.query_one("#finding").display = not self.is_on_guards
        self.query_one("#notes", Static).update(Text("\n").join(lines))

    def _retitle(self, report: Report) -> None:
        """Title the two lists. While the headline is about a guard, the verdict stands here."""
        if self.is_on_guards:
            verdict = verdict_word(report, palette_of(self.app))
            facts = [Text("▸ Findings (tab)"), verdict, Text(wording.basis(report))]
            self.guards.border_title = "Guards · the calls that they match, and what came next"
        else:
            facts = [Text("Findings"), Text(wording.span(report)), Text(wording.basis(report))]
            self.guards.border_title = "▸ Guards (tab) "
        title = Text(" · ").join(filter(None, facts))
        self.pairs.border_title = title + " " if self.is_on_guards else title

    def action_evidence(self) -> None:
        if self.is_on_guards and (row := self.guards.item):
            steps = [row.call.step] if row.call else row.guard.steps[::-1]
            if steps:
                self.post_message(self.ShowSteps(steps, f"Matched by {row.title}"))
        elif pair := self.pairs.item:
            self.post_message(self.ShowSteps(pair.finding.evidence, pair.finding.summary))

    def action_edit_rule(self) -> None:
        """Edit the rule of the row under the cursor, or else one that the candidate changes."""
        report, row, pair = self.report, self.guards.item, self.pairs.item
        if report is None or self.request is None:
            return
        config = report.candidate.config
        here = row.rule if self.is_on_guards and row else pair.finding.analyzer if pair else ""
        rules = [name for name in (here, *changed_rules(report)) if "match" in config.get(name, {})]
        if rules:
            self.edit_rule(Draft(rules[0], config[rules[0]]), self.request)
        else:
            self.tell("This is not a rule. c changes an analyzer's settings, and n adds a rule.")
