"""The line above every screen: where one can go, and which project this is."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from replay_tui.api.text import count_of, one_line
from replay_tui.tui.state import State

_SCREENS = {"1": "History", "2": "Fixes", "3": "Findings", "4": "Compare", "5": "Memory"}


class TopBar(Horizontal):
    def __init__(self, current: str) -> None:
        super().__init__()
        self._current = current

    def compose(self) -> ComposeResult:
        yield Static(id="tabs")
        yield Static(id="project")

    def show(self, state: State) -> None:
        waiting = {
            "Fixes": sum(triage.open > 0 for triage in state.triage.values()),
            "Findings": len(state.queue),
        }
        count = {
            name: f" ({waiting[name]})" if waiting.get(name) else "" for name in _SCREENS.values()
        }
        if state.is_grading:
            count["Fixes"] = f" ({waiting['Fixes'] or ''}…)"
        tabs = (
            f"[b $background on $primary] {key} {name}{count[name]} [/]"
            if name == self._current
            else f"[@click=app.go('{name.lower()}')] {key} {name}{count[name]} [/]"
            for key, name in _SCREENS.items()
        )
        self.query_one("#tabs", Static).update("".join(tabs))
        runs = state.snapshot.run_count
        facts = [one_line(state.name, 24)]
        if self.screen.has_class("-wide") and state.snapshot.counts.nodes:
            facts += [count_of(runs, "run")] if runs else []
            facts.append(count_of(state.snapshot.counts.steps, "step"))
        badge = (" SAMPLE ", "b $background on $warning") if state.is_sample else ""
        self.query_one("#project", Static).update(Content.assemble(badge, f" {' · '.join(facts)} "))
