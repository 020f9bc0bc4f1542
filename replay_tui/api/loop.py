"""`project.loop`: passes, the queue, reviews and replays."""

from collections.abc import Callable
from datetime import datetime

from replay_tui.core.events import Event
from replay_tui.core.store import Store
from replay_tui.core.times import parse_duration
from replay_tui.loop.analyzer import Analyzer
from replay_tui.loop.findings import Decision, Finding, worst_first
from replay_tui.loop.history import History
from replay_tui.loop.passes import PassResult, run_pass
from replay_tui.loop.replay import replay
from replay_tui.loop.report import Report
from replay_tui.loop.request import ReplayRequest
from replay_tui.loop.review import review


class Loop:
    def __init__(
        self, store: Store, now: Callable[[], datetime], analyzers: tuple[Analyzer, ...]
    ) -> None:
        self._store = store
        self._now = now
        self._analyzers = analyzers

    def run(self, *, every: str | None = None, allow_commands: bool = False) -> PassResult:
        """Run one pass. With `every`, do nothing if a pass ran within that time."""
        interval = None if every is None else parse_duration(every)
        return run_pass(
            self._store, self._now(), self._analyzers, every=interval, allow_commands=allow_commands
        )

    def queue(self) -> list[Finding]:
        """The findings that wait for a decision, worst first."""
        return sorted(History(self._store.ledger()).queue.waiting(), key=worst_first)

    def review(
        self,
        finding: str,
        decision: Decision | None,
        *,
        note: str = "",
        report: Report | None = None,
    ) -> Event:
        """None takes a decision back. With `report`, judge a finding of it in hindsight."""
        return review(self._store, finding, decision, note, report, self._now())

    def replay(
        self, request: ReplayRequest, *, on_step: Callable[[], None] = lambda: None
    ) -> Report:
        """`on_step` is called before every step, and may raise to cancel."""
        return replay(self._store, request, self._now(), self._analyzers, on_step)
