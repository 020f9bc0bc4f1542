"""The application: it owns the project, and hands each new snapshot to the screens."""

import tempfile
import time
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import on, work
from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen

from replay_tui.api.project import Project, store_of
from replay_tui.core.base.errors import ReplayError
from replay_tui.impact.triage.lists import Triage
from replay_tui.sample import write_sample
from replay_tui.tui.dialogs.help import HelpDialog
from replay_tui.tui.opening import Opening
from replay_tui.tui.ordered_keys import OrderedKeys
from replay_tui.tui.screens.compare import CompareScreen
from replay_tui.tui.screens.findings import FindingsScreen
from replay_tui.tui.screens.fixes import FixesScreen
from replay_tui.tui.screens.history import HistoryScreen
from replay_tui.tui.screens.memory import MemoryScreen
from replay_tui.tui.screens.view import Cancelled, Session, View, stop_if_cancelled
from replay_tui.tui.snapshot import Preparation, Snapshot, take_snapshot, version_of, with_triage
from replay_tui.tui.themes import DARK, LIGHT, terminal_colours

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the stylesheets inside the package. A checkout has them beside it.
_STYLES = _PACKAGE / "styles" if (_PACKAGE / "styles").is_dir() else _PACKAGE.parent / "styles"
_POLL_SECONDS = 0.25
_QUIET_SECONDS = 0.15
_SECONDS_BETWEEN_LISTS = 1


@dataclass
class _Graded(Message):
    session: Session
    version: object
    lists: list[Triage]


class Explorer(OrderedKeys):
    TITLE = "replay-tui"
    CSS_PATH: ClassVar = sorted(_STYLES.glob("*.tcss"))
    MODES: ClassVar = {
        "history": HistoryScreen,
        "fixes": FixesScreen,
        "findings": FindingsScreen,
        "compare": CompareScreen,
        "memory": MemoryScreen,
    }
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (30, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("1", "go('history')", "History", show=False, id="history"),
        Binding("2", "go('fixes')", "Fixes", show=False, id="fixes"),
        Binding("3", "go('findings')", "Findings", show=False, id="findings"),
        Binding("4", "go('compare')", "Compare", show=False, id="compare"),
        Binding("5", "go('memory')", "Memory", show=False, id="memory"),
        Binding("t", "toggle_dark", "light or dark", show=False, id="toggle_dark"),
        Binding("question_mark", "help", "help", key_display="?", id="help"),
        Binding("q", "quit", "quit", id="quit"),
    ]

    def __init__(self, project: Project, opening: Opening | None = None) -> None:
        super().__init__()
        self.session = Session(project, opening or Opening(), take_snapshot(project))
        self._is_loading = False
        self._cleanup = ExitStack()
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.ansi_theme_dark = terminal_colours(DARK)
        self.ansi_theme_light = terminal_colours(LIGHT)
        self.theme = self._remembered_theme()

    def on_mount(self) -> None:
        self.switch_mode(self.session.opening.screen)
        self._grade_fixes(self.session, self.session.snapshot)
        self.set_interval(_POLL_SECONDS, self._follow_store)
        self.watch(self, "theme", self._remember_theme, init=False)

    def on_unmount(self) -> None:
        self._cleanup.close()

    @on(View.StoreChanged)
    def _follow_store(self) -> None:
        session = self.session
        if not self._is_loading and version_of(session.project) != session.snapshot.version:
            self._is_loading = True
            self._load(session, [view.preparation() for view in self._views()])

    @work(thread=True)
    def _load(self, session: Session, preparations: Iterable[Preparation]) -> None:
        snapshot = take_snapshot(session.project, session.snapshot.triage.values())
        for prepare in preparations:
            prepare(snapshot)
        self.call_from_thread(self._take, session, snapshot)

    def _take(self, session: Session, snapshot: Snapshot) -> None:
        self._is_loading = False
        session.snapshot = snapshot
        self._update_views()
        self._grade_fixes(session, session.snapshot)

    @work(thread=True, exclusive=True, group="triage")
    def _grade_fixes(self, session: Session, snapshot: Snapshot) -> None:
        """A year's fixes take seconds, so those that have no list yet come first, newest first."""
        fixes = sorted(snapshot.graph.fixes(), key=lambda fix: fix.id not in snapshot.triage)[::-1]
        graded, shown_at = [], time.monotonic()
        with suppress(Cancelled, ReplayError):
            for fix in fixes:
                self._give_way()
                graded.append(session.project.triage.show(fix.id, on_step=self._give_way))
                if time.monotonic() - shown_at > _SECONDS_BETWEEN_LISTS:
                    self.post_message(_Graded(session, snapshot.version, graded))
                    graded, shown_at = [], time.monotonic()
        # Also when a newer snapshot cut it short, or a busy agent would keep every list away.
        if graded:
            self.post_message(_Graded(session, snapshot.version, graded))

    def _give_way(self) -> None:
        """Python runs one thread at a time, and what a person is waiting for comes first."""
        stop_if_cancelled()
        while time.monotonic() - self.last_key_at < _QUIET_SECONDS or any(
            worker.is_running and worker.group != "triage" for worker in self.workers
        ):
            time.sleep(_QUIET_SECONDS / 4)
            stop_if_cancelled()

    @on(_Graded)
    def _take_graded(self, graded: _Graded) -> None:
        snapshot, lists = graded.session.snapshot, graded.lists
        if snapshot.version != graded.version:
            lists = [each for each in lists if each.fix.id not in snapshot.triage]
        graded.session.snapshot = with_triage(snapshot, lists)
        self._update_views()

    def _views(self) -> list[View]:
        return [each for each in self.screen_stack if isinstance(each, View) and each.is_mounted]

    def _update_views(self) -> None:
        for view in self._views():
            view.catch_up()

    @on(View.OpenSample)
    def _open_sample(self) -> None:
        folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="replay-tui-"))
        project = write_sample(Path(folder, "shop"))
        self.session = Session(project, Opening(), take_snapshot(project))
        self._take(self.session, self.session.snapshot)

    @on(View.ShowSteps)
    async def _show_steps(self, message: View.ShowSteps) -> None:
        origin = self.current_mode
        await self.switch_mode("history")
        while len(self.screen_stack) > 1:
            await self.pop_screen()
        if isinstance(history := self.screen, HistoryScreen):
            history.call_after_refresh(history.show_steps, message.ids, message.title, origin)

    @on(View.Recall)
    async def _recall(self, message: View.Recall) -> None:
        origin = self.current_mode
        await self.switch_mode("memory")
        if isinstance(memory := self.screen, MemoryScreen):
            memory.call_after_refresh(
                memory.recall, message.title, like=message.like, came_from=origin
            )

    def action_go(self, mode: str) -> None:
        if mode == self.current_mode and len(self.screen_stack) > 1:
            self.pop_screen()
        self.switch_mode(mode)

    def action_help(self) -> None:
        if isinstance(self.screen, View):
            self.push_screen(HelpDialog(self.screen))

    def action_toggle_dark(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for owner in (screen, self):
            for binding in Binding.make_bindings(owner.BINDINGS):
                title = binding.tooltip or binding.description
                key = self.get_key_display(binding)
                action = partial(owner.run_action, binding.action)
                yield SystemCommand(title[:1].upper() + title[1:], f"Key: {key}", action)
        yield SystemCommand("Theme", "Choose among all themes", self.action_change_theme)

    @property
    def _theme_file(self) -> Path:
        return store_of(self.session.project).cache_folder / "theme"

    def _remembered_theme(self) -> str:
        with suppress(OSError, UnicodeError):
            if (name := self._theme_file.read_text().strip()) in self.available_themes:
                return name
        return DARK.name

    def _remember_theme(self, name: str) -> None:
        if store_of(self.session.project).is_ours():
            with suppress(OSError):
                self._theme_file.parent.mkdir(exist_ok=True)
                self._theme_file.write_text(name)
