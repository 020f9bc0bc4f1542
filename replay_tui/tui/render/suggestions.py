"""A commit that is suggested as a fix: its row, and its page."""

from dataclasses import dataclass

from rich.text import Text

from replay_tui.api.results.evidence import DiffLine
from replay_tui.api.results.impact import Suggestion
from replay_tui.api.results.review import FileDiff, Hunk
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import count_of, one_line
from replay_tui.tui.render.diff import diff_hunks
from replay_tui.tui.render.parts import Page, heading, spread, step_text
from replay_tui.tui.render.safe import plain
from replay_tui.tui.themes import BOLD, Palette

_MOST_STEPS = 4


def suggestion_row(suggestion: Suggestion, palette: Palette, width: int) -> Text:
    commit = suggestion.commit
    left = Text.assemble((f" {commit.id[:8]}  ", palette.muted), one_line(commit.subject))
    steps = count_of(len(suggestion.suspects), "step")
    return spread(left, Text(f"{steps:>8}  {commit.committed_at:%Y-%m-%d}", palette.muted), width)


@dataclass(frozen=True)
class SuggestionPage:
    snapshot: Snapshot
    suggestion: Suggestion
    prompt: str
    """The prompt behind the first step."""
    files: list[FileDiff]

    @classmethod
    def read(cls, snapshot: Snapshot, suggestion: Suggestion) -> "SuggestionPage":
        first = suggestion.suspects[0]
        prompt, paths = snapshot.prompt_of(snapshot[first.id]), {p.path for p in first.places}
        files = snapshot.commit_diff(suggestion.commit.id)
        files.sort(key=lambda file: file.old_path not in paths)
        return cls(snapshot, suggestion, prompt.label if prompt else "", files)

    def draw(self, palette: Palette) -> Page:
        suspects = self.suggestion.suspects
        yield plain(one_line(self.suggestion.commit.subject), BOLD)
        for index, suspect in enumerate(suspects[:_MOST_STEPS]):
            yield _line(
                "Also" if index else "Fixes",
                palette,
                Text(f"{one_line(self.snapshot.short_name(suspect.id))} ", palette.muted),
                step_text(self.snapshot[suspect.id], palette, 46),
                Text(f"  {count_of(suspect.lines, 'line')} changed", palette.muted),
            )
            for fix in () if index else self.snapshot.fixes_of(suspect.id):
                said = f"It has a fix already: {one_line(fix.label)}"
                yield _line("", palette, plain(said, palette.warning))
            if self.prompt and not index:
                yield _line("Asked", palette, plain(one_line(self.prompt)))
        if others := suspects[_MOST_STEPS:]:
            yield _line("", palette, Text(f"and {count_of(len(others), 'other')}", palette.muted))
        for file in (file for file in self.files if file.hunks):
            yield heading(one_line(file.path), palette)
            yield from diff_hunks([_lines_of(hunk) for hunk in file.hunks], file.path, palette)


def _line(name: str, palette: Palette, *parts: Text) -> Text:
    return Text.assemble((f"{name:7}", palette.muted), *parts, no_wrap=True, overflow="ellipsis")


def _lines_of(hunk: Hunk) -> list[DiffLine]:
    return [
        *(DiffLine("-", n, text) for n, text in zip(hunk.old_lines, hunk.removed, strict=True)),
        *(DiffLine("+", n, text) for n, text in zip(hunk.new_lines, hunk.added, strict=True)),
    ]
