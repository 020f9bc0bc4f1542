"""The page that each tab of the detail pane shows for a row, and the reading that it takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Protocol

from rich.text import Text

from replay_tui.api.errors import ReplayError
from replay_tui.api.results.evidence import Action, Detail, hunks_of
from replay_tui.api.results.history import Row
from replay_tui.api.results.nodes import Node
from replay_tui.api.snapshot import OnStep, Snapshot
from replay_tui.api.text import compact, strip_escapes
from replay_tui.tui.highlight import Highlight
from replay_tui.tui.render import step as pages
from replay_tui.tui.render.conversation import ChangesPage, ConversationPage, FactsPage
from replay_tui.tui.render.digest import read_digest_page
from replay_tui.tui.render.parts import Page, word_pattern
from replay_tui.tui.render.reasons import quoted_steps, reasons_page, summary_page
from replay_tui.tui.render.safe import plain
from replay_tui.tui.render.short_answer import short_answer_page, uses_written_by
from replay_tui.tui.themes import Palette

if TYPE_CHECKING:
    from replay_tui.api.results.commits import CommitLink

TABS = ("Detail", "Output", "Impact", "Raw")


class DetailPage(Protocol):
    """All that a tab shows of a row, read beforehand, so that drawing it reads nothing."""

    def draw(self, palette: Palette) -> Page: ...

    def copyable(self) -> tuple[str, str]:
        """Give the text that `y` copies here, and what to call it."""


def tab_titles(snapshot: Snapshot, row: Row | None) -> dict[str, str]:
    """Give the tabs that a row has, with the title that each bears there."""
    titles = {tab: tab for tab in TABS}
    if row and row.group:
        return {"Detail": "Digest"}
    if row and row.kind == "run":
        return {"Detail": "Conversation", "Output": "Changes", "Raw": "Facts"}
    if row and _starts_turn(snapshot[row.id]):
        return titles | {"Detail": "Conversation", "Output": "Changes"}
    return titles


def _starts_turn(node: Node) -> bool:
    return node.kind == "prompt" and bool(node.run)


@dataclass(frozen=True)
class StepPage:
    """One tab of a step, with the evidence that it shows."""

    snapshot: Snapshot
    node: Node
    tab: str
    highlight: Highlight | None
    detail: Detail
    records: list[str] = field(default_factory=list)
    quoted: dict[str, Action] = field(default_factory=dict)
    prompt: Node | None = None
    error: str = ""
    commits: Sequence["CommitLink"] = ()

    @property
    def sought(self) -> tuple[str, ...]:
        """Give the searched words to open the page at: those that its first line lacks."""
        marked, node = self.highlight, self.node
        words = marked.words if marked and node.id in marked.marks else ()
        return tuple(w for w in words if not (node.is_action and w in node.label.lower()))

    def draw(self, palette: Palette) -> Page:
        node = self.node
        if self.error:
            yield plain(self.error + "\n", palette.error)
        if self.tab == "Detail":
            yield from self._detail(palette)
        elif self.tab == "Output":
            yield from pages.output_page(node, self.detail, palette)
        elif self.tab == "Impact":
            yield from self._impact(palette)
        else:
            yield from pages.raw_page(node, self.records, palette)

    def _detail(self, palette: Palette) -> Page:
        mark = self.highlight.marks.get(self.node.id) if self.highlight else None
        if mark and mark.word and mark.reason.strip():
            yield pages.mark_line(mark, palette)
        output = self.detail.output or ""
        has_match = any(word_pattern(word).search(output) for word in self.sought)
        yield from pages.detail_page(
            self.snapshot,
            self.node,
            self.detail,
            palette,
            self.prompt,
            self.commits,
            whole_output=has_match,
        )

    def _impact(self, palette: Palette) -> Page:
        marked = self.highlight
        if marked is None or not marked.is_impact:
            hint = "In History, i shows what this step affects, and u what it rested on."
            yield Text(hint, palette.muted)
        elif self.node.id in marked.marks and self.node.id != marked.origin:
            if graded := marked.graded.get(self.node.id):
                yield from reasons_page(self.snapshot, graded, marked, self.quoted, palette)
            else:
                yield pages.mark_line(marked.marks[self.node.id], palette)
            if marked.short:
                yield from uses_written_by(marked.short, self.node.id, palette)
        elif marked.short:
            yield from short_answer_page(marked.short, palette)
        else:
            yield from summary_page(self.snapshot, marked, palette)

    def copyable(self) -> tuple[str, str]:
        detail = self.detail
        diff = (f"{d.sign}{d.text}" for e in detail.edits for hunk in hunks_of(e) for d in hunk)
        impact = self.highlight and self.highlight.short
        checks = impact.short_answer.checks if impact and impact.short_answer else ()
        choices = {
            "Detail": [
                ("\n".join(diff), "the diff"),
                (detail.command, "the command"),
                (detail.text, "the text"),
            ],
            "Output": [(strip_escapes(detail.output or ""), "the output")],
            "Impact": [("\n".join(checks), "the checks to run again")],
            "Raw": [("\n".join(self.records) or compact(self.node.to_json()), "the record")],
        }
        filled = (choice for choice in choices.get(self.tab, ()) if choice[0])
        return next(filled, (self.node.id, "the id"))


def read_page(
    snapshot: Snapshot, row: Row, highlight: Highlight | None, on_step: OnStep, tab: str
) -> DetailPage:
    """Read from disk what a tab shows."""
    if row.group:
        return read_digest_page(snapshot, row.group)
    words = highlight.words if highlight else ()
    if row.kind == "run" and tab == "Raw":
        return FactsPage(snapshot, snapshot.summary(row.id))
    if row.kind == "run":
        run, prompt = row.id, ""
    elif _starts_turn(snapshot[row.id]) and tab in ("Detail", "Output"):
        run, prompt = snapshot[row.id].run, row.id
    else:
        return _read_step(snapshot, snapshot[row.id], highlight, tab)
    if tab == "Output":
        return ChangesPage(snapshot.net_change(run, prompt, on_step))
    return ConversationPage.read(snapshot, run, prompt, words)


def commits_reader(page: DetailPage, on_step: OnStep) -> Callable[[], DetailPage] | None:
    """Give a job that adds its commits to a page that shows any. Git is too slow to wait for."""
    if isinstance(page, FactsPage):
        return lambda: replace(page, commits=page.snapshot.commits_of_run(page.run.id, on_step))
    if not isinstance(page, StepPage) or page.tab != "Detail":
        return None
    if not page.snapshot.may_have_commits(page.node):
        return None
    return lambda: replace(page, commits=page.snapshot.commits_of_step(page.node.id, on_step))


def _read_step(snapshot: Snapshot, node: Node, highlight: Highlight | None, tab: str) -> StepPage:
    """Read a step's tab. If its evidence is damaged, it shows the rest."""
    try:
        detail = snapshot.action(node.id).detail
        records = snapshot.raw_records(detail) if tab == "Raw" else []
        quoted = {}
        if tab == "Impact" and highlight and (graded := highlight.graded.get(node.id)):
            ids = quoted_steps(graded, highlight)
            quoted = {i: snapshot.action(i) for i in ids if i in snapshot}
    except ReplayError as error:
        detail = Detail(command=node.command)
        return StepPage(snapshot, node, tab, highlight, detail, error=error.message)
    prompt = snapshot.prompt_of(node)
    return StepPage(snapshot, node, tab, highlight, detail, records, quoted, prompt)
