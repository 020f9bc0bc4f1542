"""Turning values into the forms in which the index stores them, and conditions on those."""

import json
from collections.abc import Collection, Iterable
from json.encoder import encode_basestring_ascii
from posixpath import basename
from zlib import crc32

quoted = encode_basestring_ascii
"""Writes a text as a JSON string, since SQLite's own text cannot hold half a surrogate pair."""


def one_of(column: str) -> str:
    """Write the condition that a column is in a list. Its parameter comes from `as_list`."""
    return f"{column} IN (SELECT value FROM json_each(?))"


def as_list(values: Iterable[int] | Collection[str]) -> str:
    return json.dumps([quoted(value) if isinstance(value, str) else value for value in values])


def as_words(text: str) -> bytes:
    """Give a text as the `words` column has it: in lower case, as bytes."""
    return text.lower().encode("utf-8", "surrogatepass")


def body_hash(reference: str) -> int:
    """Shorten a reference to 32 bits. Two bodies may share them, so this only narrows a search."""
    return crc32(reference.encode("utf-8", "surrogatepass"))


def naming_any(paths: Iterable[str]) -> tuple[str, str]:
    """Give the condition that a node names one of these files, and its parameter.

    Only the last part of each path is compared, since the rest differs between checkouts.
    """
    names = [basename(path) for path in paths]
    return f"position IN (SELECT position FROM files WHERE {one_of('name')})", as_list(names)


def having_any(references: Iterable[str]) -> tuple[str, str]:
    """Give the condition that a node may have one of these bodies, and its parameter."""
    hashes = as_list(map(body_hash, references))
    return f"position IN (SELECT position FROM bodies WHERE {one_of('hash')})", hashes
