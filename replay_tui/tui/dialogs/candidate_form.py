"""Editing a candidate: its rules, and fields built from the analyzers' parameter types."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from replay_tui.api.loop import Loop
from replay_tui.api.results.loop import SEVERITIES, AnalyzerInfo, Draft, Parameter, ReplayRequest
from replay_tui.api.text import Json, one_line
from replay_tui.tui.dialogs.candidate_fields import IgnoreField, ParameterField, RuleLine
from replay_tui.tui.dialogs.dialog import Dialog
from replay_tui.tui.dialogs.rule_form import NEW_RULE, RuleForm

_SPAN = (
    Parameter("window", "string", "", "", "how far back, such as 90d; empty for all"),
    Parameter("step", "string", "auto", "auto", "auto, per-pass or a duration such as 1d"),
)


class CandidateForm(Dialog[ReplayRequest]):
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next", "next field", priority=True),
        Binding("up", "app.focus_previous", "previous field", priority=True),
        Binding("enter", "submit", "replay", priority=True),
    ]

    def __init__(
        self, loop: Loop, analyzers: Sequence[AnalyzerInfo], request: ReplayRequest
    ) -> None:
        super().__init__("Candidate", "enter replay · ↑↓ field · space change · esc cancel")
        self._api, self._analyzers, self._request = loop, analyzers, request
        self._adopted = {i.name: i.rule | {"enabled": i.enabled} for i in analyzers if i.rule}

    def compose_body(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            yield _heading("Rules", "space edits one, and delete removes it")
            for name in {**self._adopted, **self._request.config}:
                if name in self._adopted or "match" in self._given(name):
                    yield self._rule_line(name)
            yield RuleLine(NEW_RULE)
            for info in self._analyzers:
                yield _heading(info.name, info.about)
                yield from self._fields(info)
            yield _heading("The replay")
            for parameter in _SPAN:
                value = getattr(self._request, parameter.name) or ""
                yield ParameterField((parameter.name,), parameter, value)

    def _given(self, name: str) -> Json:
        table = self._request.config.get(name)
        return table if isinstance(table, dict) else {}

    def _rule_line(self, name: str) -> RuleLine:
        table, adopted = self._given(name), self._adopted.get(name)
        if adopted:
            # Its other settings have fields, as those of any analyzer do.
            table = {key: table.get(key, value) for key, value in adopted.items()}
        return RuleLine(Draft(name, table), is_changed=table != adopted)

    def _fields(self, info: AnalyzerInfo) -> Iterator[Widget]:
        given = self._given(info.name)
        params = given["params"] if isinstance(given.get("params"), dict) else {}
        for parameter in info.params:
            path = ("config", info.name, "params", parameter.name)
            yield ParameterField(path, parameter, params.get(parameter.name, parameter.value))
        floor = Parameter(
            "severity_floor",
            "string",
            "low",
            info.severity_floor,
            "the lowest severity to raise",
            SEVERITIES,
        )
        enabled = Parameter("enabled", "boolean", True, info.enabled, "")
        for setting in (floor,) if info.rule else (floor, enabled):
            value = given.get(setting.name, setting.value)
            yield ParameterField(("config", info.name, setting.name), setting, value)
        yield IgnoreField(self._api, info, given.get("ignore", info.ignore))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """Leave enter to the line for a new rule, where it can only mean to write one."""
        line = self.focused
        return not (action == "submit" and isinstance(line, RuleLine) and not line.draft.name)

    @on(RuleLine.Opened)
    def _edit_rule(self, event: RuleLine.Opened) -> None:
        line = event.line

        async def edited(draft: Draft | None) -> None:
            if draft is None:
                return
            if line.draft.name:
                line.show(draft, is_changed=True)
            else:
                await self.mount(RuleLine(draft, is_changed=True), before=line)
            self.action_submit()

        rules = [each.draft.name for each in self.query(RuleLine) if each.draft.name]
        taken = [*(info.name for info in self._analyzers), *rules, *self._commands()]
        form = RuleForm(self._api, line.draft, taken, is_in_policy=line.draft.name in self._adopted)
        self.app.push_screen(form, edited)

    @on(RuleLine.Removed)
    def _remove_rule(self, event: RuleLine.Removed) -> None:
        """Drop a rule from the candidate. One that the policy has can only be switched off."""
        line, name = event.line, event.line.draft.name
        if name in self._adopted:
            line.show(Draft(name, line.draft.table | {"enabled": False}), is_changed=True)
        else:
            self.focus_next()
            line.remove()

    def _commands(self) -> Json:
        """Give the analyzers with a command that only the candidate has. They have no fields."""
        own = self._request.config.keys() - {info.name for info in self._analyzers}
        return {name: self._given(name) for name in own if "command" in self._given(name)}

    def action_submit(self) -> None:
        rules = {r.draft.name: dict(r.draft.table) for r in self.query(RuleLine) if r.is_changed}
        content: Json = {"since": self._request.since, "until": self._request.until}
        content["config"] = self._commands() | rules
        fields: list[ParameterField | IgnoreField]
        fields = [*self.query(ParameterField), *self.query(IgnoreField)]
        for field in fields:
            if field.is_changed:
                table = content
                for name in field.path[:-1]:
                    table = table.setdefault(name, {})
                table[field.path[-1]] = field.value
        if "window" in content:
            content["since"] = None
        parse = partial(self._api.parse_request, content)
        self.in_background("parse", parse, self._accept)

    def _accept(self, request: ReplayRequest) -> None:
        self.dismiss(request)


def _heading(title: str, about: str = "") -> Static:
    parts = (one_line(title), "b $primary"), (f"  {one_line(about)}", "$foreground 60%")
    return Static(Content.assemble(*parts), classes="heading")
