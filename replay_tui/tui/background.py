"""Running jobs off the UI thread, which itself never reads the disk or waits for a lock."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from textual.app import App
from textual.dom import DOMNode
from textual.worker import get_current_worker

from replay_tui.api.errors import ReplayError

T = TypeVar("T")
OnError = Callable[[str], object]


class Cancelled(BaseException):
    """Ends background work whose answer is no longer wanted.

    It is not an `Exception`, because the loop would take that for an analyzer's failure.
    """


def stop_if_cancelled() -> None:
    if get_current_worker().is_cancelled:
        raise Cancelled


def on_ui_thread(app: App[Any], act: Callable[[], object]) -> None:
    """From a job, call `act` on the UI thread, unless the job has been cancelled by then."""
    worker = get_current_worker()
    if not worker.is_cancelled:
        app.call_from_thread(lambda: worker.is_cancelled or act())


def in_background(
    owner: DOMNode,
    group: str,
    job: Callable[[], T],
    then: Callable[[T], object],
    otherwise: OnError,
) -> None:
    """Run `job` in a thread, and then pass its result or its error on, on the UI thread.

    A later job of the same owner and group cancels it, and so does the owner's removal.
    """
    app = owner.app
    # A finished worker lingers in a reference cycle, so it must not keep the job and its snapshot.
    handed_over = [(job, then, otherwise)]

    def run() -> None:
        job, then, otherwise = handed_over.pop()
        try:
            stop_if_cancelled()
            outcome = partial(then, job())
        except ReplayError as error:
            outcome = partial(otherwise, error.message)
        except Cancelled:
            return
        on_ui_thread(app, outcome)

    owner.run_worker(run, group=group, exclusive=True, thread=True)


class WriteQueue:
    """Runs writes in one thread, in the order in which they were submitted. None is ever cancelled.

    A write may wait long for the store's lock, as during an import.
    """

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="write")

    def submit(
        self, owner: DOMNode, job: Callable[[], T], then: Callable[[T], object], otherwise: OnError
    ) -> None:
        written = asyncio.wrap_future(self._thread.submit(job))

        async def report() -> None:
            try:
                result = await asyncio.shield(written)
            except ReplayError as error:
                otherwise(error.message)
            else:
                then(result)

        owner.run_worker(report(), group="write")

    def finish(self) -> None:
        """Wait for the writes that are still queued, so that quitting loses none."""
        self._thread.shutdown()
