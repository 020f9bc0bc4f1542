"""The Fixes screen: the fixes, and a verdict on each step that one of them impacts."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from replay_tui.api.results.history import Row
from replay_tui.api.results.impact import Impact, Item, Triage, TriageVerdict
from replay_tui.api.results.memory import Event
from replay_tui.api.results.nodes import Fix
from replay_tui.api.text import count_of, one_line
from replay_tui.tui import highlight
from replay_tui.tui.background import stop_if_cancelled
from replay_tui.tui.dialogs.input_dialog import InputDialog
from replay_tui.tui.render.parts import step_text
from replay_tui.tui.render.triage import fix_row, item_row
from replay_tui.tui.screens.fixes.suggestions import SUGGESTION_KEYS, SuggestionsView
from replay_tui.tui.screens.step_actions import DRAFT_KEY, draft_rule, show_standing_lines
from replay_tui.tui.state import State
from replay_tui.tui.themes import Palette, palette_of
from replay_tui.tui.widgets.detail_pane import DetailPane
from replay_tui.tui.widgets.item_list import ItemList
from replay_tui.tui.widgets.row_list import RowList

_KEYS: dict[TriageVerdict, str] = {"keep": "o", "redo": "r", "done": "x", "dismiss": "d"}
_NO_IMPACT = "This fix impacts no step."
_NOTHING_RESTS = "No later change rests on this step. y copies the brief."
_ON_A_COMMIT = ("record_commit", "dismiss_commit", "restore_commit", "more_commits")
_ON_A_LIST = ("judge", "judge_grade", "undo", "note", "copy", "lines", "turn")


class FixesScreen(SuggestionsView):
    NAME = "Fixes"
    AUTO_FOCUS = "#items"
    LEGEND = (*highlight.GRADE_LEGEND, ("↻ redo", "open until it is done, or has a fix of its own"))
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(key, f"judge('{verdict}')", verdict, id=verdict)
            for verdict, key in _KEYS.items()
        ),
        *(
            Binding(
                key.upper(),
                f"judge_grade('{verdict}')",
                f"{verdict} the whole grade",
                show=False,
                id=f"{verdict}_grade",
            )
            for verdict, key in _KEYS.items()
        ),
        Binding("u", "undo", "undo", tooltip="undo the latest verdict", id="undo"),
        Binding("n", "note", "redo, with a note", show=False, id="note"),
        Binding("y", "copy", "brief", tooltip="copy a brief for an agent", id="copy_brief"),
        Binding("b", "lines", "show its lines in today's code", show=False, id="item_lines"),
        Binding("right_square_bracket", "turn(1)", "next fix", show=False, id="next_fix"),
        Binding("left_square_bracket", "turn(-1)", "previous fix", show=False, id="previous_fix"),
        Binding("enter", "open", "show the step in History", show=False, id="open_step"),
        replace(DRAFT_KEY, show=False),
        *SUGGESTION_KEYS,
    ]

    def compose_body(self) -> ComposeResult:
        self.fixes = ItemList[Triage]("fixes", fix_row, lambda triage: triage.fix.id)
        self.items = ItemList[Item]("items", self._item_row, lambda item: item.step.id)
        self.detail = DetailPane(tab="Impact")
        self.fixes.border_title, self.fixes.border_subtitle = "Fixes", Content("[ ] another fix")
        self._listed: Triage | None = None
        self._awaited = ""
        """A fix that has just been recorded, to go to once its list is there."""
        yield from (self.fixes, self.items, self.detail)
        yield from self.compose_suggestions()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if self.has_notice:
            return False
        if action == "draft_rule":
            item = self.items.item if self.focused is self.items else None
            return item is not None and self.snapshot[item.step.id].is_action
        if action == "stop_search":
            return self.is_searching
        if action in _ON_A_COMMIT:
            return self.is_suggesting and (action != "more_commits" or self.can_find_more)
        if action == "switch":
            return bool(self.state.triage) and parameters != (self.is_suggesting,)
        return not (self.is_suggesting and action in _ON_A_LIST)

    def _item_row(self, item: Item, palette: Palette, width: int) -> Text:
        assert self._listed is not None
        return item_row(self.snapshot, self._listed.fix, item, palette, width)

    def show(self, state: State) -> None:
        is_first = not self.fixes.rows
        self.fixes.show(list(reversed(state.triage.values())))
        if is_first:
            self.fixes.seek(lambda triage: triage.open > 0, 0)
        # At once, and not when the list says that it has moved: the old items may be gone.
        self._describe()
        self.list_suggestions()
        if self._awaited in state.triage:
            awaited, self._awaited = self._awaited, ""
            # Someone who has gone on to other commits must not have the keys change meaning.
            if self.is_suggesting and not self.has_moved_on:
                self.fixes.seek(lambda triage: triage.fix.id == awaited, 0)
                self.set_suggesting(False)

    def choose_panes(self) -> None:
        state, has_commits = self.state, self.has_suggestions or self.is_searching
        if state.error:
            return
        if state.ledger_error:
            self.show_notice("The ledger cannot be read", state.ledger_error, is_error=True)
        elif state.triage:
            self.fixes.styles.height = self.fixes.count + 2
            self.show_panes()
            self.set_suggesting(self.is_suggesting and has_commits)
        elif state.snapshot.counts.fixes and not self.is_suggesting:
            self.show_notice("Grading…", "Finding the steps that each fix impacts.")
        elif has_commits:
            self.show_panes()
            self.set_suggesting(True)
        else:
            self.set_suggesting(False)
            self.show_notice(
                "No fixes yet",
                "In History, move to a step that was wrong and press f.",
                ("1", "History"),
            )

    def show_fix(self, fix: Fix) -> None:
        impacts = f"It impacts {count_of(len(fix.impact), 'step')}"
        self.tell(f"Recorded the fix. {impacts if fix.impact else 'Nothing rests on its step'}.")
        if fix.impact or not self.suggestions.rows:
            self._awaited = fix.node.id
            self.show(self.state)

    def on_descendant_focus(self) -> None:
        if self.focused is self.suggestions:
            self.set_suggesting(True)

    def clear(self) -> None:
        self._listed = None
        self.fixes.show([])
        self.items.show([])
        self.detail.describe(self.snapshot, None)

    @on(RowList.Moved)
    def _describe(self) -> None:
        self.describe_commit()
        triage = self.fixes.item
        if triage is None:
            if self._listed is not None:
                self.clear()
            return
        if triage is not self._listed:
            self._list(triage)
        item = self.items.item
        marked = highlight.of_impact(
            self.snapshot, Impact(triage.fix.fix_of, (item.step,) if item else ())
        )
        if item and triage.is_from_changes and self.detail.tab in ("Impact", "Detail"):
            # Only a name can be shown on both sides. Without one, the step itself says more.
            self.detail.tab = "Impact" if item.step.reasons[0].later else "Detail"
        row = Row("node", item.step.id, 0) if item else None
        self.detail.describe(self.snapshot, row, marked)

    def _list(self, triage: Triage) -> None:
        before = self._listed
        is_another = before is None or before.fix != triage.fix
        self._listed, snapshot = triage, self.snapshot
        groups = triage.groups
        rows: list[Item | str] = list(groups.in_tree)
        for heading, items in (
            ("Out of the working tree: editing files will not undo these", groups.escaped),
            ("Only came later", groups.later),
        ):
            rows += [heading, *items] if items else []
        self.items.show(rows)
        self.items.placeholder = _NOTHING_RESTS if triage.is_from_changes else _NO_IMPACT
        target = (
            snapshot[triage.fix.fix_of].label if triage.fix.fix_of in snapshot else "a missing step"
        )
        self.items.border_title = Content(f"After {one_line(target, 60)}")
        self.items.border_subtitle = "O R X D judge the whole grade"
        if is_another:
            self.items.move_to(0)
            self.items.seek(lambda item: item.is_open, 0)
        elif before and len(triage.items) > len(before.items):
            self.tell(f"{count_of(len(triage.items) - len(before.items), 'step')} joined the list.")
            self.items.seek(lambda item: item.verdict is None, self.items.cursor)

    def action_judge(self, verdict: TriageVerdict, note: str = "") -> None:
        if (triage := self.fixes.item) and (item := self.items.item):
            record = self.project.triage.record
            write = partial(record, triage.fix.id, verdict, [item.step.id], note=note)
            if verdict == "redo" and triage.is_from_changes:
                self.tell("Finding what rests on it…")
                self.write(write, lambda _: self.app.clear_notifications())
            else:
                self.write(write)
            self.items.seek(
                lambda other: other.verdict is None and other is not item, self.items.cursor
            )

    def action_judge_grade(self, verdict: TriageVerdict) -> None:
        def recorded(events: list[Event]) -> None:
            said = f"{verdict.capitalize()}: {count_of(len(events), 'step')}. u undoes it."
            self.tell(said if events else "Each step of this grade has a verdict already.")

        if (triage := self.fixes.item) and (item := self.items.item):
            grade, record = item.step.grade, self.project.triage.record
            self.write(partial(record, triage.fix.id, verdict, grade=grade), recorded)
            self.items.seek(
                lambda other: other.verdict is None and other.step.grade != grade, self.items.cursor
            )

    def action_note(self) -> None:
        if item := self.items.item:
            about = step_text(self.snapshot[item.step.id], palette_of(self.app))
            question = InputDialog(
                "Redo, with a note", about, "What should be done?", "record", item.note
            )
            self.app.push_screen(
                question, lambda note: None if note is None else self.action_judge("redo", note)
            )

    def action_undo(self) -> None:
        def undone(events: list[Event]) -> None:
            step_ids = {event.subject_id for event in events}
            self.items.seek(lambda item: item.step.id in step_ids, 0)

        if triage := self.fixes.item:
            self.write(partial(self.project.triage.undo, triage.fix.id), undone)

    def action_copy(self) -> None:
        if triage := self.fixes.item:
            self.tell("Writing the brief…")
            write = partial(self.snapshot.brief, triage, stop_if_cancelled)
            self.in_background("brief", write, lambda brief: self.copy(brief, "the brief"))

    def action_lines(self) -> None:
        if item := self.items.item:
            show_standing_lines(self, item.step.id, lambda: self.items.item == item)

    def action_draft_rule(self) -> None:
        if item := self.items.item:
            draft_rule(self, self.snapshot[item.step.id])

    def action_turn(self, fixes: int) -> None:
        self.fixes.action_move(fixes)

    def action_open(self) -> None:
        if self.is_suggesting:
            if suggestion := self.suggestions.item:
                self.post_message(self.ShowSteps(suggestion.steps, suggestion.commit.subject))
        elif self.fixes.has_focus:
            self.items.focus()
        elif item := self.items.item:
            self.post_message(self.ShowSteps([item.step.id], item.step.reasons[0].detail))
