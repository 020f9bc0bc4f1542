"""Recording a fix, with a preview of what it will impact."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Literal, get_args

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, Static

from replay_tui.api.results.impact import Graded, Impact, first_list
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import count_of, one_line
from replay_tui.tui.dialogs.dialog import Dialog
from replay_tui.tui.render.parts import fitted, spread, step_text
from replay_tui.tui.render.reasons import grade_text
from replay_tui.tui.themes import Palette, palette_of
from replay_tui.tui.widgets.item_list import ItemList

ImpactFrom = Literal["changes", "downstream", "evidence", "named"]
_CHOICES: tuple[ImpactFrom, ...] = get_args(ImpactFrom)
_NAMES = {
    "changes": "Direct changes",
    "downstream": "All downstream",
    "evidence": "Evidence only",
    "named": "Hand-picked",
}


@dataclass(frozen=True)
class FixRequest:
    label: str
    summary: str
    choice: ImpactFrom
    picked: list[str]


class FixForm(Dialog[FixRequest]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+t", "turn", "choose the steps another way", priority=True),
        Binding("space", "pick", "pick or drop a step"),
        Binding("enter", "submit", "record"),
    ]

    def __init__(self, snapshot: Snapshot, target_id: str) -> None:
        super().__init__(
            "Record a fix", "enter record · ctrl+t steps · tab, space pick · esc cancel"
        )
        self._snapshot, self._target = snapshot, snapshot[target_id]
        self._steps: tuple[Graded, ...] = ()
        self._direct: tuple[Graded, ...] = ()
        self._preview = ItemList[Graded]("preview", self._row, lambda step: step.id)
        self._preview.placeholder = "Grading…"
        # A step that was added by hand has no recorded edit for later changes to rest on.
        self._choices = _CHOICES if self._target.kind else _CHOICES[1:]
        self._choice = self._choices[0]
        self._chosen: dict[ImpactFrom, set[str]] = {choice: set() for choice in _CHOICES}
        self._is_graded = False

    def compose_body(self) -> ComposeResult:
        yield Static(step_text(self._target, palette_of(self.app)), id="target")
        yield Input(placeholder="What should it have done?", id="label", compact=True)
        yield Input(placeholder="Why, or how (optional)", id="summary", compact=True)
        yield Static(id="choices")
        yield self._preview

    def on_mount(self) -> None:
        self.action_choose(self._choice)

    def show_preview(self, impact: Impact, downstream: Iterable[str]) -> None:
        """Fill the preview, which is computed while the person types."""
        first = first_list(impact) if "changes" in self._choices else []
        direct = {each.id: each.graded(impact.target, is_direct=True) for each in first}
        graded = {step.id for step in impact.steps}
        others = (step for step in direct.values() if step.id not in graded)
        self._steps, self._direct = (*impact.steps, *others), tuple(direct.values())
        self._is_graded = True
        affected = {step.id for step in impact.affected}
        self._chosen = {
            "changes": set(direct),
            "downstream": set(downstream),
            "evidence": affected,
            "named": affected,
        }
        if self._preview.is_attached and self.is_mounted:
            self.action_choose(self._choice)

    def _row(self, step: Graded, palette: Palette, width: int) -> Text:
        is_in = step.id in self._chosen[self._choice]
        lead = Text.assemble(" [x] " if is_in else " [ ] ", grade_text(step.grade, palette), " ")
        reason = fitted(Text(one_line(step.reasons[0].detail), palette.muted), width // 3, pad=True)
        room = width - lead.cell_len
        label = step_text(
            self._snapshot[step.id], palette, room - reason.cell_len - 2, aligned=True
        )
        row = lead + spread(label, reason, room)
        return row if is_in else Text(row.plain, palette.faint)

    def action_choose(self, choice: ImpactFrom) -> None:
        if choice != self._choice and choice != "named":
            self._preview.show(())  # The cursor starts at the top again.
        self._choice = choice
        options = (
            f"[b $primary]● {_NAMES[each]}[/]"
            if each == choice
            else f"[@click=screen.choose('{each}')]○ {_NAMES[each]}[/]"
            for each in self._choices
        )
        self.query_one("#choices", Static).update(Content.from_markup("   ".join(options)))
        count = count_of(len(self._chosen[choice]), "step") if self._is_graded else "…"
        self._preview.border_title = f"Impacts {count}"
        if self._is_graded:
            nothing = "No later change rests on" if choice == "changes" else "Nothing comes after"
            self._preview.placeholder = f"{nothing} this step."
        self._preview.show(self._direct if choice == "changes" else self._steps)

    def action_turn(self) -> None:
        choices = self._choices
        self.action_choose(choices[(choices.index(self._choice) + 1) % len(choices)])

    def action_pick(self) -> None:
        if step := self._preview.item:
            self._chosen["named"] = self._chosen[self._choice] ^ {step.id}
            self.action_choose("named")

    @on(Input.Submitted)
    def action_submit(self) -> None:
        label, summary = (field.value.strip() for field in self.query(Input))
        picked = [step.id for step in self._steps if step.id in self._chosen[self._choice]]
        if label:
            self.dismiss(FixRequest(label, summary, self._choice, picked))
        else:
            self.show_error("Say what the step should have done.")
