"""The page that each tab of the detail pane shows for a row, and the reading that it takes."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from rich.console import RenderableType
from rich.text import Text

from replay_tui.api.errors import ReplayError
from replay_tui.api.results.evidence import Action, Detail, hunks_of
from replay_tui.api.results.history import Group, Row, RunSummary
from replay_tui.api.results.nodes import Node
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import compact, strip_escapes
from replay_tui.tui.highlight import Highlight
from replay_tui.tui.render import step as pages
from replay_tui.tui.render.reasons import quoted_steps, reasons_page, summary_page
from replay_tui.tui.render.safe import plain
from replay_tui.tui.themes import Palette

TABS = ("Detail", "Output", "Impact", "Raw")


@dataclass(frozen=True)
class GroupPage:
    group: Group

    def draw(self, palette: Palette) -> Iterator[RenderableType]:
        yield plain(self.group.title, palette.primary)

    def copyable(self) -> tuple[str, str]:
        return "\n".join(run.id for run in self.group.runs), "the runs' ids"


@dataclass(frozen=True)
class RunPage:
    snapshot: Snapshot
    summary: RunSummary

    def draw(self, palette: Palette) -> Iterator[RenderableType]:
        return pages.run_page(self.snapshot, self.summary, palette)

    def copyable(self) -> tuple[str, str]:
        return self.summary.id, "the run's id"


@dataclass(frozen=True)
class StepPage:
    """One tab of a step, with all the evidence that it shows, so that drawing reads nothing."""

    snapshot: Snapshot
    node: Node
    tab: str
    highlight: Highlight | None
    detail: Detail
    records: list[str] = field(default_factory=list)
    quoted: dict[str, Action] = field(default_factory=dict)
    error: str = ""

    def draw(self, palette: Palette) -> Iterator[RenderableType]:
        node = self.node
        if self.error:
            yield plain(self.error + "\n", palette.error)
        if self.tab == "Detail":
            mark = self.highlight.marks.get(node.id) if self.highlight else None
            if mark and mark.reason.strip():
                yield pages.mark_line(mark, palette)
            yield from pages.detail_page(self.snapshot, node, self.detail, palette)
        elif self.tab == "Output":
            yield from pages.output_page(node, self.detail, palette)
        elif self.tab == "Impact":
            yield from self._impact(palette)
        else:
            yield from pages.raw_page(node, self.records, palette)

    def _impact(self, palette: Palette) -> Iterator[RenderableType]:
        marked = self.highlight
        if marked is None or not marked.is_impact:
            hint = "In History, i grades what this step affects, and u what it rested on."
            yield Text(hint, palette.muted)
        elif graded := marked.graded.get(self.node.id):
            yield from reasons_page(self.snapshot, graded, marked, self.quoted, palette)
        else:
            yield from summary_page(self.snapshot, marked, palette)

    def copyable(self) -> tuple[str, str]:
        """Give the text that `y` copies here, and what to call it."""
        detail = self.detail
        diff = (f"{d.sign}{d.text}" for e in detail.edits for hunk in hunks_of(e) for d in hunk)
        choices = {
            "Detail": [
                ("\n".join(diff), "the diff"),
                (detail.command, "the command"),
                (detail.text, "the text"),
            ],
            "Output": [(strip_escapes(detail.output or ""), "the output")],
            "Raw": [("\n".join(self.records) or compact(self.node.to_json()), "the record")],
        }
        filled = (choice for choice in choices.get(self.tab, ()) if choice[0])
        return next(filled, (self.node.id, "the id"))


def read_page(
    snapshot: Snapshot, row: Row, highlight: Highlight | None, tab: str
) -> GroupPage | RunPage | StepPage:
    """Read from disk what a tab shows. A step whose evidence is damaged shows the rest."""
    if row.group:
        return GroupPage(row.group)
    if row.kind == "run":
        return RunPage(snapshot, snapshot.summary(row.id))
    node = snapshot[row.id]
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
    return StepPage(snapshot, node, tab, highlight, detail, records, quoted)
