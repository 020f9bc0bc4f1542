"""Reading JSON that nobody validated. A field that is missing or of the wrong type is empty."""

import json
import re
from datetime import UTC, datetime, timedelta, timezone
from typing import Any
from urllib.parse import unquote

from replay_tui.core.base.jsontext import Json, compact
from replay_tui.core.base.times import EPOCH, try_parse_time

# Before a path: the scheme, the host and, where a drive's letter follows, a slash.
_URI_START = re.compile(r"[\w+.-]+://[^/]*(?:/(?=[A-Za-z](?::|%3[Aa])))?")


def dig(value: Any, *path: str) -> Any:
    for key in path:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def text_at(value: Any, *path: str) -> str:
    found = dig(value, *path)
    return found if isinstance(found, str) else ""


def first_text(value: Any, *names: str) -> str:
    """Give the text of the first of these fields that holds any."""
    for name in names if isinstance(value, dict) else ():
        if (text := value.get(name)) and isinstance(text, str):
            return text
    return ""


def object_at(value: Any, *path: str) -> Json:
    found = dig(value, *path)
    return found if isinstance(found, dict) else {}


def objects_at(value: Any, *path: str) -> list[Json]:
    found = dig(value, *path)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def texts_at(value: Any, *path: str) -> list[str]:
    found = dig(value, *path)
    return [item for item in found if isinstance(item, str)] if isinstance(found, list) else []


def integer_at(value: Any, *path: str) -> int | None:
    found = dig(value, *path)
    if isinstance(found, bool) or not isinstance(found, int | float | str):
        return None
    try:
        number = int(found)
    except (ValueError, OverflowError):
        return None
    return number if abs(number) < 2**64 else None


def time_at(value: Any, *path: str) -> datetime | None:
    """Read a field as a time.

    It may be RFC 3339, or seconds, milliseconds, microseconds or nanoseconds since 1970.
    """
    found = dig(value, *path)
    if isinstance(found, str) and not found.isdecimal():
        return try_parse_time(found)
    count = found if isinstance(found, float) else integer_at(found)
    if count is None or not 1e8 < count < 2**64:
        return None
    while count > 1e11:
        count /= 1000
    return EPOCH + timedelta(seconds=count)


def local_time(text: str, pattern: str, hours_ahead: float) -> datetime | None:
    """Read a time that was written for a person, by a `strptime` pattern and its UTC offset."""
    try:
        zone = timezone(timedelta(hours=hours_ahead))
        local = datetime.strptime(" ".join(text.split()), pattern).replace(tzinfo=zone)
        return local.astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def path_of_uri(location: str) -> str:
    """Give the path in a URI, which may be from another system. A plain path is given back."""
    start = _URI_START.match(location)
    return unquote(location[start.end() :]) if start else location


def embedded_json(value: Any) -> Any:
    """Parse the object or list that a string holds as JSON. Any other value is given back."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def blocks_of(content: object) -> list[Json]:
    """Give a message's content as typed blocks, also where it is a plain string."""
    if isinstance(content, list):
        return [block for block in content if isinstance(block, dict)]
    return [{"type": "text", "text": content}] if content and isinstance(content, str) else []


def content_text(content: Any) -> str:
    """Give a message's content as text, whether it is a string or a list of typed blocks."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list):
        return "\n".join(text for block in content if (text := content_text(block)))
    if isinstance(text := dig(content, "text"), str):
        return text
    kind = text_at(content, "type")
    if kind in ("text", "input_text", "output_text") and not content.get("text"):
        return ""
    return f"[{kind}]" if "image" in kind or kind == "document" else compact(content)
