"""The application: its screens, the ways from one to another, and its themes."""

import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import on
from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.reactive import Reactive
from textual.screen import Screen

from replay_tui.api.project import Project
from replay_tui.api.text import printable
from replay_tui.sample import write_sample
from replay_tui.tui.background import WriteQueue
from replay_tui.tui.dialogs.help import HelpDialog
from replay_tui.tui.live_app import LiveApp
from replay_tui.tui.opening import Opening
from replay_tui.tui.screens.code.screen import CodeScreen
from replay_tui.tui.screens.compare.screen import CompareScreen
from replay_tui.tui.screens.findings import FindingsScreen
from replay_tui.tui.screens.fixes.screen import FixesScreen
from replay_tui.tui.screens.history.screen import HistoryScreen
from replay_tui.tui.screens.memory import MemoryScreen
from replay_tui.tui.screens.view import Session, View
from replay_tui.tui.state import read_state
from replay_tui.tui.themes import DARK, LIGHT, terminal_colours

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the stylesheets inside the package. A checkout has them beside it.
_STYLES = _PACKAGE / "styles" if (_PACKAGE / "styles").is_dir() else _PACKAGE.parent / "styles"


class Explorer(LiveApp):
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
        # The first reads come before the UI starts, so that it opens with something to show.
        super().__init__(Session(project, opening or Opening(), read_state(project)))
        self.writes = WriteQueue()
        self._cleanup = ExitStack()
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        theme = project.preferences.get("theme")
        self.theme = theme if theme and theme in self.available_themes else DARK.name

    def on_mount(self) -> None:
        self.switch_mode(self.session.opening.screen)
        self.watch(self, "theme", self._remember_theme, init=False)

    def on_unmount(self) -> None:
        self.writes.finish()
        self._cleanup.close()

    @on(View.OpenSample)
    def _open_sample(self) -> None:
        def write() -> Session:
            folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="replay-tui-"))
            project = write_sample(Path(folder, "shop"))
            return Session(project, Opening(), read_state(project))

        self.writes.submit(self, write, self.switch_session, self._show_error)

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
