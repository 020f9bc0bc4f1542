"""Copilot CLI's tokens, which it records in full only on exit, as a total for each model."""

from collections.abc import Iterator
from dataclasses import astuple
from datetime import datetime

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.records import Response, Usage
from replay_tui.importers.reading.fields import dig, object_at
from replay_tui.importers.reading.usage import count_at, inclusive_usage


class Totals:
    def __init__(self, run: str) -> None:
        self._run = run
        self._earlier: Json = {}
        self.replies = 0
        """How many replies the session has had so far."""

    def responses(self, key: str, shutdown: Json, at: datetime | None) -> Iterator[Response]:
        """Give what was used since the exit before this one."""
        models = object_at(shutdown, "modelMetrics")
        # After a resume, some versions count from the session's start, and others from the resume.
        is_cumulative = sum(map(_requests, models.values())) >= self.replies
        earlier, self._earlier = self._earlier if is_cumulative else {}, models
        for model, metrics in models.items():
            added = _used_since(earlier.get(model), metrics)
            requests = min(_requests(metrics) - _requests(earlier.get(model)), self.replies)
            for number, usage in enumerate(_shares(added, max(requests, 1))):
                own_key = f"{key}:{model}:{number}"
                yield Response(run=self._run, key=own_key, usage=usage, at=at, model=model)


def _requests(metrics: Json | None) -> int:
    return count_at(metrics, "requests.count")


def _used_since(earlier: Json | None, metrics: Json) -> list[int]:
    before, total = (astuple(inclusive_usage(dig(each, "usage"))) for each in (earlier, metrics))
    return [max(now - then, 0) for then, now in zip(before, total, strict=True)]


def _shares(counts: list[int], requests: int) -> Iterator[Usage]:
    """Divide a total evenly. As one response, it would get the price of a very long prompt."""
    for number in range(requests):
        yield Usage(*((count + number) // requests for count in counts))
