"""Waiting for the model in a way that the deadline and Ctrl-C can always end.

LangChain runs on a daemon thread, and hands every tool call back to the thread that waits. So
files and processes are touched by one thread only, and never after it has stopped waiting.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")
_POLL_SECONDS = 0.05


class OutOfTime(Exception):
    pass


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    def check(self) -> None:
        if self.left <= 0:
            raise OutOfTime


class BackgroundCall:
    """Runs one job on another thread, and waits for it until the deadline."""

    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self._requests: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self._is_abandoned = False

    def run(self, job: Callable[[], T]) -> T:
        outcome: Future[T] = Future()
        Thread(target=_settle, args=(outcome, job), daemon=True).start()
        try:
            while not outcome.done():
                self._deadline.check()
                try:
                    request, answer = self._requests.get(timeout=_POLL_SECONDS)
                except Empty:
                    continue
                answer.set_result(request())
            return outcome.result()
        finally:
            self._is_abandoned = True

    def call_on_waiting_thread(self, request: Callable[[], T]) -> T:
        """Have the waiting thread carry out a request, and give its result. The job calls this."""
        answer: Future[T] = Future()
        self._requests.put((request, answer))
        while not self._is_abandoned:
            try:
                return answer.result(_POLL_SECONDS)
            except TimeoutError:
                continue
        raise OutOfTime


def _settle(outcome: Future[T], job: Callable[[], T]) -> None:
    try:
        outcome.set_result(job())
    except BaseException as error:
        outcome.set_exception(error)
