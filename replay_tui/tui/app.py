"""The application: it owns the project, and hands each new state to the screens."""

import asyncio
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import on, work
from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.reactive import Reactive
from textual.screen import Screen

from replay_tui.api.errors import ReplayError
from replay_tui.api.project import Project
from replay_tui.api.results.impact import Triage
from replay_tui.api.text import printable
from replay_tui.sample import write_sample
from replay_tui.tui.background import Cancelled, WriteQueue, stop_if_cancelled
from replay_tui.tui.dialogs.help import HelpDialog
from replay_tui.tui.opening import Opening
from replay_tui.tui.ordered_keys import OrderedKeys
from replay_tui.tui.screens.code import CodeScreen
from replay_tui.tui.screens.compare import CompareScreen
from replay_tui.tui.screens.findings import FindingsScreen
from replay_tui.tui.screens.fixes import FixesScreen
from replay_tui.tui.screens.history import HistoryScreen
from replay_tui.tui.screens.memory import MemoryScreen
from replay_tui.tui.screens.view import Session, View
from replay_tui.tui.state import Preparation, State, read_state
from replay_tui.tui.themes import DARK, LIGHT, terminal_colours

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the stylesheets inside the package. A checkout has them beside it.
_STYLES = _PACKAGE / "styles" if (_PACKAGE / "styles").is_dir() else _PACKAGE.parent / "styles"
_POLL_SECONDS = 0.25
_QUIET_SECONDS = 0.15
_SECONDS_BETWEEN_LISTS = 1
_MOST_THREADS = 32
_IN_NO_HURRY = ("triage", "write", "suggest")


@dataclass
class _Graded(Message):
    """Sent when fixes' lists are ready. `version` is that of the state that asked for them."""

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
        "code": CodeScreen,
    }
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (30, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("1", "go('history')", "History", show=False, id="history"),
        Binding("2", "go('fixes')", "Fixes", show=False, id="fixes"),
        Binding("3", "go('findings')", "Findings", show=False, id="findings"),
        Binding("4", "go('compare')", "Compare", show=False, id="compare"),
        Binding("5", "go('memory')", "Memory", show=False, id="memory"),
        Binding("6", "go('code')", "Code", show=False, id="code"),
        Binding("t", "toggle_dark", "light or dark", show=False, id="toggle_dark"),
        Binding("question_mark", "help", "help", key_display="?", id="help"),
        Binding("q", "quit", "quit", id="quit"),
    ]
    # Setting them later would have every stylesheet parsed once more.
    ansi_theme_dark = Reactive(terminal_colours(DARK), init=False)
    ansi_theme_light = Reactive(terminal_colours(LIGHT), init=False)

    def __init__(self, project: Project, opening: Opening | None = None) -> None:
        super().__init__()
        # The first reads come before the UI starts, so that it opens with something to show.
        self.session = Session(project, opening or Opening(), read_state(project))
        self.writes = WriteQueue()
        self._is_loading = False
        self._cleanup = ExitStack()
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        theme = project.preferences.get("theme")
        self.theme = theme if theme and theme in self.available_themes else DARK.name

    def on_mount(self) -> None:
        # With the default of a few threads, a quick read could queue behind long jobs.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_MOST_THREADS))
        self.switch_mode(self.session.opening.screen)
        self._grade_fixes(self.session)
        self.set_interval(_POLL_SECONDS, self._follow_store)
        self.watch(self, "theme", self._remember_theme, init=False)

    def on_unmount(self) -> None:
        self.writes.finish()
        self._cleanup.close()

    @on(View.StoreChanged)
    def _follow_store(self) -> None:
        if not self._is_loading:
            self._is_loading = True
            self._load(self.session)

    @work(thread=True, group="load")
    def _load(self, session: Session) -> None:
        """Read a new state if the store has changed."""
        try:
            if session.project.version() == session.state.version:
                return
            state = read_state(session.project, session.state.triage.values())
            with suppress(Cancelled):
                stop_if_cancelled()
                for prepare in self.call_from_thread(self._preparations):
                    prepare(state.snapshot)
                stop_if_cancelled()
                self.call_from_thread(self._take, session, state)
        finally:
            self._is_loading = False

    def _preparations(self) -> list[Preparation]:
        return [view.preparation() for view in self._views()]

    def _take(self, session: Session, state: State) -> None:
        session.state = state
        self._update_views()
        self._grade_fixes(session)

    @work(thread=True, exclusive=True, group="triage")
    def _grade_fixes(self, session: Session) -> None:
        """Make each fix's list. That can take seconds, so the newest fixes with none come first."""
        state = session.state  # As an argument, the finished worker would keep it in memory.
        fixes = sorted(state.snapshot.fixes(), key=lambda fix: fix.id not in state.triage)[::-1]
        graded, shown_at = [], time.monotonic()
        with suppress(Cancelled, ReplayError):
            for fix in fixes:
                self._give_way()
                graded.append(session.project.triage.show(fix.id, on_step=self._give_way))
                if time.monotonic() - shown_at > _SECONDS_BETWEEN_LISTS:
                    self.post_message(_Graded(session, state.version, graded))
                    graded, shown_at = [], time.monotonic()
        # Also when a newer state cut it short, or a busy agent would keep every list away.
        if graded:
            self.post_message(_Graded(session, state.version, graded))

    def _give_way(self) -> None:
        """Pause while a person is waiting for other work, since Python runs one thread at once."""
        stop_if_cancelled()
        while time.monotonic() - self.last_key_at < _QUIET_SECONDS or any(
            worker.is_running and worker.group not in _IN_NO_HURRY for worker in self.workers
        ):
            time.sleep(_QUIET_SECONDS / 4)
            stop_if_cancelled()

    @on(_Graded)
    def _take_graded(self, graded: _Graded) -> None:
        state, lists = graded.session.state, graded.lists
        if state.version != graded.version:
            lists = [each for each in lists if each.fix.id not in state.triage]
        graded.session.state = state.with_triage(lists)
        self._update_views()

    def _views(self) -> list[View]:
        return [each for each in self.screen_stack if isinstance(each, View) and each.is_mounted]

    def _update_views(self) -> None:
        for view in self._views():
            view.catch_up()

    @on(View.OpenSample)
    def _open_sample(self) -> None:
        def write() -> Session:
            folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="replay-tui-"))
            project = write_sample(Path(folder, "shop"))
            return Session(project, Opening(), read_state(project))

        def written(session: Session) -> None:
            self.session = session
            self._take(session, session.state)

        self.writes.submit(self, write, written, self._show_error)

    @on(View.ShowSteps)
    async def _show_steps(self, message: View.ShowSteps) -> None:
        origin = self.current_mode
        await self.switch_mode("history")
        while len(self.screen_stack) > 1:
            await self.pop_screen()
        if isinstance(history := self.screen, HistoryScreen):
            history.call_after_refresh(history.show_steps, message.ids, message.title, origin)
            if message.with_impact:
                history.call_after_refresh(history.action_impact, False)

    @on(View.ShowLines)
    async def _show_lines(self, message: View.ShowLines) -> None:
        await self.switch_mode("code")
        if isinstance(code := self.screen, CodeScreen):
            code.call_after_refresh(code.show_lines, message.step_id, message.spans)

    @on(View.Recall)
    async def _recall(self, message: View.Recall) -> None:
        origin = self.current_mode
        await self.switch_mode("memory")
        if isinstance(memory := self.screen, MemoryScreen):
            memory.call_after_refresh(
                memory.recall, message.title, like=message.like, came_from=origin
            )

    @on(View.OpenRule)
    async def _open_rule(self, message: View.OpenRule) -> None:
        origin = self.current_mode
        await self.switch_mode("compare")
        if isinstance(compare := self.screen, CompareScreen):
            compare.call_later(compare.open_draft, message.draft, origin)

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

    def _remember_theme(self, name: str) -> None:
        remember = partial(self.session.project.preferences.set, "theme", name)
        self.writes.submit(self, remember, lambda _: None, self._show_error)

    def _show_error(self, message: str) -> None:
        self.notify(printable(message), markup=False, severity="error")
