"""Creating the tables of format 2, and moving the bodies of format 1 into them.

It is one transaction. Until it commits, readers see format 1, and a kill or a full disk leaves it.
"""

import hashlib
import json
import sqlite3
from contextlib import suppress

from replay_tui.core.base.jsontext import strings_in
from replay_tui.core.base.text import strip_escapes
from replay_tui.core.store.evidence.bodies import hash_in
from replay_tui.core.store.evidence.tables import FORMAT, SCHEMA, Tables
from replay_tui.core.store.evidence.words import tokens_of

_INPUT_FIELDS = {"text", "said", "command", "folder", "arguments", "edits", "raw"}
_OLD_BODIES = """
SELECT id, ref, CAST(body AS BLOB), id IN (SELECT id FROM old_indexed) FROM old_bodies ORDER BY id
"""
_FREE_PAGES_TOLERATED = 256


def bring_up_to_date(tables: Tables, found: int) -> None:
    """Make a file of the format `found` one of the current format."""
    if found != FORMAT:
        with tables.connection:
            tables.query("BEGIN IMMEDIATE")
            if found:
                _migrate(tables)
            else:
                _create(tables)
    _shrink(tables)


def _create(tables: Tables) -> None:
    for statement in SCHEMA:
        tables.query(statement)


def _migrate(tables: Tables) -> None:
    tables.query("ALTER TABLE bodies RENAME TO old_bodies")
    tables.query("CREATE TABLE old_indexed (id INTEGER PRIMARY KEY)")
    tables.query("INSERT INTO old_indexed SELECT id FROM words_docsize")
    tables.query("DROP TABLE words")
    _create(tables)
    for body_id, reference, body, is_indexed in tables.connection.execute(_OLD_BODIES):
        # A damaged body keeps its name, so that `check` still reports it.
        sha256 = hash_in(reference) or hashlib.sha256(body).digest()
        tables.insert(sha256, body, tokens_of(_words_of(body)) if is_indexed else None, body_id)
    tables.packs.flush()
    tables.query("DROP TABLE old_bodies")
    tables.query("DROP TABLE old_indexed")


def _words_of(body: bytes) -> str:
    """Give the searched text of a body that is a step's input or its output.

    Format 1 does not say which it is. One that could be either is indexed as both.
    """
    text = body.decode("utf-8", "replace")
    with suppress(ValueError, RecursionError):
        fields = json.loads(text) if text.startswith('{"') else {}
        if fields and fields.keys() <= _INPUT_FIELDS:
            names_records = str(fields.pop("raw", "")).startswith("['sha256:")
            text = "\n".join([*strings_in(fields), "" if names_records else text])
    return strip_escapes(text)


def _shrink(tables: Tables) -> None:
    """Give back the space of format 1. If this is cut short, the next writer tries again."""
    ((free, pages),) = tables.query("SELECT * FROM pragma_freelist_count, pragma_page_count")
    if free > max(pages // 4, _FREE_PAGES_TOLERATED):
        with suppress(sqlite3.OperationalError):
            tables.query("VACUUM")
