"""Reading token counts, which each provider and framework names in its own way."""

from typing import Any

from replay_tui.core.model.records import Usage
from replay_tui.importers.reading.fields import dig, integer_at

# No response comes near it, and sums of such counts still fit SQLite's integers.
_LARGEST_COUNT = 2**40

_INPUT = ("input_tokens", "prompt_tokens", "input")
_OUTPUT = ("output_tokens", "completion_tokens", "output")
_CACHE_READ = (
    *("cached_input_tokens", "cached_tokens", "cached", "cache_read_tokens"),
    *("prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens"),
)
_CACHE_WRITE = (
    *("cache_write_input_tokens", "cache_write_tokens", "cache_creation_input_tokens"),
    *("prompt_tokens_details.cache_write_tokens", "input_tokens_details.cache_write_tokens"),
    *("prompt_tokens_details.cache_creation_tokens", "extra.cache_creation_input_tokens"),
)
_CACHE_WRITE_1H = (
    "cache_creation.ephemeral_1h_input_tokens",
    "extra.cache_creation.ephemeral_1h_input_tokens",
    "prompt_tokens_details.cache_creation_token_details.ephemeral_1h_input_tokens",
)


def count_at(counts: Any, *names: str) -> int:
    """Give the first of these counts that is set. A dot in a name leads into an object."""
    for name in names if isinstance(counts, dict) else ():
        found = dig(counts, *name.split(".")) if "." in name else counts.get(name)
        if found and (count := integer_at(found)):
            return min(max(count, 0), _LARGEST_COUNT)
    return 0


def inclusive_usage(counts: Any) -> Usage:
    """Read counts whose input includes the cache's reads and writes, as most formats have it."""
    read, written = count_at(counts, *_CACHE_READ), count_at(counts, *_CACHE_WRITE)
    fresh = max(count_at(counts, *_INPUT) - read, 0)
    # Some frameworks leave the writes out of the input, which shows when they exceed it.
    plain = fresh - written if written <= fresh else fresh
    for_an_hour = min(count_at(counts, *_CACHE_WRITE_1H), written)
    return Usage(plain, count_at(counts, *_OUTPUT), read, written, for_an_hour)


def anthropic_usage(counts: Any) -> Usage:
    """Read counts as Anthropic's API gives them, with the cache apart from the input."""
    written = count_at(counts, "cache_creation_input_tokens")
    return Usage(
        input=count_at(counts, "input_tokens"),
        output=count_at(counts, "output_tokens"),
        cache_read=count_at(counts, "cache_read_input_tokens"),
        cache_write=written,
        cache_write_1h=min(count_at(counts, _CACHE_WRITE_1H[0]), written),
    )
