"""Writing and hashing JSON with the standard library, which accepts half a surrogate pair."""

import json
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]


def encode(text: str) -> bytes:
    """Encode JSON text as UTF-8. Half a surrogate pair becomes the escape that JSON has for it."""
    return text.encode("utf-8", "backslashreplace")


compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def content_hash(*parts: object) -> str:
    """Hash JSON values to 128 bits, which depend on neither key order nor the hash seed."""
    import hashlib  # It loads OpenSSL, which a hook should not wait for.

    canonical = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()[:32]


def without_empty(fields: Json) -> Json:
    """Drop the fields that are None or empty. Zero and False stay."""
    return {name: value for name, value in fields.items() if value not in (None, "", [], (), {})}


def as_text(value: object) -> str:
    """Give a text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else compact(value)


def strings_in(value: object) -> Iterator[str]:
    """Yield every string inside a JSON value, apart from the keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)
