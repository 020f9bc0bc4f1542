"""Memory: have we seen this before, and did the fix last?"""

from datetime import datetime
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.text import count_of, one_line
from replay_tui.core.base.times import long_time
from replay_tui.memory.audits import Audit
from replay_tui.memory.preconditions import Against
from replay_tui.memory.recall import Analogue
from replay_tui.memory.replaying import Replay
from replay_tui.memory.wording import NOT_PROOF
from replay_tui.tui.dialogs.input_dialog import InputDialog
from replay_tui.tui.dialogs.pager_dialog import PagerDialog
from replay_tui.tui.render.memory import audit_page, audit_row, replay_page
from replay_tui.tui.screens.view import View
from replay_tui.tui.snapshot import Snapshot
from replay_tui.tui.widgets.items import ItemList
from replay_tui.tui.widgets.page_pane import PagePane
from replay_tui.tui.widgets.row_list import RowList


def _audit(row: Audit | Analogue) -> Audit:
    return row.audit if isinstance(row, Analogue) else row


class MemoryScreen(View):
    NAME = "Memory"
    LEGEND = (
        ("○ ◆ ✗", "open, confirmed, refuted"),
        ("✓ ↺", "resolved; resolved and then reproduced again"),
        ("?", "a replay did not reproduce it"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "left_square_bracket",
            "travel(-1)",
            "known earlier",
            key_display="[",
            id="known_earlier",
        ),
        Binding(
            "right_square_bracket",
            "travel(1)",
            "later",
            key_display="]",
            tooltip="known later",
            id="known_later",
        ),
        Binding("slash", "ask", "recall", key_display="/", tooltip="recall by words", id="recall"),
        Binding("m", "alike", "audits like this one", show=False, id="seen_before"),
        Binding(
            "r",
            "replay('current')",
            "replay",
            tooltip="replay its checks on today's source",
            id="replay_current",
        ),
        Binding(
            "R",
            "replay('original')",
            "replay them on the original source",
            show=False,
            id="replay_original",
        ),
        Binding("enter", "steps", "show its steps in History", show=False, id="evidence"),
        Binding("escape", "back", "back to all audits, as known now", show=False, id="back"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._known_at: datetime | None = None
        # What is being recalled: its title, and its text or the name of what it is like.
        self._question: tuple[str, str | None, str | None] | None = None
        self._came_from: str | None = None

    def compose_body(self) -> ComposeResult:
        self.audits = ItemList[Audit | Analogue]("audits", audit_row, lambda row: _audit(row).id)
        self.page = PagePane(id="page")
        yield from (self.audits, self.page)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action == "back" or not self.has_notice

    def show(self, snapshot: Snapshot) -> None:
        try:
            title, rows = self._rows()
        except ReplayError as error:
            self.show_notice("Memory cannot be read", error.message, is_error=True)
            return
        if not rows and self._known_at is None and self._question is None:
            self.show_notice(
                "Nothing is remembered yet",
                "Every fix, and every finding that you approve or reject, becomes an audit here.",
            )
            return
        self.audits.placeholder = (
            "Nothing like it is remembered." if self._question else "Nothing was known yet."
        )
        self.audits.show(rows)
        self.audits.border_title = Content(one_line(title))
        self.audits.border_subtitle = Content(NOT_PROOF if self._question else "")
        self.show_panes()

    def _rows(self) -> tuple[str, list[Audit] | list[Analogue]]:
        memory = self.project.memory
        if self._question is not None:
            title, text, like = self._question
            return f"Seen before? {title}", memory.recall(text=text, like=like)
        audits = memory.audits(known_at=self._known_at)
        when = long_time(self._known_at) if self._known_at else None
        return (
            f"{count_of(len(audits), 'audit')}, as known {f'at {when}' if when else 'now'}",
            audits,
        )

    def recall(
        self,
        title: str,
        *,
        text: str | None = None,
        like: str | None = None,
        came_from: str | None = None,
    ) -> None:
        self._question, self._known_at, self._came_from = (title, text, like), None, came_from
        self.show(self.snapshot)
        self.audits.move_to(0)
        # An audit of this very step is listed too, but it is no earlier case.
        self.audits.seek(lambda row: isinstance(row, Analogue) and bool(row.differences), 0)

    @on(RowList.Moved)
    def _describe(self) -> None:
        row = self.audits.item
        self.page.show(partial(audit_page, row) if row else lambda palette: ())

    def action_travel(self, direction: int) -> None:
        """To the next moment at which something was learnt."""
        learnt = {
            event.transaction_time
            for audit in self.project.memory.audits()
            for event in audit.history
        }
        stops: list[datetime | None] = [*sorted(learnt)[:-1], None]
        here = stops.index(self._known_at) if self._known_at in stops else len(stops) - 1
        self._known_at, self._question = stops[max(min(here + direction, len(stops) - 1), 0)], None
        self.show(self.snapshot)

    def action_ask(self) -> None:
        question = InputDialog(
            "Seen before?", "What is going wrong?", "A few words, or an error", "recall"
        )
        self.app.push_screen(question, lambda text: self.recall(text, text=text) if text else None)

    def action_alike(self) -> None:
        if row := self.audits.item:
            self.recall(_audit(row).title, like=_audit(row).id)

    def action_steps(self) -> None:
        if row := self.audits.item:
            traced = (i for event in _audit(row).claims for i in event.trace_refs)
            if ids := [i for i in dict.fromkeys(traced) if i in self.snapshot.graph]:
                self.post_message(self.ShowSteps(ids, _audit(row).title))
            else:
                self.tell("None of its steps is in this project's history.")

    def action_back(self) -> None:
        came_from, self._came_from = self._came_from, None
        self._question = self._known_at = None
        self.show(self.snapshot)
        if came_from:
            self.app.switch_mode(came_from)

    def action_replay(self, against: Against) -> None:
        if (row := self.audits.item) is None:
            return
        replay = partial(self.project.memory.replay, _audit(row).id, against=against)

        def shown(result: Replay) -> None:
            page = PagerDialog(
                f"Replay on the {against} source",
                partial(replay_page, result),
                "run" * result.can_run,
            )
            self.app.clear_notifications()
            self.app.push_screen(page, lambda agreed: run(result) if agreed else None)
            self.post_message(self.StoreChanged())

        def run(preview: Replay) -> None:
            def if_unchanged() -> Replay:
                current = replay()
                return replay(run=True) if current.checks == preview.checks else current

            self.tell("Running the checks…")
            self.in_background("replay", if_unchanged, shown)

        self.in_background("replay", replay, shown)
