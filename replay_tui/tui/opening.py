"""What the explorer shows first."""

from dataclasses import dataclass

from replay_tui.loop.replay.report import Report
from replay_tui.loop.replay.request import ReplayRequest


@dataclass(frozen=True)
class Opening:
    screen: str = "history"
    node_id: str | None = None
    report: Report | None = None
    request: ReplayRequest | None = None
