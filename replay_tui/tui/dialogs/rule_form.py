"""Writing one rule, with the past calls that it matches counted as it is typed."""

import asyncio
from collections.abc import Collection, Iterator
from functools import partial
from typing import ClassVar

from textual import events, on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Static

from replay_tui.api.errors import InputError
from replay_tui.api.loop import Loop
from replay_tui.api.results.loop import (
    GUARD_ACTIONS,
    KINDS,
    SEVERITIES,
    Draft,
    ReplayRequest,
)
from replay_tui.api.text import Json, one_line
from replay_tui.tui.background import stop_if_cancelled
from replay_tui.tui.dialogs.dialog import Dialog
from replay_tui.tui.widgets.choice import Choice
from replay_tui.tui.widgets.exact_input import ExactInput
from replay_tui.tui.widgets.rule_preview import RulePreview

NEW_RULE = Draft("", {"match": {}, "guard": "ask"})

_PAUSE_SECONDS = 0.3
_ANY_KIND = "–"
_SIDES = ("match", "unless")
_CONDITIONS = {
    "kind": "The kind of the call. Space changes it.",
    "tool": "The tool's name, or a glob such as mcp__*",
    "path": "A gitignore pattern for a file that is changed (or read, with kind read)",
    "added": "A regular expression, searched in each line that an edit adds",
    "removed": "A regular expression, searched in each line that an edit removes",
    "command": "A regular expression, matched from the start of each simple command",
    "error": "A regular expression, searched in a failure's output. It needs guard off.",
}
_HINTS = _CONDITIONS | {
    "name": "What the rule is called in the policy and in its findings",
    "message": "What the agent is told, so say what to do instead",
    "guard": "Before a call: warn the agent, ask you, or deny. Off only raises findings.",
    "severity": "How its findings rank",
    "enabled": "A rule that is not enabled raises nothing and guards nothing",
}


class RuleForm(Dialog[Draft]):
    """Edits `draft`. It cannot have a name that is `taken`, or be renamed if the policy has it."""

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)", "next line", priority=True),
        Binding("up", "move(-1)", "previous line", priority=True),
        Binding("enter", "submit", "replay", priority=True),
    ]

    def __init__(
        self, loop: Loop, draft: Draft, taken: Collection[str], *, is_in_policy: bool
    ) -> None:
        super().__init__(
            "Rule", "enter replay, then adopt · ↑↓ tab field · space change · esc cancel"
        )
        self._api, self._given, self._is_in_policy = loop, draft, is_in_policy
        self._taken = set(taken) - {draft.name}

    def compose_body(self) -> ComposeResult:
        table = self._given.table
        name = ExactInput(self._given.name, "such as no_force_push", id="name")
        name.disabled = self._is_in_policy
        yield from _line("name", name)
        yield Horizontal(
            Static(classes="name"),
            Static("match all of these", classes="side"),
            Static("unless all of these", classes="side"),
            id="sides",
        )
        for key in _CONDITIONS:
            yield from _line(key, *(_condition(side, key, table) for side in _SIDES))
        yield from _line("message", ExactInput(table.get("message", ""), id="message"))
        is_enabled = "true" if table.get("enabled", True) else "false"
        yield from _line(
            "guard",
            Choice(GUARD_ACTIONS, table.get("guard", "off"), id="guard"),
            Static("severity", classes="name inner"),
            Choice(SEVERITIES, table.get("severity", "medium"), id="severity"),
            Static("enabled", classes="name inner"),
            Choice(("true", "false"), is_enabled, id="enabled"),
        )
        yield Static(id="hint")
        yield RulePreview()

    def on_mount(self) -> None:
        if not self.is_open:
            return
        given = [key for key in _CONDITIONS if key in self._given.table["match"]]
        self.query_one(f"#match-{given[-1]}" if given else "#name").focus()
        self._check()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        key = (event.widget.id or "").rpartition("-")[2]
        if self.is_open:
            self.query_one("#hint", Static).update(Content(_HINTS[key]))

    def action_move(self, step: int) -> None:
        """Go to the line above or below, and stay in the column."""
        lines = [[w for w in line.children if w.focusable] for line in self.query(Horizontal)]
        lines = list(filter(None, lines))
        for number, line in enumerate(lines):
            if self.focused in line:
                target = lines[(number + step) % len(lines)]
                target[min(line.index(self.focused), len(target) - 1)].focus()
                return

    def _text(self, field: str) -> str:
        entry = self.query_one(f"#{field}")
        if isinstance(entry, Choice):
            return "" if entry.value == _ANY_KIND else entry.value
        assert isinstance(entry, ExactInput)
        return entry.text

    def _draft(self) -> Draft:
        table: Json = {
            side: {key: text for key in _CONDITIONS if (text := self._text(f"{side}-{key}"))}
            for side in _SIDES
        }
        table |= {key: self._text(key) for key in ("message", "severity", "guard")}
        table["enabled"] = self._text("enabled") == "true"
        return Draft(self._text("name").strip(), self._given.table | table)

    @on(Input.Changed)
    @on(Choice.Changed)
    def _changed(self, event: Input.Changed | Choice.Changed) -> None:
        if not (isinstance(event, Input.Changed) and event.input.id == "message"):
            self._check()

    def _check(self) -> None:
        if self.is_open:
            self.workers.cancel_group(self, "count")
            self.query_one(RulePreview).show_counting()
            self._check_after_pause(self._draft())

    @work(exclusive=True, group="pause")
    async def _check_after_pause(self, draft: Draft) -> None:
        """Check the rule once the typing pauses, and then count what it matches."""
        await asyncio.sleep(_PAUSE_SECONDS)
        checked = partial(self._count, draft)
        self.in_background("count", partial(self._faults, draft), checked)

    def _faults(self, draft: Draft) -> dict[str, str]:
        """Say what is wrong with a rule, by field. Each condition is tried as a rule of its own."""
        faults = {}
        if draft.name in self._taken:
            faults["name"] = f"{draft.name} is taken. Give the rule another name."
        for side in _SIDES:
            for key, text in draft.table[side].items():
                try:
                    self._api.validate(ReplayRequest(config={"_": {"match": {key: text}}}))
                except InputError as error:
                    faults[f"{side}-{key}"] = error.message.replace("config._.match", side)
            if "error" in draft.table[side] and draft.table["guard"] != "off":
                faults["guard"] = "An error is not known before the call. Set guard to off."
        return faults

    def _show_faults(self, faults: dict[str, str]) -> None:
        self.show_error("")
        for line in self.query(".line"):
            for entry in line.children:
                entry.set_class(entry.id in faults, "-faulty")
            said = " ".join(faults[entry.id] for entry in line.children if entry.id in faults)
            fault = self.query_one(f"#fault-{line.name}", Static)
            fault.update(Content(f"✗ {one_line(said, 300)}"))
            fault.display = bool(said)

    def _count(self, draft: Draft, faults: dict[str, str]) -> None:
        def failed(message: str) -> None:
            preview.show(None, "Not counted")
            self.show_error(message)

        preview = self.query_one(RulePreview)
        self._show_faults(faults)
        if faults.keys() - {"name"}:
            preview.show(None, "Not counted")
        elif not draft.table["match"]:
            preview.show(None, "Fill in something to match, and past calls appear here")
        else:
            count = partial(self._api.try_rule, "_", draft.table, on_step=stop_if_cancelled)
            self.in_background("count", count, preview.show, failed)

    def action_submit(self) -> None:
        draft = self._draft()

        def checked(faults: dict[str, str]) -> None:
            if not draft.name:
                faults["name"] = "Give the rule a name."
            if not draft.table["match"]:
                faults["match-command"] = "Give something to match: a path, a line or a command."
            if not faults:
                self.dismiss(draft)
                return
            self._show_faults(faults)
            self.query_one(f"#{next(iter(faults))}").focus()

        self.in_background("submit", partial(self._faults, draft), checked)


def _line(name: str, *entries: Widget) -> Iterator[Widget]:
    """Make a line of fields, and under it the place for what is wrong with them."""
    yield Horizontal(Static(name, classes="name"), *entries, name=name, classes="line")
    yield Static(id=f"fault-{name}", classes="fault")


def _condition(side: str, key: str, table: Json) -> Widget:
    text, field = table.get(side, {}).get(key, ""), f"{side}-{key}"
    if key == "kind":
        return Choice((_ANY_KIND, *KINDS), text or _ANY_KIND, id=field)
    return ExactInput(text, id=field)
