"""Editing a candidate. The fields are built from the analyzers' parameter types."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Input, Static

from replay_tui.api.results.loop import (
    SEVERITIES,
    AnalyzerInfo,
    Parameter,
    ReplayRequest,
    setting_value,
)
from replay_tui.api.text import Json, one_line
from replay_tui.tui.background import in_background
from replay_tui.tui.dialogs.dialog import Dialog
from replay_tui.tui.widgets.choice import Choice

_SPAN = (
    Parameter("window", "string", "", "", "how far back, such as 90d; empty for all"),
    Parameter("step", "string", "auto", "auto", "auto, per-pass or a duration such as 1d"),
)


class _Field(Horizontal):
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
        was = (
            f"now {setting_value(self.parameter.value)} · "
            if self.is_changed and self.path[1:]
            else ""
        )
        self.query_one(".hint", Static).update(Content(one_line(was + self.parameter.description)))
        self.set_class(self.is_changed, "-changed")


class CandidateForm(Dialog[ReplayRequest]):
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next", "next field", priority=True),
        Binding("up", "app.focus_previous", "previous field", priority=True),
        Binding("enter", "submit", "replay", priority=True),
    ]

    def __init__(
        self,
        analyzers: Sequence[AnalyzerInfo],
        request: ReplayRequest,
        parse: Callable[[Json], ReplayRequest],
    ) -> None:
        super().__init__("Candidate", "enter replay · ↑↓ field · space change · esc cancel")
        self._analyzers, self._request, self._parse = analyzers, request, parse

    def compose_body(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            for info in self._analyzers:
                about = (f"  {one_line(info.about)}", "$foreground 60%")
                yield Static(
                    Content.assemble((one_line(info.name), "b $primary"), about), classes="heading"
                )
                yield from self._fields(info)
            yield Static(Content.styled("The replay", "b $primary"), classes="heading")
            for parameter in _SPAN:
                yield _Field(
                    (parameter.name,), parameter, getattr(self._request, parameter.name) or ""
                )

    def _fields(self, info: AnalyzerInfo) -> Iterator[_Field]:
        given = self._request.config.get(info.name)
        given = given if isinstance(given, dict) else {}
        params = given["params"] if isinstance(given.get("params"), dict) else {}
        for parameter in info.params:
            path = ("config", info.name, "params", parameter.name)
            yield _Field(path, parameter, params.get(parameter.name, parameter.value))
        for parameter in (
            Parameter(
                "severity_floor",
                "string",
                "low",
                info.severity_floor,
                "raise nothing milder",
                SEVERITIES,
            ),
            Parameter("enabled", "boolean", True, info.enabled, ""),
        ):
            path_of_setting = ("config", info.name, parameter.name)
            yield _Field(path_of_setting, parameter, given.get(parameter.name, parameter.value))

    def action_submit(self) -> None:
        # An analyzer that only the candidate has, with a command, has no fields here and is kept.
        known = {info.name for info in self._analyzers}
        own = {
            n: t
            for n, t in self._request.config.items()
            if n not in known and isinstance(t, dict) and "command" in t
        }
        content: Json = {"config": own, "since": self._request.since, "until": self._request.until}
        for field in self.query(_Field):
            if field.is_changed:
                table = content
                for name in field.path[:-1]:
                    table = table.setdefault(name, {})
                table[field.path[-1]] = field.value
        if "window" in content:
            content["since"] = None
        in_background(self, "parse", partial(self._parse, content), self._accept, self.show_error)

    def _accept(self, request: ReplayRequest) -> None:
        self.dismiss(request)
