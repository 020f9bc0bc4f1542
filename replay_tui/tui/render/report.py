"""The parts of the Compare screen."""

from collections.abc import Iterator

from rich.style import Style
from rich.text import Text

from replay_tui.api.results.loop import JudgedFinding, Pair, Report, Tally, setting_changes, wording
from replay_tui.api.text import count_of, one_line, short_date
from replay_tui.tui.render.parts import fitted, spread
from replay_tui.tui.render.rules import changed_rules, rule_condition, rule_status
from replay_tui.tui.themes import BOLD, Palette

_COLUMNS = {
    "findings": "found",
    "approved": "approved",
    "rejected": "rejected",
    "unjudged": "unjudged",
    "regressed": "regressed",
    "held": "held",
}
_SIGN_COLUMNS = {
    "findings": "all",
    "approved": "✓",
    "rejected": "✗",
    "unjudged": "?",
    "regressed": "↺",
    "held": "held",
}
_SHORT_COLUMNS = _COLUMNS | {"unjudged": "?", "regressed": "↺"}
_MOST_SETTINGS, _MOST_RULES = 3, 2
_SHOWN_WITH_THE_RULE = ("match", "unless", "guard", "enabled")


def verdict_word(report: Report, palette: Palette) -> Text:
    styles = {"better": palette.success, "worse": palette.error, "mixed": palette.warning}
    return Text(wording.verdict_word(report), styles.get(report.verdict, palette.primary) + BOLD)


def verdict_line(report: Report, palette: Palette) -> Text:
    reason = one_line(wording.verdict_reason(report), 400)
    return Text.assemble(verdict_word(report, palette), f": {reason}.")


def standing_style(standing: str, palette: Palette) -> Style:
    styles = {"approved": palette.success, "held": palette.success, "regressed": palette.warning}
    return (styles | {"rejected": palette.error}).get(standing, palette.muted)


def arm_lines(
    report: Report, is_candidate: bool, is_brief: bool, palette: Palette, width: int
) -> Iterator[Text]:
    """Draw one arm. Both have the same number of lines, so that they can be read across."""
    arms = report.incumbent, report.candidate
    arm, other_arm = arms[::-1] if is_candidate else arms
    changes = setting_changes(arms[0].config, arms[1].config)
    yield from _setting_lines(report, is_candidate, palette, width)
    headings = _COLUMNS if width >= 66 else _SHORT_COLUMNS if width >= 52 else _SIGN_COLUMNS
    widths = {
        field: max(2, len(title), *(len(str(getattr(each.total, field))) for each in arms)) + 1
        for field, title in headings.items()
    }
    header = "".join(title.rjust(widths[field]) for field, title in headings.items())
    if changes and not is_brief:
        yield Text()
    yield spread(Text("findings", palette.muted), Text(header, palette.muted), width)
    yield _tally_line("total", arm.total, other_arm.total, widths, palette, width)
    changed = {change.analyzer for change in changes}
    for name, tally in arm.per_analyzer.items():
        other = other_arm.per_analyzer.get(name, Tally())
        if name in changed or (not is_brief and (tally.findings or other.findings)):
            yield _tally_line(f" {one_line(name)}", tally, other, widths, palette, width)
    if not is_brief:
        yield Text()
    top = max((size for each in arms for size in each.queue_per_step), default=0)
    peak = Text(f"peak {max(arm.queue_per_step, default=0):>{len(str(top))}}", palette.muted)
    room = width - peak.cell_len - len("queue ") - 2
    bars = wording.sparkline(arm.queue_per_step, top, room)
    style = palette.accent if is_candidate else palette.primary
    yield spread(Text.assemble("queue ", (bars, style)), peak, width)


def _setting_lines(
    report: Report, is_candidate: bool, palette: Palette, width: int
) -> Iterator[Text]:
    """Draw what differs between the arms, as one of them has it."""
    before, after = report.incumbent.config, report.candidate.config
    style = (palette.accent if is_candidate else palette.primary) + BOLD
    rules = changed_rules(report)
    for name in rules[:_MOST_RULES]:
        table = (after if is_candidate else before).get(name)
        yield spread(Text(one_line(name)), Text(rule_status(table), style), width)
        yield fitted(Text(f" {rule_condition(table or {})}", palette.muted), width)
    changes = [
        change
        for change in setting_changes(before, after)
        if change.analyzer not in rules
        or (
            change.analyzer in before
            and change.setting.partition(".")[0] not in _SHOWN_WITH_THE_RULE
        )
    ]
    for change in changes[:_MOST_SETTINGS]:
        value = wording.setting_value(change.candidate if is_candidate else change.incumbent)
        setting = Text(one_line(f"{change.analyzer}.{change.setting}"))
        room = max(16, width - setting.cell_len - 2)
        yield spread(setting, Text(one_line(value, room), style), width)
    if more := len(rules[_MOST_RULES:]) + len(changes[_MOST_SETTINGS:]):
        yield Text(f"and {count_of(more, 'more change')}", palette.muted)


def _tally_line(
    name: str, tally: Tally, other: Tally, widths: dict[str, int], palette: Palette, width: int
) -> Text:
    """Draw a tally, in which a count stands out if the other arm's is different."""
    counts = Text()
    for field, column in widths.items():
        count = getattr(tally, field)
        differs = count != getattr(other, field)
        style = standing_style(field, palette) if field != "findings" else Style()
        counts.append(f"{count:>{column}}", style + BOLD if differs else palette.muted)
    return spread(Text(name, BOLD if name == "total" else palette.muted), counts, width)


def pair_row(pair: Pair, palette: Palette, width: int) -> Text:
    left = (width - 3) // 2
    cells = (
        fitted(_cell(pair, finding, palette, room), room, pad=True)
        for finding, room in zip(pair, (left, width - 3 - left), strict=True)
    )
    return Text.assemble((" │ ", palette.faint)).join(cells)


def pair_lines(pair: Pair, palette: Palette) -> Text:
    finding = pair.finding
    advice = f"Your note: {finding.note}" if finding.note else finding.suggestion
    return Text.assemble(
        one_line(finding.summary, 300), (f"\n{one_line(advice, 300)}", palette.muted)
    )


def _cell(pair: Pair, finding: JudgedFinding | None, palette: Palette, width: int) -> Text:
    if finding is None:
        word = wording.DIFFERENCES[pair.difference]
        style = palette.error + BOLD if word.isupper() else palette.success
        return Text(word, style if pair.finding.is_judged else palette.muted)
    date = (f"{short_date(finding.at):7}", palette.muted) if width > 44 else ""
    sign = {"approved": "✓", "rejected": "✗"}.get(finding.review, "?")
    standing = wording.standing(finding)
    judged = Text(f"{sign} ", standing_style(finding.review, palette))
    said = Text(standing, standing_style(standing, palette))
    key = Text.assemble(judged, date, one_line(wording.title(finding)))
    return spread(key, said if width > 44 else Text(), width)
