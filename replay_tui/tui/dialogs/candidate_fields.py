"""The lines of the candidate's form: a parameter, the patterns to ignore, and a rule."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalGroup
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, Static

from replay_tui.api.loop import Loop
from replay_tui.api.results.loop import AnalyzerInfo, Draft, Parameter, ReplayRequest, setting_value
from replay_tui.api.text import one_line
from replay_tui.tui.background import in_background
from replay_tui.tui.render.rules import rule_condition, rule_status
from replay_tui.tui.widgets.choice import Choice
from replay_tui.tui.widgets.exact_input import ExactInput


class ParameterField(Horizontal):
    """One parameter's line in the form. `path` leads to its value in a request."""

    def __init__(self, path: tuple[str, ...], parameter: Parameter, value: Any) -> None:
        super().__init__()
        self.path, self.parameter = path, parameter
        options = ("true", "false") if parameter.type == "boolean" else parameter.choices
        text = setting_value(value)
        self._entry = Choice(options, text) if options else Input(text, compact=True)

    def compose(self) -> ComposeResult:
        yield Static(Content(one_line(self.parameter.name)), classes="name")
        yield self._entry
        yield Static(classes="hint")

    @property
    def value(self) -> Any:
        """Parse the entry. What does not parse stays text, for the policy's check to name."""
        text = self._entry.value.strip()
        try:
            return text if self.parameter.type == "string" else json.loads(text)
        except ValueError:
            return text

    @property
    def is_changed(self) -> bool:
        return bool(self.value != self.parameter.value)

    @on(Input.Changed)
    @on(Choice.Changed)
    def on_mount(self) -> None:
        """Describe the parameter and, once it is changed, say what the policy has."""
        hint = self.parameter.description
        if self.is_changed and self.path[0] == "config":
            hint = f"now {setting_value(self.parameter.value)} · {hint}"
        self.query_one(".hint", Static).update(Content(one_line(hint)))
        self.set_class(self.is_changed, "-changed")


class IgnoreField(VerticalGroup):
    """An analyzer's patterns to ignore: a line for each, and an empty one for the next."""

    def __init__(self, loop: Loop, info: AnalyzerInfo, patterns: Sequence[str]) -> None:
        super().__init__()
        self.path = ("config", info.name, "ignore")
        self._api, self._info, self._given = loop, info, patterns
        self._fault = Static(classes="fault")

    def compose(self) -> ComposeResult:
        yield from map(self._line, (*self._given, ""))
        yield self._fault

    def _line(self, pattern: str) -> Horizontal:
        entry = ExactInput(pattern, "a regular expression for findings' keys to ignore")
        return Horizontal(Static("ignore", classes="name"), entry)

    @property
    def value(self) -> list[str]:
        return [entry.text for entry in self.query(ExactInput) if entry.text]

    @property
    def is_changed(self) -> bool:
        return self.value != list(self._info.ignore)

    @on(Input.Changed)
    async def _changed(self, event: Input.Changed) -> None:
        if event.value and all(entry.text for entry in self.query(ExactInput)):
            await self.mount(self._line(""), before=self._fault)
        self.set_class(self.is_changed, "-changed")
        request = ReplayRequest(config={self._info.name: {"ignore": self.value}})
        validate = partial(self._api.validate, request)
        in_background(self, "check", validate, lambda _: self._show_fault(""), self._show_fault)

    def _show_fault(self, message: str) -> None:
        self._fault.update(Content(f"✗ {one_line(message.removeprefix('config.'), 300)}"))
        self._fault.display = bool(message)


class RuleLine(Static, can_focus=True):
    """A rule, which opens in a form of its own. With no name, it stands for a new one."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,space", "open", "edit the rule"),
        Binding("delete,backspace", "remove", "remove the rule"),
    ]

    @dataclass
    class Opened(Message):
        line: "RuleLine"

    @dataclass
    class Removed(Message):
        line: "RuleLine"

    def __init__(self, draft: Draft, *, is_changed: bool = False) -> None:
        super().__init__()
        self.show(draft, is_changed=is_changed)

    def show(self, draft: Draft, *, is_changed: bool) -> None:
        self.draft, self.is_changed = draft, is_changed
        self.set_class(is_changed, "-changed")
        about = f"{rule_status(draft.table)} · {rule_condition(draft.table)}"
        text = Content.assemble(f"{one_line(draft.name):17}  ", (about, "$foreground 60%"))
        self.update(text if draft.name else Content("+ a new rule"))

    def on_click(self) -> None:
        self.action_open()

    def action_open(self) -> None:
        self.post_message(self.Opened(self))

    def action_remove(self) -> None:
        if self.draft.name:
            self.post_message(self.Removed(self))
