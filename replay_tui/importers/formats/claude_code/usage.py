"""The tokens that a response used."""

from collections.abc import Iterator

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.records import Usage
from replay_tui.importers.formats.claude_code.entry import text_of
from replay_tui.importers.reading.fields import objects_at
from replay_tui.importers.reading.usage import anthropic_usage

# The API bills these passes, but leaves them out of the response's own counts.
_COUNTED_APART = ("advisor_message", "compaction")


def usages_of(message: Json) -> Iterator[tuple[str, str, Usage]]:
    """Give each use of a model behind a response: a suffix for its id, the model, the counts."""
    model, counts = text_of(message, "model"), message.get("usage")
    yield "", model, anthropic_usage(counts)
    for index, iteration in enumerate(objects_at(counts, "iterations")):
        if iteration.get("type") in _COUNTED_APART:
            yield f"#{index}", text_of(iteration, "model") or model, anthropic_usage(iteration)
