"""The line above every screen: where one can go, and which project this is."""

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from replay_tui.api.text import count_of, one_line
from replay_tui.tui.state import State

_SCREENS = ("History", "Fixes", "Findings", "Compare", "Memory", "Code")
_SHORTEST_NAME = 4


class TopBar(Horizontal):
    def __init__(self, current: str) -> None:
        super().__init__()
        self._current = current

    def compose(self) -> ComposeResult:
        yield Static(id="tabs")
        yield Static(id="project")

    def show(self, state: State) -> None:
        tabs = self._tabs(state)
        self.query_one("#tabs", Static).update(tabs)
        room = self.screen.size.width - tabs.cell_length
        self.query_one("#project", Static).update(_project(state, room))

    def _tabs(self, state: State) -> Content:
        open_fixes = sum(triage.open > 0 for triage in state.triage.values())
        waiting = {
            "Fixes": f"{open_fixes or ''}{'…' if state.is_grading else ''}",
            "Findings": f"{len(state.queue) or ''}",
        }
        tabs = []
        for key, name in enumerate(_SCREENS, 1):
            count = f" ({waiting[name]})" if waiting.get(name) else ""
            is_current = name == self._current
            style = (
                "b $background on $primary" if is_current else f"@click=app.go('{name.lower()}')"
            )
            tabs.append(f"[{style}] {key} {name}{count} [/]")
        return Content.from_markup("".join(tabs))


def _project(state: State, room: int) -> Content:
    """Name the project in the room that the tabs leave. Its sizes give way first, then its name."""
    badge = Content.styled(" SAMPLE " if state.is_sample else "", "b $background on $warning")
    room -= badge.cell_length + len("  ")
    if room < _SHORTEST_NAME:
        return badge
    snapshot, facts = state.snapshot, [one_line(state.name, min(room, 24))]
    if snapshot.counts.nodes:
        facts += [count_of(snapshot.run_count, "run")] if snapshot.run_count else []
        facts.append(count_of(snapshot.counts.steps, "step"))
    while len(facts) > 1 and cell_len(" · ".join(facts)) > room:
        facts.pop()
    return Content.assemble(badge, f" {' · '.join(facts)} ")
