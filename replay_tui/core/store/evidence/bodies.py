"""Bodies: texts and files too large or too private for the graph, each named by its hash."""

import base64
import hashlib
from collections.abc import Mapping

from replay_tui.core.base import limits

CUT_MARK = "[… cut by replay-tui:"
_SCHEME = "sha256:"


def reference_to(body: bytes) -> str:
    return reference_from(hashlib.sha256(body).digest())


def reference_from(sha256: bytes) -> str:
    return _SCHEME + sha256.hex()


def is_reference(text: str) -> bool:
    """Tell whether a text names a body. Other tools may put any text in `input` and `output`."""
    return text.startswith(_SCHEME)


def hash_in(reference: str) -> bytes:
    """Give the hash that a reference spells out, or no bytes if it is not a reference."""
    try:
        return bytes.fromhex(reference[len(_SCHEME) :]) if is_reference(reference) else b""
    except ValueError:
        return b""


def body_to_json(body: bytes) -> dict[str, str]:
    """Give a body as JSON fields: as text if it is UTF-8, and in base64 otherwise."""
    try:
        return {"text": body.decode()}
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(body).decode()}


def body_from_json(fields: Mapping[str, str]) -> bytes:
    return fields["text"].encode() if "text" in fields else base64.b64decode(fields["base64"])


def cut(text: str, size: int = limits.BODY_BYTES) -> str:
    """Give the text or, if it is over `size` bytes, its head and tail with a mark between them."""
    if len(text) * 4 <= size:
        return text
    data = text.encode("utf-8", "surrogatepass")
    if len(data) <= size:
        return text
    kept = max(size // 2 - 64, 0)
    head, tail = (
        part.decode("utf-8", "ignore") for part in (data[:kept], data[len(data) - kept :])
    )
    return f"{head}\n{CUT_MARK} {len(data) - 2 * kept:,} bytes …]\n{tail}"
