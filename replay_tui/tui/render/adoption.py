"""What a person reads before and after the policy is changed."""

from collections.abc import Iterator

from rich.text import Text

from replay_tui.api.results.loop import Report, setting_changes, wording
from replay_tui.api.text import count_of, one_line
from replay_tui.tui.render.report import verdict_line
from replay_tui.tui.render.rules import (
    changed_rules,
    guard_sentence,
    rule_condition,
    rule_status,
)
from replay_tui.tui.themes import BOLD, Palette

_MOST_LISTED = 4
_NEEDS_SETUP = "Guards act only after `replay-tui setup` has been run in this project."
_NEXT_STEP = (
    "Guards act through the agents' hooks. Unless you have set those up, run this in the project:"
    "\n\n    replay-tui setup --yes"
)


def adoption_text(report: Report, palette: Palette) -> Text:
    """Say what adopting would change, how good the evidence is, and what would be lost."""
    warning = one_line(wording.adoption_warning(report), 400)
    lines = list(change_lines(report, palette))
    if guards := _new_guards(report):
        lines += [guard_sentence(name, report.candidate.guards[name]) for name in guards]
        lines.append(Text(_NEEDS_SETUP, palette.primary))
    lines.append(Text())
    if warning and guards and _only_adds(report, guards):
        lines.append(Text("There is not enough evidence from reviews, so judge by those calls."))
    elif warning:
        lines.append(Text(f"▲ {warning} You can still adopt it.", palette.warning))
    else:
        lines.append(verdict_line(report, palette))
    delta = report.delta
    for title, findings, style in (
        ("You approved, and would have lost", delta.lost_approved, palette.error),
        ("Nobody has judged, and would have been dropped", delta.dropped_unjudged, palette.warning),
    ):
        if findings:
            lines.append(Text(f"\n{title}: {count_of(len(findings), 'finding')}", style + BOLD))
            lines += [Text(f"  {one_line(f.summary, 70)}") for f in findings[:_MOST_LISTED]]
    if not delta.lost_approved and not delta.dropped_unjudged:
        lines.append(Text("\nNo finding that you approved would have been lost.", palette.success))
    if report.not_replayed or report.outdated:
        lines.append(Text("\n" + one_line(wording.not_replayed(report), 150), palette.warning))
    return Text("\n").join(lines)


def adopted_text(report: Report, palette: Palette) -> str:
    """Say what was adopted, and what is left to do before its guards act."""
    changes = "\n".join(line.plain for line in change_lines(report, palette))
    return f"{changes}\n\n{_NEXT_STEP}" if _new_guards(report) else changes


def change_lines(report: Report, palette: Palette) -> Iterator[Text]:
    """Say what the candidate changes: each new rule whole, and then the other settings."""
    before, after = report.incumbent.config, report.candidate.config
    new_rules = [name for name in changed_rules(report) if name not in before]
    for name in new_rules:
        about = f" {rule_status(after[name])} · {rule_condition(after[name])}"
        yield Text.assemble((one_line(name), palette.accent), about)
    if changes := [c for c in setting_changes(before, after) if c.analyzer not in new_rules]:
        yield Text(one_line(wording.settings_sentence(changes), 300))


def _only_adds(report: Report, rules: list[str]) -> bool:
    """Tell whether the candidate is the policy with these rules added, and nothing else."""
    others = {name: table for name, table in report.candidate.config.items() if name not in rules}
    return others == report.incumbent.config


def _new_guards(report: Report) -> list[str]:
    """Name the guards that the candidate adds or changes."""
    return [name for name in changed_rules(report) if name in report.candidate.guards]
