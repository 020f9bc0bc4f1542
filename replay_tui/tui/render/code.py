"""The Code screen's rows of files, its gutter, and the page about a line."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.style import Style
from rich.table import Table
from rich.text import Text

from replay_tui.api.glyphs import CHECK_GLYPHS, MATCH_GLYPHS
from replay_tui.api.results.blame import BlamedLine, LineMatch
from replay_tui.api.results.review import STATUS_GLYPHS, RunFinding
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.source import Source
from replay_tui.api.text import one_line
from replay_tui.tui.code_listing import ListedFile
from replay_tui.tui.render.parts import (
    OneLine,
    Page,
    fitted,
    outcome_style,
    shortened_path,
    spread,
    step_text,
)
from replay_tui.tui.render.safe import plain, plain_lines
from replay_tui.tui.themes import Palette

UNSURE = "¿"
_MATCH_WORDS: dict[LineMatch, str] = {
    "reformatted": "Its white space has changed since.",
    "moved": "The step wrote it in another file.",
    "reworded": "Someone has changed it a little since.",
}
_NAME_WIDTH, _LEAST_FOLDER_WIDTH = 7, 6
LEGEND = (
    ("d817:3 │", "the step that wrote the line, in a colour for its run"),
    ("✓ ✗ ? ·", "the check after it passed, failed, is unknown; there was none"),
    (
        " ".join(MATCH_GLYPHS[match] for match in _MATCH_WORDS),
        "since then reformatted, moved, reworded",
    ),
    (UNSURE, "one of several steps may have written it"),
    ("? ○", "beside a file: it has no clear check; it was only linted or built"),
    ("▲", "a finding names one of the file's steps"),
    ("+ −", "a line that the range added, or removed"),
    ("◆", "a line of the step that you came from"),
)


def check_sign(check: str | None, palette: Palette) -> Text:
    sign = CHECK_GLYPHS.get(check or "", " ")
    return Text(sign, outcome_style(sign, palette, otherwise=palette.warning))


def file_row(file: ListedFile, sign: str, palette: Palette, width: int) -> Text:
    figures = Text()
    if file.spans:
        removed = file.removed_count
        figures.append(f"{sign}{file.marked_count:,}" if file.marked_count else "", palette.success)
        figures.append(f"{' ' if figures else ''}−{removed:,}" if removed else "", palette.error)
        status = STATUS_GLYPHS.get(file.status, " ")
        figures.append(f" {status}", outcome_style(status, palette, otherwise=palette.warning))
    if file.findings:
        figures = Text.assemble(("▲ ", palette.warning), figures)
    room = width - (figures.cell_len + 2 if figures else 0)
    folder, _, name = one_line(file.path, 1000).rpartition("/")
    text = Text(name)
    if (spare := room - text.cell_len - 1) >= _LEAST_FOLDER_WIDTH:
        text.append(f" {shortened_path(folder, spare)}", palette.muted)
    return spread(text, figures, width)


def match_sign(line: BlamedLine) -> str:
    if line.match:
        return MATCH_GLYPHS[line.match]
    return UNSURE if line.candidates and line.text.strip() else " "


def run_colour(rank: int, palette: Palette) -> Style:
    colours = (palette.primary, palette.accent, palette.secondary, palette.warning)
    return colours[rank % len(colours)]


def line_page(
    snapshot: Snapshot,
    source: Source,
    line: BlamedLine,
    palette: Palette,
    *,
    findings: Iterable[RunFinding],
    height: int | None,
) -> Page:
    """Say where a line came from. With a `height`, the prompt and the reason are cut to fit it."""
    facts: list[tuple[str, RenderableType]] = [
        ("Finding", Text(f"▲ {one_line(finding.summary)}", palette.warning))
        for finding in findings
        if line.step in finding.evidence
    ]
    facts += _step_facts(snapshot, source, line, palette)
    facts += [("Note", plain(note, palette.warning)) for note in source.blame.notes]
    if line.step:
        origin = source.blame.steps[line.step]
        room = None if height is None else max(height - len(facts), 2)
        yield _PromptAndReason(origin.prompt, origin.said, room, palette)
    for name, fact in facts:
        if height and line.step and isinstance(fact, Text):
            yield _named(name, OneLine(partial(fitted, fact)), palette)
        else:
            yield _named(name, fact, palette)


def _step_facts(
    snapshot: Snapshot, source: Source, line: BlamedLine, palette: Palette
) -> Iterator[tuple[str, RenderableType]]:
    def step(step_id: str) -> OneLine:
        name = plain(f"  {snapshot.short_name(step_id)}", palette.muted)
        return OneLine(
            lambda width: step_text(snapshot[step_id], palette, width - len(name)) + name
        )

    if line.step:
        check = source.checks.get(line.step)
        style = palette.warning if source.needs_check else palette.muted
        none = Text("· No later check in its run covered this file.", style)
        yield "Check", step(check.id) if check else none
        if line.match in _MATCH_WORDS:
            yield "Match", Text(f"{match_sign(line)} {_MATCH_WORDS[line.match]}")
        yield from (("Fix", plain(one_line(fix.label))) for fix in snapshot.fixes_of(line.step))
    elif line.candidates:
        yield "Step", Text("This line is too short or too common to tell who wrote it.")
        yield from (("Perhaps", step(each)) for each in line.candidates)
    else:
        yield "Step", Text("No recorded step wrote this line.", palette.muted)
    if line.rearranged_by:
        yield "Moved", step(line.rearranged_by)


def commit_of(source: Source, line: BlamedLine) -> str:
    if line.commit is None:
        return "" if source.blame.notes else "not committed"
    return f"commit {line.commit[:8]} {one_line(source.subjects.get(line.commit, ''))}"


@dataclass(frozen=True)
class _PromptAndReason:
    """What was asked and what the agent said, sharing `room` lines, or else in full."""

    prompt: str
    said: str
    room: int | None
    palette: Palette

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width = max(options.max_width - _NAME_WIDTH - 1, 1)
        asked, why = (self._wrapped(text, console, width) for text in (self.prompt, self.said))
        if self.room is not None:
            asked = _cut(asked, max(self.room - len(why), (self.room + 1) // 2), width)
            why = _cut(why, self.room - len(asked), width)
        yield _named("Asked", Text("\n").join(asked), self.palette)
        yield _named("Why", Text("\n").join(why), self.palette)

    def _wrapped(self, text: str, console: Console, width: int) -> list[Text]:
        if not text.strip():
            return [Text("Nothing was recorded.", self.palette.muted)]
        lines = plain_lines(text) if self.room is None else [Text(one_line(text, 2000))]
        return [piece for line in lines for piece in line.wrap(console, width, overflow="fold")]


def _cut(lines: list[Text], most: int, width: int) -> list[Text]:
    if len(lines) <= most:
        return lines
    last = lines[most - 1].plain.rstrip()
    return [*lines[: most - 1], fitted(Text(f"{last} …"), width)]


def _named(name: str, value: RenderableType, palette: Palette) -> Table:
    table = Table.grid(padding=(0, 1), expand=True)
    table.add_column(width=_NAME_WIDTH)
    table.add_column(ratio=1, overflow="fold")
    table.add_row(Text(name, palette.muted), value)
    return table
