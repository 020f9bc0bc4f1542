"""Counting each response once, though Codex may tell its usage several times."""

from dataclasses import dataclass

from replay_tui.core.base.jsontext import Json, content_hash
from replay_tui.core.model.records import Usage
from replay_tui.importers.reading.fields import object_at
from replay_tui.importers.reading.usage import inclusive_usage


@dataclass
class UsageCounter:
    last_count: str = ""
    """A hash of the last `token_count`, which comes again whenever a rate limit changes."""
    recorded: str = ""
    """A hash of the last `token_usage_record`, until a `token_count` has repeated it."""

    def take_record(self, payload: Json) -> Usage:
        usage = inclusive_usage(payload.get("usage"))
        self.recorded = content_hash(vars(usage))
        return usage

    def take_count(self, event: Json) -> Usage:
        """Give the usage of a `token_count`, or none if it is known already."""
        info = object_at(event, "info")
        count = content_hash(info.get("total_token_usage"), info.get("last_token_usage"))
        if not info or count == self.last_count:
            return Usage()
        usage = inclusive_usage(info.get("last_token_usage"))
        is_repeat = content_hash(vars(usage)) == self.recorded
        self.last_count, self.recorded = count, ""
        return Usage() if is_repeat else usage
