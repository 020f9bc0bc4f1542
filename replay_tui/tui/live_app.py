"""Keeping the screens up to date: watching the store, and grading each fix's list."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from textual import on, work
from textual.message import Message

from replay_tui.api.errors import ReplayError
from replay_tui.api.results.impact import Triage
from replay_tui.tui.background import Cancelled, stop_if_cancelled
from replay_tui.tui.ordered_keys import OrderedKeys
from replay_tui.tui.screens.view import Session, View
from replay_tui.tui.state import Preparation, State, read_state

_POLL_SECONDS = 0.25
_QUIET_SECONDS = 0.15
_SECONDS_BETWEEN_LISTS = 1
_MOST_THREADS = 32
_GROUPS_IN_NO_HURRY = ("triage", "write", "suggest")


@dataclass
class _Graded(Message):
    """Sent when fixes' lists are ready. `version` is that of the state that asked for them."""

    session: Session
    version: object
    lists: list[Triage]


class LiveApp(OrderedKeys):
    """An app that reads a new state whenever the store changes, and hands it to the screens."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._is_loading = False

    def on_mount(self) -> None:
        # With the default of a few threads, a quick read could queue behind long jobs.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_MOST_THREADS))
        self._grade_fixes(self.session)
        self.set_interval(_POLL_SECONDS, self._follow_store)

    def switch_session(self, session: Session) -> None:
        self.session = session
        self._take(session, session.state)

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
                self._wait_until_idle()
                graded.append(session.project.triage.show(fix.id, on_step=self._wait_until_idle))
                if time.monotonic() - shown_at > _SECONDS_BETWEEN_LISTS:
                    self.post_message(_Graded(session, state.version, graded))
                    graded, shown_at = [], time.monotonic()
        # Sent even if a newer state cancelled this, or no list would appear while an agent works.
        if graded:
            self.post_message(_Graded(session, state.version, graded))

    def _wait_until_idle(self) -> None:
        """Pause while a person is waiting for other work, since Python runs one thread at once."""
        stop_if_cancelled()
        while time.monotonic() - self.last_key_at < _QUIET_SECONDS or any(
            worker.is_running and worker.group not in _GROUPS_IN_NO_HURRY for worker in self.workers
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
