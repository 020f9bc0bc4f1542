"""What the explorer shows first."""

from dataclasses import dataclass

from replay_tui.api.results.blame import Place
from replay_tui.api.results.loop import ReplayRequest, Report


@dataclass(frozen=True)
class Opening:
    screen: str = "history"
    node_id: str | None = None
    place: Place | None = None
    range: str | None = None
    report: Report | None = None
    request: ReplayRequest | None = None
