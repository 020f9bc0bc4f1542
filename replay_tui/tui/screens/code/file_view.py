"""The part of the Code screen that shows one file, and acts on the step behind a line."""

import time
from collections.abc import Callable
from functools import partial

from textual import on
from textual.content import Content

from replay_tui.api.results.blame import Place
from replay_tui.api.text import count_of, one_line
from replay_tui.tui.background import stop_if_cancelled
from replay_tui.tui.code_listing import ListedFile, Listing
from replay_tui.tui.open_file import OpenFile
from replay_tui.tui.render.code import commit_of, line_page
from replay_tui.tui.render.parts import shortened_path
from replay_tui.tui.render.safe import plain
from replay_tui.tui.screens.step_actions import ask_for_fix, draft_rule_for_line
from replay_tui.tui.screens.view import View
from replay_tui.tui.widgets.page_pane import PagePane
from replay_tui.tui.widgets.source_pane import SourcePane

# Someone who runs down the list of files is not made to wait for each of them.
_PAUSE_SECONDS = 0.05
_REMOVED = "The range removed this line. enter, i and f go to the step that had written it."


class FileView(View):
    source: SourcePane
    page: PagePane

    def __init__(self) -> None:
        super().__init__()
        self.opened: ListedFile | None = None
        self._listing = Listing("")
        self._wanted_line: int | None = None
        self._error = ""

    @property
    def place(self) -> Place | None:
        """Give the line that the cursor is on, or is going to once the file has been read."""
        line = self._wanted_line or self.source.number
        return Place(self.opened.path, line) if self.opened else None

    def open_file(self, file: ListedFile, listing: Listing, line: int | None = None) -> None:
        """Show a file of a listing: at a line, or else where it is open, or at its first mark."""
        before, rev_before = self.opened, self._listing.rev
        self.opened, self._listing = file, listing
        self._wanted_line = line or self._wanted_line
        if before is None or (before.path, rev_before) != (file.path, listing.rev):
            self._wanted_line = line or file.first_stop
            self.source.clear("Reading…")
            self.read_file()
        elif file != before:
            self.read_file()
        elif self.source.file:
            self._take(self.source.file)

    def close_file(self) -> None:
        self.workers.cancel_group(self, "file")
        self.opened, self._wanted_line, self._error = None, None, ""
        self.source.clear()

    def read_file(self) -> None:
        """Read the open file again. Its old lines stay meanwhile, unless a step has gone."""
        if self.opened is None:
            return
        snapshot, file, rev, shown = self.snapshot, self.opened, self._listing.rev, self.source.file
        if shown and not all(step_id in snapshot for step_id in shown.source.step_ids):
            self._wanted_line = self.source.number
            self.source.clear("Reading…")

        def read() -> OpenFile:
            time.sleep(_PAUSE_SECONDS)
            stop_if_cancelled()
            return OpenFile.read(snapshot, file, rev)

        self._error = ""
        self.describe()
        self.in_background("file", read, self._take, self._cannot_read)

    def _take(self, file: OpenFile) -> None:
        if self.opened:
            self.source.show(file, self.opened, self._listing.sign)
        if line := self._wanted_line:
            self.source.go_to(line)
            count = len(file.source.blame.lines)
            if line > count + 1:
                self.tell(f"The file has {count_of(count, 'line')}, so it has no line {line}.")
        self._wanted_line = None

    def _cannot_read(self, message: str) -> None:
        self._error = message
        self.source.clear("This file cannot be shown.")

    @on(SourcePane.Moved)
    def describe(self) -> None:
        """Say under the file where the cursor's line came from."""
        self._retitle()
        self.refresh_bindings()
        file, line, snapshot = self.source.file, self.source.line, self.snapshot
        is_removed = self.source.removed_from is not None
        if file and line and self.opened and (line.step or not is_removed):
            title = file.labels[line.step].title if line.step else f"Line {line.line}"
            title = f"Removed by {title}" if is_removed else title
            page = partial(
                line_page,
                snapshot,
                file.source,
                line,
                findings=self.opened.findings,
                height=None if self.page.has_focus else self.page.size.height,
            )
            self.page.show(page)
        else:
            title, said = "", _REMOVED if is_removed else self._error
            self.page.show(lambda _: [plain(said)])
        self.page.border_title = Content(title)
        commit = commit_of(file.source, line) if file and line and not is_removed else ""
        self.page.border_subtitle = Content(commit)

    def on_descendant_focus(self) -> None:
        self.describe()

    def on_resize(self) -> None:
        self.call_after_refresh(self.describe)

    def _retitle(self) -> None:
        file, rev = self.opened, self._listing.rev
        version = f" at {rev[:8]}" if rev else ""
        room = self.source.size.width - len(version) - 4
        title = shortened_path(one_line(file.path, 1000), room) + version if file else ""
        self.source.border_title = Content(title)
        self.source.border_subtitle = Content(self._position(file) if file else "")

    def _position(self, file: ListedFile) -> str:
        passed = sum(span.start <= self.source.number for span in file.spans)
        noun = "hunk" if self._listing.sign == "+" else "place"
        files = self._listing.files
        parts = (
            one_line(file.note, 30),
            f"{noun} {passed} of {len(file.spans)}" if passed else "",
            f"file {files.index(file) + 1} of {len(files)}" if file in files else "",
        )
        return " · ".join(filter(None, parts))

    def _step(self) -> str | None:
        line = self.source.line
        if self.opened and self.source.file is None and not self._error:
            self.tell("The file is still being read.")
        elif line is None or line.step is None:
            self.tell("Move to a line that has a step in the gutter first.")
        return line.step if line else None

    def _with_step(self, act: Callable[[str, Place], object]) -> None:
        """Act on the step in the gutter or, for a removed line with none, on its writer."""
        line, was_at = self.source.line, self.source.removed_from
        if line and was_at and not line.step:
            snapshot, base = self.snapshot, self._listing.base

            def read() -> str | None:
                return snapshot.blame_lines(f"{was_at.path}:{was_at.first}", base).lines[0].step

            def take(step_id: str | None) -> None:
                if step_id and step_id in self.snapshot:
                    act(step_id, was_at)
                else:
                    self.tell("No recorded step wrote this line.")

            self.in_background("writer", read, take)
        elif (step_id := self._step()) and self.opened:
            self.session.line_left = (self.opened.path, line) if line else None
            act(step_id, Place(self.opened.path, self.source.number))

    def show_step(self) -> None:
        def show(step_id: str, place: Place) -> None:
            self.post_message(self.ShowSteps([step_id], f"Wrote {place.path}:{place.first}"))

        line = self.source.line
        if line and line.candidates and self.opened:
            title = f"May have written {self.opened.path}:{line.line}"
            self.post_message(self.ShowSteps(line.candidates, title))
        else:
            self._with_step(show)

    def action_impact(self) -> None:
        self._with_step(
            lambda step_id, _: self.post_message(self.ShowSteps([step_id], "", with_impact=True))
        )

    def action_fix(self) -> None:
        self._with_step(lambda step_id, _: ask_for_fix(self, step_id))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        line = self.source.line if self.focused is self.source else None
        if action == "draft_rule" and line is None:
            return False
        return super().check_action(action, parameters)

    def action_draft_rule(self) -> None:
        if self.opened and (line := self.source.line):
            draft_rule_for_line(self, self.opened.path, line)

    def action_check(self) -> None:
        if (step_id := self._step()) and (file := self.source.file):
            if check := file.source.checks.get(step_id):
                title = f"The check after {self.snapshot.short_name(step_id)}"
                self.post_message(self.ShowSteps([check.id], title))
            else:
                self.tell("No check covered this file after that step, in its run.")

    def action_copy(self) -> None:
        if place := self.place:
            self.copy(f"{place.path}:{place.first}", "the path and the line's number")
