"""Reading token counts, which each provider and framework names in its own way."""

from typing import Any

from replay_tui.core.model.records import Usage
from replay_tui.importers.reading.fields import dig, integer_at

# No response comes near it, and sums of such counts still fit SQLite's integers.
_LARGEST_COUNT = 2**40

_INPUT = (
    *("input_tokens", "prompt_tokens", "input"),
    *("inputTokens", "promptTokens", "promptTokenCount"),
)
_OUTPUT = (
    *("output_tokens", "completion_tokens", "output"),
    *("outputTokens", "completionTokens", "candidatesTokenCount"),
)
_CACHE_READ = (
    *("cached_input_tokens", "cached_tokens", "cached", "cache_read_tokens"),
    *("prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens"),
    *("cacheReadTokens", "cachedContentTokenCount"),
)
_CACHE_WRITE = (
    *("cache_write_input_tokens", "cache_write_tokens", "cache_creation_input_tokens"),
    *("prompt_tokens_details.cache_write_tokens", "input_tokens_details.cache_write_tokens"),
    *("prompt_tokens_details.cache_creation_tokens", "extra.cache_creation_input_tokens"),
    "cacheWriteTokens",
)
_CACHE_WRITE_1H = (
    "cache_creation.ephemeral_1h_input_tokens",
    "extra.cache_creation.ephemeral_1h_input_tokens",
    "prompt_tokens_details.cache_creation_token_details.ephemeral_1h_input_tokens",
)


def count_at(counts: Any, *names: str) -> int:
    """Give the first of these counts that is set. A dot in a name leads into an object."""
    return _as_count(next((n for name in names if (n := integer_at(counts, *name.split(".")))), 0))


def _as_count(value: Any) -> int:
    is_plain = type(value) is int and 0 <= value <= _LARGEST_COUNT
    return value if is_plain else min(max(integer_at(value) or 0, 0), _LARGEST_COUNT)


def inclusive_usage(counts: Any) -> Usage:
    """Read counts whose input includes the cache's reads and writes, as most formats have it."""
    read, written = count_at(counts, *_CACHE_READ), count_at(counts, *_CACHE_WRITE)
    fresh = max(count_at(counts, *_INPUT) - read, 0)
    # Some frameworks leave the writes out of the input, which shows when they exceed it.
    plain = fresh - written if written <= fresh else fresh
    for_an_hour = min(count_at(counts, *_CACHE_WRITE_1H), written)
    return Usage(plain, count_at(counts, *_OUTPUT), read, written, for_an_hour)


def with_reasoning(usage: Usage, reasoning: int, total: int) -> Usage:
    """Add reasoning to the output, if the total shows that the provider counted it apart."""
    uncounted = total - usage.tokens - usage.cache_read
    return usage + Usage(output=max(min(uncounted, reasoning), 0))


def anthropic_usage(counts: Any) -> Usage:
    """Read counts as Anthropic's API gives them, with the cache apart from the input."""
    if not isinstance(counts, dict):
        return Usage()
    written = _as_count(counts.get("cache_creation_input_tokens", 0))
    for_an_hour = _as_count(dig(counts, "cache_creation", "ephemeral_1h_input_tokens") or 0)
    return Usage(
        input=_as_count(counts.get("input_tokens", 0)),
        output=_as_count(counts.get("output_tokens", 0)),
        cache_read=_as_count(counts.get("cache_read_input_tokens", 0)),
        cache_write=written,
        cache_write_1h=min(for_an_hour, written),
    )
