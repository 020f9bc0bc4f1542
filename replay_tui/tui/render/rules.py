"""Rules in words, and the past calls that they match."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.style import Style
from rich.text import Text

from replay_tui.api.results.loop import Guard, MatchedCall, Report, guards_by_arm, wording
from replay_tui.api.text import Json, count_of, one_line, short_date
from replay_tui.tui.render.parts import fitted, spread
from replay_tui.tui.themes import BOLD, Palette


class GuardRow(NamedTuple):
    """A row of Compare's list of guards: a guard itself, or one `call` that it matches."""

    rule: str
    arm: str
    """The arm that has the guard, or nothing if it is the same in both."""
    guard: Guard
    call: MatchedCall | None = None

    @property
    def title(self) -> str:
        return one_line(self.rule) + (f" ({self.arm})" if self.arm else "")

    @property
    def key(self) -> tuple[str, str, str]:
        return self.rule, self.arm, self.call.step if self.call else ""


def rule_status(table: Json | None) -> str:
    """Say in a word or two what a rule does: its guard's action, or why it has none."""
    if table is None:
        return "not a rule"
    if table.get("enabled") is False:
        return "switched off"
    guard = table.get("guard", "off")
    return "no guard" if guard == "off" else one_line(str(guard))


def rule_condition(table: Json) -> str:
    match, unless = (
        " · ".join(f"{key} {value}" for key, value in table.get(side, {}).items())
        for side in ("match", "unless")
    )
    return one_line(f"{match}, unless {unless}" if unless else match, 400)


def changed_rules(report: Report) -> list[str]:
    before, after = report.incumbent.config, report.candidate.config
    return [name for name, table in after.items() if "match" in table and table != before.get(name)]


def guard_rows(report: Report) -> list[GuardRow]:
    """List each guard above its calls, the latest first. The guards that differ lead."""
    guards = [GuardRow(*each) for each in guards_by_arm(report)]
    guards.sort(key=lambda row: ("candidate", "incumbent", "").index(row.arm))
    return [row._replace(call=call) for row in guards for call in (None, *row.guard.calls[::-1])]


def guard_row(row: GuardRow, palette: Palette, width: int) -> Text:
    if row.call:
        return Text.assemble("  ", call_line(row.call, palette, width - 2))
    name = Text(row.title, (palette.accent if row.arm == "candidate" else palette.primary) + BOLD)
    fates = Text(" · ", palette.muted).join(_fates(row.guard, palette))
    return spread(Text.assemble(name, f"  {count_of(len(row.guard.steps), 'call')}"), fates, width)


def guard_sentence(title: str, guard: Guard) -> Text:
    return Text.assemble((one_line(title), BOLD), f" {wording.guard_summary(guard)}.")


def call_line(call: MatchedCall, palette: Palette, width: int) -> Text:
    date = (f"{short_date(call.at):7}", palette.muted)
    fate = (f"{call.fate:8}", _fate_style(call.fate, palette))
    return fitted(Text.assemble(date, fate, one_line(call.example, 400)), width)


def _fates(guard: Guard, palette: Palette) -> Iterator[Text]:
    for fate in wording.FATES:
        if count := getattr(guard, fate):
            yield Text(f"{count:,} {fate}", _fate_style(fate, palette))


def _fate_style(fate: str, palette: Palette) -> Style:
    """Warn of a call that was kept, since the guard may have been a false alarm there."""
    return palette.warning if fate == "kept" else palette.success
