"""The Code screen: its keys, and the list of files from a range, a step or a search."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content
from textual.widgets import Input

from replay_tui.api.results.blame import Place
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import count_of, one_line
from replay_tui.tui import code_listing
from replay_tui.tui.background import stop_if_cancelled
from replay_tui.tui.code_listing import ListedFile, Listing
from replay_tui.tui.dialogs.input_dialog import InputDialog
from replay_tui.tui.render.code import LEGEND, file_row
from replay_tui.tui.screens.code.file_view import FileView
from replay_tui.tui.screens.step_actions import DRAFT_KEY
from replay_tui.tui.state import State
from replay_tui.tui.themes import Palette
from replay_tui.tui.widgets.input_bar import InputBar
from replay_tui.tui.widgets.item_list import ItemList
from replay_tui.tui.widgets.page_pane import PagePane
from replay_tui.tui.widgets.source_pane import SourcePane


class FileList(ItemList[ListedFile]):
    class Moved(ItemList.Moved):
        pass


class CodeScreen(FileView):
    NAME = "Code"
    LEGEND = LEGEND
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "enter",
            "enter",
            "step",
            key_display="enter",
            tooltip="read the file; on a line, show its step in History",
            id="line_step",
        ),
        Binding(
            "n", "hunk(True)", "next", tooltip="next hunk, or next step's lines", id="next_hunk"
        ),
        Binding(
            "N",
            "hunk(False)",
            "previous hunk, or previous step's lines",
            show=False,
            id="previous_hunk",
        ),
        Binding(
            "e",
            "concern(True)",
            "look",
            tooltip="next hunk that needs a look",
            id="next_concern",
        ),
        Binding(
            "E",
            "concern(False)",
            "previous hunk that needs a look",
            show=False,
            id="previous_concern",
        ),
        Binding("right_square_bracket", "file(1)", "next file", show=False, id="next_file"),
        Binding("left_square_bracket", "file(-1)", "previous file", show=False, id="previous_file"),
        Binding("i", "impact", "impact", tooltip="show what the step affects", id="line_impact"),
        Binding("f", "fix", "fix", tooltip="record a fix of the step", id="line_fix"),
        DRAFT_KEY,
        Binding("c", "check", "show the step's check in History", show=False, id="line_check"),
        Binding(
            "slash",
            "find",
            "file",
            key_display="/",
            tooltip="find a file, or PATH:LINE, or :LINE",
            id="find_file",
        ),
        Binding("r", "range", "range", tooltip="review a branch or a commit", id="range"),
        Binding("y", "copy", "copy PATH:LINE", show=False, id="copy_place"),
        Binding("up", "choose(-1)", "choose among the files found", show=False),
        Binding("down", "choose(1)", "choose among the files found", show=False),
        Binding("escape", "back", "back, or stop reading a range", show=False, id="code_back"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._snapshot_read: Snapshot | None = None
        self._range = ""
        self._awaited_range: str | None = None
        self._review: Listing | None = None
        self._paths: Sequence[str] = ()
        self._step_lines: Listing | None = None
        self._place_before: Place | None = None

    def compose_body(self) -> ComposeResult:
        self.files = FileList("files", self._draw_file, lambda file: file.path)
        self.source, self.page = SourcePane(), PagePane(id="page")
        self.finder = InputBar("/", "words of a path, and :LINE", id="finder")
        yield Container(self.files, self.source, id="panes")
        yield self.page
        yield self.finder

    @property
    def listing(self) -> Listing:
        """Give the files that have marks: those of a step from History, or else of the range."""
        return self._step_lines or self._review or Listing("")

    def hidden_keys(self) -> set[str]:
        """Leave out `e` where it leads nowhere. A narrow footer with `e` has no room for `r`."""
        if not any(file.concerns for file in self.listing.files):
            return {"next_concern"}
        return {"range"} if self.has_class("-narrow") and self.focused is self.source else set()

    def show(self, state: State) -> None:
        self.show_panes()
        if state.snapshot is self._snapshot_read:
            return
        is_first, self._snapshot_read = self._snapshot_read is None, state.snapshot
        self.read_file()
        if is_first and (place := self.session.opening.place):
            self._open(place)
            self.source.focus()
        if is_first:
            self._awaited_range = self.session.opening.range
        self._read_range(self._range if self._awaited_range is None else self._awaited_range)
        self._read_paths()

    def clear(self) -> None:
        for group in ("range", "paths"):
            self.workers.cancel_group(self, group)
        self.close_file()

    def show_lines(self, step_id: str, spans: Mapping[str, Sequence[range]]) -> None:
        """Mark a step's lines for History, to which escape then leads back."""
        if step_id in self.snapshot:
            self._place_before = self._place_before if self._step_lines else self.place
            name = self.snapshot.short_name(step_id)
            self._step_lines = code_listing.of_standing_lines(name, spans)
            self._start_on_listing()
            self.source.focus()

    def action_range(self) -> None:
        about = "A range such as main..feature, or one commit. Empty is the working branch."
        self.app.push_screen(
            InputDialog("Review", about, "main..feature", "review"),
            lambda text: None if text is None else self._read_range(text, was_asked_for=True),
        )

    def _read_range(self, text: str, was_asked_for: bool = False) -> None:
        snapshot = self.snapshot

        def read() -> Listing:
            return code_listing.of_review(snapshot.review(text or None, on_step=stop_if_cancelled))

        def take(review: Listing) -> None:
            is_another = text != self._range
            if review.notes and not (self._review and self._review.notes == review.notes):
                self.tell(" ".join(review.notes))
            self._range, self._awaited_range, self._review = text, None, review
            if is_another:
                self._step_lines = None
                self._start_on_listing()
                self.files.focus()
            else:
                self._open(self.place)

        def refused(message: str) -> None:
            if was_asked_for or text != self._range:
                self.tell_error(message)
            self._stop_reading_range("No range could be read")

        if was_asked_for and text == self._range:
            self.read_file()
            self._read_paths()
        self._awaited_range = text
        self._retitle_list()
        self.in_background("range", read, take, refused)

    def _stop_reading_range(self, reason: str) -> None:
        self.workers.cancel_group(self, "range")
        self._awaited_range = None
        self._review = self._review or Listing("", summary=reason)
        self._open(self.place)

    def _read_paths(self) -> None:
        snapshot, rev = self.snapshot, self.listing.rev

        def take(paths: list[str]) -> None:
            self._paths = paths
            self._list_files()

        self.in_background("paths", lambda: snapshot.project_files(rev), take)

    def _start_on_listing(self, place: Place | None = None) -> None:
        """Show another listing, at a place or else at its first file."""
        self.finder.close()
        self.close_file()
        self._read_paths()
        first = next((Place(file.path) for file in self.listing.files), None)
        self._open(place or first)

    def _open(self, place: Place | None) -> None:
        """Open a file, and put the list's cursor on it. With None, the list's first is opened."""
        if place:
            listed = (file for file in self.listing.files if file.path == place.path)
            line = None if place == self.place else place.first
            self.open_file(next(listed, ListedFile(place.path)), self.listing, line)
        self._list_files()

    def _list_files(self) -> None:
        """List the files that match what is typed, or else the listing's, or else all."""
        listing, opened, typed = self.listing, self.opened, self._typed()
        marked = {file.path: file for file in listing.files}
        rows = listing.rows
        if (typed and typed.path) or (self._review and not marked):
            paths = dict.fromkeys((*marked, *self._paths))
            found = code_listing.matching(paths, typed.path if typed else "")
            rows = [marked.get(path) or ListedFile(path) for path in found]
        if opened and opened not in rows and not (typed and typed.path):
            rows = [*rows, "Also open", opened] if rows else [opened]
        self.files.show(rows)
        self.files.seek(lambda file: file == opened or not opened, 0)
        self._retitle_list()

    def _retitle_list(self) -> None:
        listing, awaited = self.listing, self._awaited_range
        title, summary = listing.title if listing.rows else "Files", listing.summary
        if self.finder.field.value:
            title, summary = "Found", count_of(self.files.count, "file")
        elif awaited is not None and not (self._review and awaited == self._range):
            title, summary = f"Reading {awaited or 'the branch'}…", "esc stops"
        self.files.border_title = Content(one_line(title))
        self.files.border_subtitle = Content(one_line(summary))
        self.files.placeholder = "No file was found." if self._review else ""

    def _draw_file(self, file: ListedFile, palette: Palette, width: int) -> Text:
        return file_row(file, self.listing.sign, palette, width)

    @on(FileList.Moved)
    def _follow_list(self) -> None:
        if (file := self.files.item) and file != self.opened:
            typed = self._typed()
            self.open_file(file, self.listing, typed.first if typed else None)

    def on_descendant_focus(self) -> None:
        self.set_class(self.focused in (self.source, self.page), "-reading")

    def action_find(self) -> None:
        self.minimize()
        self.finder.open()

    def _typed(self) -> Place | None:
        """Read what is typed. The path is empty if there is only a line."""
        text = self.finder.field.value.strip().removesuffix(":")
        place = Place.parse(f"/{text}")
        return place._replace(path=place.path[1:]) if text else None

    @on(Input.Changed, "#finder Input")
    def _find(self) -> None:
        self._list_files()
        typed = self._typed()
        if typed and typed.path:
            self.files.move_to(0)
        if typed and typed.first and (file := self.files.item):
            self.open_file(file, self.listing, typed.first)

    def action_choose(self, rows: int) -> None:
        self.files.action_move(rows)

    @on(Input.Submitted, "#finder Input")
    def _leave_finder(self) -> None:
        if self.files.item:
            self.finder.close()
            self._list_files()
            self.source.focus()

    def action_enter(self) -> None:
        if self.files.has_focus:
            self.minimize()
            self.source.focus()
        else:
            self.show_step()

    def action_file(self, direction: int) -> None:
        self.files.action_move(direction)

    def action_hunk(self, forward: bool) -> None:
        """Go to the next marked lines, across files. With no marks, go from step to step."""
        if opened := self.opened:
            blocks = [Place(opened.path, line) for line in self.source.block_starts()]
            self._go_to_next(
                self.listing.span_starts if opened in self.listing.files else blocks, forward
            )

    def action_concern(self, forward: bool) -> None:
        if stops := self.listing.concerns:
            self._go_to_next(stops, forward)
        else:
            self.tell("No hunk here needs a look: none has a finding or is untested.")

    def _go_to_next(self, stops: list[Place], forward: bool) -> None:
        """Go to the nearest stop after the cursor, or before it."""
        order = {file.path: index for index, file in enumerate(self.listing.files)}

        def position(place: Place) -> tuple[int, int]:
            return order.get(place.path, -1), place.first or 0

        here = position(self.place or Place(""))
        later = [stop for stop in stops if position(stop) > here]
        earlier = [stop for stop in reversed(stops) if position(stop) < here]
        if ahead := later if forward else earlier:
            self.app.clear_notifications()
            self._open(ahead[0])
            self.source.focus()
        else:
            self.tell(f"That was the {'last' if forward else 'first'} one.")

    def action_back(self) -> None:
        if self.finder.display:
            self.finder.close()
            self._list_files()
            self.files.focus()
        elif self.page.has_focus:
            self.minimize()
            self.source.focus()
        elif self._step_lines:
            self._step_lines = None
            self._start_on_listing(self._place_before)
            self.app.switch_mode("history")
        elif self._awaited_range is not None:
            self._stop_reading_range("r reads a range")
        else:
            self.minimize()
            self.files.focus()
