"""Memory: have we seen this before, and did the fix last?"""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from replay_tui.api.memory import Memory
from replay_tui.api.results.memory import NOT_PROOF, Against, Analogue, Audit, Replay
from replay_tui.api.text import count_of, long_time, one_line
from replay_tui.tui.dialogs.input_dialog import InputDialog
from replay_tui.tui.dialogs.pager_dialog import PagerDialog
from replay_tui.tui.render.memory import audit_of, audit_page, audit_row, replay_page
from replay_tui.tui.screens.view import View
from replay_tui.tui.state import State
from replay_tui.tui.widgets.item_list import ItemList
from replay_tui.tui.widgets.page_pane import PagePane
from replay_tui.tui.widgets.row_list import RowList


class _Question(NamedTuple):
    """What is being recalled: some words, or the name of what it is like."""

    title: str
    text: str | None
    like: str | None


class _Listing(NamedTuple):
    """The rows of the screen, and the times between which `[` and `]` move."""

    title: str
    rows: Sequence[Audit | Analogue]
    transaction_times: list[datetime]


def _read_listing(
    memory: Memory, question: _Question | None, known_at: datetime | None
) -> _Listing:
    times = memory.transaction_times()
    if question is not None:
        analogues = memory.recall(text=question.text, like=question.like)
        return _Listing(f"Seen before? {question.title}", analogues, times)
    audits = memory.audits(known_at=known_at)
    when = f"at {long_time(known_at)}" if known_at else "now"
    return _Listing(f"{count_of(len(audits), 'audit')}, as known {when}", audits, times)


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
        self._transaction_times: list[datetime] = []
        self._question: _Question | None = None
        self._is_new_question = False
        self._came_from: str | None = None

    def compose_body(self) -> ComposeResult:
        self.audits = ItemList[Audit | Analogue]("audits", audit_row, lambda row: audit_of(row).id)
        self.page = PagePane(id="page")
        yield from (self.audits, self.page)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action == "back" or not self.has_notice

    def show(self, state: State) -> None:
        self._reload()

    def _reload(self) -> None:
        def failed(message: str) -> None:
            self.show_notice("Memory cannot be read", message, is_error=True)

        read = partial(_read_listing, self.project.memory, self._question, self._known_at)
        self.in_background("listing", read, self._list, failed)

    def _list(self, listing: _Listing) -> None:
        title, rows, self._transaction_times = listing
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
        if self._is_new_question:
            self._is_new_question = False
            self.audits.move_to(0)
            # An audit of this very step is listed too, but it is no earlier case.
            self.audits.seek(lambda row: isinstance(row, Analogue) and bool(row.differences), 0)

    def recall(
        self,
        title: str,
        *,
        text: str | None = None,
        like: str | None = None,
        came_from: str | None = None,
    ) -> None:
        self._question, self._is_new_question = _Question(title, text, like), True
        self._known_at, self._came_from = None, came_from
        self._reload()

    @on(RowList.Moved)
    def _describe(self) -> None:
        row = self.audits.item
        self.page.show(partial(audit_page, row) if row else lambda palette: ())

    def action_travel(self, direction: int) -> None:
        """Go to the next time at which something was learnt, or to the one before."""
        stops: list[datetime | None] = [*self._transaction_times[:-1], None]
        here = stops.index(self._known_at) if self._known_at in stops else len(stops) - 1
        self._known_at, self._question = stops[max(min(here + direction, len(stops) - 1), 0)], None
        self._reload()

    def action_ask(self) -> None:
        question = InputDialog(
            "Seen before?", "What is going wrong?", "A few words, or an error", "recall"
        )
        self.app.push_screen(question, lambda text: self.recall(text, text=text) if text else None)

    def action_alike(self) -> None:
        if row := self.audits.item:
            self.recall(audit_of(row).title, like=audit_of(row).id)

    def action_steps(self) -> None:
        if row := self.audits.item:
            traced = (i for event in audit_of(row).claims for i in event.trace_refs)
            if ids := [i for i in dict.fromkeys(traced) if i in self.snapshot]:
                self.post_message(self.ShowSteps(ids, audit_of(row).title))
            else:
                self.tell("None of its steps is in this project's history.")

    def action_back(self) -> None:
        came_from, self._came_from = self._came_from, None
        self._question = self._known_at = None
        self._reload()
        if came_from:
            self.app.switch_mode(came_from)

    def action_replay(self, against: Against) -> None:
        if (row := self.audits.item) is None:
            return
        memory, audit_id = self.project.memory, audit_of(row).id

        def shown(result: Replay) -> None:
            page = PagerDialog(
                f"Replay on the {against} source",
                partial(replay_page, result),
                "run" if result.can_run else "",
            )
            self.app.clear_notifications()
            self.app.push_screen(page, lambda agreed: run(result) if agreed else None)
            self.post_message(self.StoreChanged())

        def run(preview: Replay) -> None:
            self.tell("Running the checks…")
            job = partial(memory.run_previewed, audit_id, preview, against=against)
            self.in_background("replay", job, shown)

        self.in_background("replay", partial(memory.replay, audit_id, against=against), shown)
