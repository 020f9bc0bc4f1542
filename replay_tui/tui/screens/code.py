"""Code: which step wrote this line, why, and was it tested?"""

from textual.app import ComposeResult

from replay_tui.tui.screens.view import View
from replay_tui.tui.state import State


class CodeScreen(View):
    NAME = "Code"

    def compose_body(self) -> ComposeResult:
        yield from ()

    def show(self, state: State) -> None:
        self.show_notice(
            "No file is open", "replay-tui blame PATH gives the step behind each line."
        )
