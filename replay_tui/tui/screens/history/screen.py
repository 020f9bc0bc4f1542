"""The History screen: its keys, and how it follows the store."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from textual import on
from textual.binding import Binding, BindingType

from replay_tui.api.results.evidence import Alignment
from replay_tui.api.text import count_of
from replay_tui.tui import highlight
from replay_tui.tui.screens.history.digest import DigestActions
from replay_tui.tui.screens.history.impact import ImpactActions
from replay_tui.tui.screens.history.run_diff import RunDiffScreen
from replay_tui.tui.screens.history.runs import RunActions
from replay_tui.tui.screens.history.search import SearchActions
from replay_tui.tui.screens.step_actions import DRAFT_KEY, draft_rule
from replay_tui.tui.state import Preparation, State
from replay_tui.tui.widgets.row_list import RowList

if TYPE_CHECKING:
    from replay_tui.api.results.transcripts import ImportReport

# A narrow footer has no room for every key, so it shows those that suit the cursor's row.
_KEYS_FOR_RUNS = {"filter", "group", "look_next"}
_KEYS_FOR_STEPS = {"impact", "fix", "draft_rule", "output", "copy"}


class HistoryScreen(DigestActions, ImpactActions, RunActions, SearchActions):
    NAME = "History"
    LEGEND = (
        ("✓ ✗ ?", "a call that succeeded, failed, or has no known outcome"),
        ("✓ ✗ ? ·", "on a run: its last check, or that none came after its last edit"),
        ("↗", "a run about another repository"),
        ("› ‹", "a prompt, and the agent's answer"),
        ("↳", "a fix, under its step"),
        ("▸ ▾", "folded and unfolded"),
        *highlight.GRADE_LEGEND,
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "search", "search", key_display="/", id="search"),
        Binding(
            "F",
            "filter",
            "filter",
            tooltip="filter runs by words, branch, agent or time",
            id="filter",
        ),
        Binding(
            "v", "regroup", "group", tooltip="group runs by day, branch or checkout", id="group"
        ),
        Binding(
            "r", "resume", "resume", tooltip="copy the command that resumes this run", id="resume"
        ),
        Binding(
            "a",
            "look_next",
            "look",
            tooltip="go to the next thing in the digest that needs a look",
            id="look_next",
        ),
        *(
            Binding(
                f"f{n}",
                f"look({n - 1})",
                "go to that entry of the digest",
                show=False,
                id=f"look_{n}",
            )
            for n in range(1, 8)
        ),
        Binding("n", "marked(True)", "next match or marked step", show=False, id="next_match"),
        Binding(
            "N", "marked(False)", "previous match or marked step", show=False, id="previous_match"
        ),
        Binding(
            "full_stop",
            "only_marked",
            "hide or show the rows that are not marked",
            show=False,
            key_display=".",
            id="only_marked",
        ),
        Binding("e", "failure(True)", "failure", tooltip="next failure", id="next_failure"),
        Binding("E", "failure(False)", "previous failure", show=False, id="previous_failure"),
        Binding("i", "impact(False)", "impact", tooltip="show what this step affects", id="impact"),
        Binding("A", "grades", "grade every later step, or go back", show=False, id="grades"),
        Binding("u", "impact(True)", "show what this step rested on", show=False, id="upstream"),
        Binding("b", "lines", "show this edit's lines in today's code", show=False, id="blame"),
        Binding("p", "patch", "copy a patch that undoes this", show=False, id="patch"),
        Binding("f", "fix", "fix", tooltip="record a fix of this step", id="fix"),
        DRAFT_KEY,
        Binding("o", "output", "output", tooltip="switch between output and detail", id="output"),
        Binding("right_square_bracket", "turn(1)", "next tab", show=False, id="next_tab"),
        Binding("left_square_bracket", "turn(-1)", "previous tab", show=False, id="previous_tab"),
        Binding("enter", "enter", "open a run, or read the step", show=False, id="enter"),
        Binding("y", "copy", "copy", tooltip="copy what the tab shows", id="copy"),
        Binding("Y", "copy_id", "copy the id", show=False, id="copy_id"),
        Binding("m", "seen_before", "seen before?", show=False, id="seen_before"),
        Binding("d", "diff", "pick this run to compare with another", show=False, id="diff"),
        Binding("I", "import", "import this project's transcripts", show=False, id="import"),
        Binding("S", "sample", "open the sample, from an empty store", show=False, id="sample"),
        Binding("escape", "back", "back", show=False, id="back"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._came_from: str | None = None
        self._has_opened = False
        self._picked_run = ""

    def show(self, state: State) -> None:
        marked = self.steps.highlight
        self.steps.show(state)
        if marked and not marked.fits(state.snapshot):
            self._show_highlight(None)
        if not state.snapshot.outline:
            self.show_notice(
                "No history here yet",
                f"{state.name} has no steps. Nothing is created until you ask.",
                ("I", "Import this project's transcripts"),
                ("S", "Open the sample project"),
            )
            return
        self.show_panes()
        if self.filter_bar.field.value:
            self.filter_runs()
        if self.search_bar.field.value:
            self._search(jump=False)
        elif marked and marked.is_impact:
            self.regrade(marked)
        if not self._has_opened and (node_id := self.session.opening.node_id):
            self.steps.go_to(node_id)
        self._has_opened = True

    def clear(self) -> None:
        self.steps.show(self.state)
        self.set_highlight(None)

    def preparation(self) -> Preparation:
        return self.steps.preparation()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "sample":
            return not self.snapshot.outline and not self.state.error
        if action == "draft_rule":
            node = self.steps.node
            return self.focused is self.steps and node is not None and node.is_action
        return action == "import" or not self.has_notice

    def hidden_keys(self) -> set[str]:
        node = self.steps.node
        hidden = _KEYS_FOR_RUNS if node else _KEYS_FOR_STEPS
        if not self.has_class("-narrow"):
            return hidden
        return hidden | ({"copy", "resume"} if node and node.is_action else {"copy"})

    @on(RowList.Moved)
    def describe(self) -> None:
        self.refresh_bindings()
        self.detail.describe(self.snapshot, self.steps.row, self.steps.highlight)

    def show_steps(self, ids: Sequence[str], title: str, came_from: str) -> None:
        """Mark steps for another screen, to which escape then leads back."""
        known = [node_id for node_id in ids if node_id in self.snapshot]
        self._came_from = came_from
        self.set_highlight(highlight.of_evidence(title, known))
        for node_id in known[:1]:
            self.steps.go_to(node_id)

    def action_regroup(self) -> None:
        if not self.steps.regroup():
            self.tell("It takes two runs to group them.")

    def action_diff(self) -> None:
        first, second, snapshot = self._picked_run, self.steps.run, self.snapshot
        if not second:
            self.tell("Only runs can be compared. Move to a run, or to one of its steps.")
        elif first and snapshot.has_run(first) and first != second:
            self._picked_run = ""
            self._compare_runs(first, second)
        else:
            self._picked_run = second
            self.tell("Picked this run. Press d on another to see the two side by side.")

    def _compare_runs(self, *runs: str) -> None:
        snapshot = self.snapshot

        def compare() -> tuple[Alignment, list[str]]:
            return snapshot.diff(*runs), [snapshot.summary(run).title for run in runs]

        def compared(result: tuple[Alignment, list[str]]) -> None:
            self.app.clear_notifications()
            self.app.push_screen(RunDiffScreen(snapshot, *result))

        self.in_background("diff", compare, compared)

    def action_failure(self, forward: bool) -> None:
        if not self.steps.seek(self.snapshot.failure_ids.__contains__, forward):
            self.tell(f"No step {'of these runs ' if self.steps.is_filtered else ''}has failed.")

    def action_seen_before(self) -> None:
        if node := self._step():
            self.post_message(self.Recall(node.id, node.label))

    def action_draft_rule(self) -> None:
        if node := self._step():
            draft_rule(self, node)

    def action_output(self) -> None:
        self.detail.toggle_output()

    def action_turn(self, tabs: int) -> None:
        self.detail.turn(tabs)

    def action_enter(self) -> None:
        row = self.steps.row
        if row is not None and row.kind == "reference":
            self.steps.go_to(row.id)
        elif row is not None and row.kind == "node":
            self.minimize()
            self.detail.focus()
        else:
            self.steps.action_toggle_fold()

    def action_copy(self) -> None:
        if read := self.detail.copier():
            self.in_background("copy", read, lambda copied: self.copy(*copied))

    def action_copy_id(self) -> None:
        if row := self.steps.row:
            self.copy(row.id, "the id")

    def action_back(self) -> None:
        if self.detail.has_focus:
            self.steps.focus()
            return
        if not (self.steps.highlight or self.search_bar.display):
            self.clear_filter()
        self.steps.focus()
        self.set_highlight(None)
        if self._came_from:
            self.app.switch_mode(self._came_from)
            self._came_from = None

    def action_import(self) -> None:
        def imported(report: "ImportReport") -> None:
            if not report.files:
                self.tell("No transcripts of this project were found. Try: replay-tui import PATH")
            elif report.warnings:
                warnings = count_of(len(report.warnings), "warning")
                self.tell(f"{report.sentence()} {warnings}: see replay-tui import.")
            else:
                self.tell(report.sentence())

        self.tell("Importing…")
        self.write(self.project.import_transcripts, imported)

    def action_sample(self) -> None:
        self.post_message(self.OpenSample())
