"""The pages of the detail pane, for a step or a fix."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rich.text import Text

from replay_tui.api.results.evidence import Detail
from replay_tui.api.results.nodes import Node
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import count_of
from replay_tui.tui.highlight import Mark
from replay_tui.tui.render.diff import diff
from replay_tui.tui.render.parts import Page, facts_table, heading, step_text
from replay_tui.tui.render.safe import (
    highlighted_lazily,
    markdown,
    plain,
    shown_lines,
    terminal_output,
)
from replay_tui.tui.themes import BOLD, Palette

if TYPE_CHECKING:
    from replay_tui.api.results.commits import CommitLink

_OUTPUT_LINES_IN_DETAIL = 30
MISSING_EVIDENCE = (
    "Its evidence is missing from .nooa/evidence.db. Restore that file from a backup."
)
_SHOWN_ELSEWHERE = ("command", "error", "status", "summary", "run", "fix of", "exitCode")


def mark_line(mark: Mark, palette: Palette) -> Text:
    """Say in full why a step stands out in the tree, whose row has no room for it."""
    word = (f"{mark.word}  ", getattr(palette, mark.role) + BOLD)
    return Text.assemble(word, plain(mark.reason), "\n")


def detail_page(
    snapshot: Snapshot,
    node: Node,
    detail: Detail,
    palette: Palette,
    prompt: Node | None = None,
    commits: Sequence["CommitLink"] = (),
    *,
    whole_output: bool = False,
) -> Page:
    if not detail.text or node.is_action:
        yield step_text(node, palette)
    if node.error and node.error.rstrip(".") not in node.label:
        yield plain(node.error, palette.error)
    if detail.is_missing:
        yield Text(MISSING_EVIDENCE, palette.warning)
    if summary := node.text("summary"):
        yield Text()
        yield from markdown(summary, palette)
    if node.fix_of in snapshot:
        yield heading("Fix of", palette)
        yield step_text(snapshot[node.fix_of], palette)
    yield from _action(node, detail, palette)
    if detail.output and whole_output:
        yield Text()
        yield from terminal_output(detail.output)
    elif detail.output and (node.failed or node.kind != "edit"):
        yield from _output_excerpt(node, detail.output, palette)
    if detail.said:
        yield heading("Why it was done", palette)
        yield from markdown(detail.said, palette)
    if prompt:
        yield heading("Prompt", palette)
        yield plain(prompt.label)
    if fixes := snapshot.fixes_of(node.id):
        yield heading("Fixes", palette)
        yield from (step_text(fix, palette) for fix in fixes)
    facts = [fact for fact in snapshot.facts_of(node)[1:] if fact[0] not in _SHOWN_ELSEWHERE]
    yield Text()
    yield facts_table([("name", snapshot.short_name(node.id)), *facts], palette)
    yield from commits_section(commits, palette)


def commits_section(links: Sequence["CommitLink"], palette: Palette) -> Page:
    if links:
        rows = ((link.commit[:8], f"{link.subject}\n{link.share.in_words}") for link in links)
        yield heading("Commits", palette)
        yield facts_table(rows, palette)


def _action(node: Node, detail: Detail, palette: Palette) -> Page:
    if detail.text:
        if node.is_action:
            yield heading("Brief", palette)
        yield from markdown(detail.text, palette)
    for index, edit in enumerate(detail.edits):
        is_another_file = len(node.files) != 1 and (
            not index or detail.edits[index - 1].path != edit.path
        )
        yield heading(edit.path, palette) if is_another_file else Text()
        yield from diff(edit, palette)
    if detail.command and detail.command not in node.label:
        yield Text()
        yield from _code(detail.command, "bash", palette)
    if node.kind == "other" and detail.arguments:
        yield Text()
        yield from _json(detail.arguments, palette)


def _output_excerpt(node: Node, output: str, palette: Palette) -> Page:
    """Draw the end of a command's output, where its result is, or the start of any other."""
    lines = shown_lines(output.strip("\n"))
    hidden = len(lines) - _OUTPUT_LINES_IN_DETAIL
    more = Text(f"… {count_of(hidden, 'more line')} under Output (o)", palette.muted)
    note = [more] if hidden > 0 else []
    yield Text()
    if node.kind == "command":
        yield from note
        yield from terminal_output("\n".join(lines[-_OUTPUT_LINES_IN_DETAIL:]))
    else:
        yield from terminal_output("\n".join(lines[:_OUTPUT_LINES_IN_DETAIL]))
        yield from note


def output_page(node: Node, detail: Detail, palette: Palette) -> Page:
    if detail.output:
        yield from terminal_output(detail.output)
    elif detail.is_missing:
        yield Text(MISSING_EVIDENCE, palette.warning)
    elif detail.output is None:
        yield Text("No result was recorded." if node.tool else "It has no output.", palette.muted)
    else:
        yield Text("It printed nothing.", palette.muted)


def raw_page(node: Node, records: Sequence[str], palette: Palette) -> Page:
    for record in records:
        try:
            yield from _json(json.loads(record), palette)
        except ValueError:
            yield plain(record)
        yield Text()
    yield Text("In replay.json", palette.primary + BOLD)
    yield from _json(node.to_json(), palette)


def _json(value: Any, palette: Palette) -> Page:
    yield from _code(json.dumps(value, indent=2, ensure_ascii=False), "json", palette)


def _code(code: str, language: str, palette: Palette) -> Page:
    return highlighted_lazily(shown_lines(code), language, palette)
