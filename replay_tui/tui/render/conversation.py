"""The pages of the detail pane for a run or a prompt: conversation, net change and facts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.padding import Padding
from rich.styled import Styled
from rich.text import Text

from replay_tui.api.results.conversation import Conversation, FileChange, Turn
from replay_tui.api.results.evidence import diff_text
from replay_tui.api.results.history import RunSummary
from replay_tui.api.results.nodes import Node
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import count_of
from replay_tui.tui.render.diff import diff_hunks
from replay_tui.tui.render.parts import (
    OneLine,
    Page,
    facts_table,
    heading,
    spread,
    step_text,
    word_pattern,
)
from replay_tui.tui.render.safe import markdown, plain
from replay_tui.tui.render.step import MISSING_EVIDENCE, commits_section
from replay_tui.tui.themes import BOLD, Palette

if TYPE_CHECKING:
    from replay_tui.api.results.commits import CommitLink


@dataclass(frozen=True)
class ConversationPage:
    """A whole run or, with a `prompt`, only that turn of it."""

    snapshot: Snapshot
    conversation: Conversation
    prompt: str
    sought: tuple[str, ...]
    """The searched words that it holds."""
    is_missing: bool

    @classmethod
    def read(
        cls, snapshot: Snapshot, run: str, prompt: str, words: tuple[str, ...]
    ) -> "ConversationPage":
        conversation = snapshot.conversation(run, prompt)
        entries = (entry for turn in conversation.turns for entry in turn.entries)
        text = "\n".join(f"{entry.node.label}\n{entry.text}" for entry in entries)
        sought = tuple(word for word in words if word_pattern(word).search(text))
        is_missing = any(snapshot.detail(turn.id).is_missing for turn in conversation.turns)
        return cls(snapshot, conversation, prompt, sought, is_missing)

    def draw(self, palette: Palette) -> Page:
        if not self.prompt:
            yield from _title(self.conversation.run, palette)
        if self.is_missing:
            yield Text(MISSING_EVIDENCE, palette.warning)
        for turn in self.conversation.turns:
            if not self.prompt:
                yield Text()
            yield from self._turn(turn, palette)

    def _turn(self, turn: Turn, palette: Palette) -> Page:
        if turn.prompt is not None:
            facts = "  " + " · ".join(turn.facts())
            yield Text.assemble(("› Prompt", palette.primary + BOLD), (facts, palette.muted))
            yield from markdown(turn.prompt, palette)
            yield from self._fixes(turn.id, palette)
        follows_call = False
        for node, text in turn.steps:
            if text or not follows_call:
                yield Text()
            follows_call = node.is_action
            if node.is_action:
                for reason in markdown(text, palette) if text else ():
                    yield Padding(Styled(reason, palette.muted), (0, 0, 0, 2), expand=False)
                yield _call_line(self.snapshot, node, palette)
            else:
                yield Text("‹ Answer", palette.accent + BOLD)
                yield from markdown(text, palette)
            yield from self._fixes(node.id, palette)

    def _fixes(self, node_id: str, palette: Palette) -> Page:
        for fix in self.snapshot.fixes_of(node_id):
            yield _call_line(self.snapshot, fix, palette)

    def copyable(self) -> tuple[str, str]:
        if self.prompt:
            return self.conversation.turns[0].prompt or "", "the prompt"
        return self.conversation.to_markdown(), "the conversation as Markdown"


@dataclass(frozen=True)
class ChangesPage:
    """A list of the files that changed, and then the diff of each."""

    changes: list[FileChange]

    def draw(self, palette: Palette) -> Page:
        if not self.changes:
            yield Text(
                "No change to a file was recorded, or the changes cancel out.", palette.muted
            )
        elif len(self.changes) > 1:
            yield _file_line(count_of(len(self.changes), "file"), self.changes, palette)
            for change in self.changes:
                yield _file_line(f"  {change.path}", [change], palette, is_heading=False)
            yield Text()
        for change in self.changes:
            yield _file_line(change.path, [change], palette)
            yield from (plain(note, palette.muted) for note in change.notes)
            yield from diff_hunks(change.hunks, change.path, palette)
            yield Text()

    def copyable(self) -> tuple[str, str]:
        return diff_text(edit for change in self.changes for edit in change.edits), "the diff"


@dataclass(frozen=True)
class FactsPage:
    snapshot: Snapshot
    run: RunSummary
    commits: Sequence["CommitLink"] = ()

    def draw(self, palette: Palette) -> Page:
        run = self.run
        yield from _title(run, palette)
        facts = {
            "run": run.id,
            "model": run.model,
            "branch": run.branch,
            "checkout": run.checkout,
            "folder": "" if run.folder == run.checkout else run.folder,
            "parent": run.parent,
            "resume": run.resume,
        }
        yield Text()
        yield facts_table(((name, value) for name, value in facts.items() if value), palette)
        yield from commits_section(self.commits, palette)
        if failures := self.snapshot.failures_in(run.id):
            yield heading("Failures", palette)
            yield from (_call_line(self.snapshot, step, palette) for step in failures)
        if run.files_changed:
            yield heading("Files changed", palette)
            yield from map(plain, run.files_changed)

    def copyable(self) -> tuple[str, str]:
        return self.run.id, "the run's id"


def _title(run: RunSummary, palette: Palette) -> Page:
    yield plain(run.title, BOLD)
    yield plain(" · ".join(run.facts()), palette.muted)


def _call_line(snapshot: Snapshot, step: Node, palette: Palette) -> OneLine:
    number = Text(f"{snapshot.number(step.id) or '':>3} ", palette.muted)
    return OneLine(
        lambda width: Text.assemble(number, step_text(step, palette, width - len(number)))
    )


def _file_line(
    name: str, changes: list[FileChange], palette: Palette, *, is_heading: bool = True
) -> OneLine:
    added, removed = (sum(change.count(sign) for change in changes) for sign in "+-")
    counts = Text.assemble((f"+{added:,}", palette.success), (f" −{removed:,}", palette.error))
    title = plain(name, palette.primary + BOLD if is_heading else "")
    return OneLine(lambda width: spread(title, counts if added or removed else Text(), width))
