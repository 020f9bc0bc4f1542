"""What a person reads before the policy is changed."""

from rich.text import Text

from replay_tui.api.results.loop import Report, setting_changes, wording
from replay_tui.api.text import count_of, one_line
from replay_tui.tui.render.report import verdict_line
from replay_tui.tui.themes import BOLD, Palette

_MOST_LISTED = 4


def adoption_text(report: Report, palette: Palette) -> Text:
    changes = setting_changes(report.incumbent.config, report.candidate.config)
    lines = [verdict_line(report, palette), Text(one_line(wording.settings_sentence(changes), 300))]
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
