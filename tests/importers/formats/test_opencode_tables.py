import json
import sqlite3
from contextlib import closing

import pytest

from tests.importers.formats.basics import FOLDER, TASK, ms

VERSION_1 = """
    CREATE TABLE session (id, parent_id, directory, title, time_created, time_updated);
    CREATE TABLE message (id, session_id, time_created, time_updated, data);
    CREATE TABLE part (id, message_id, session_id, time_updated, data);
    CREATE TABLE session_message (id, session_id, type, seq, time_created, time_updated, data);
"""


@pytest.fixture
def database(root):
    with closing(sqlite3.connect(root / "opencode.db", isolation_level=None)) as database:
        database.executescript(VERSION_1)
        insert(database, "session", "ses_1", None, FOLDER, "A title", 0, 0)
        yield database


def insert(database, table, *row):
    values = [json.dumps(value) if isinstance(value, dict) else value for value in row]
    database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", values)


def save_old(database, second, role, words):
    name, at = f"msg_{second}", ms(second)
    insert(database, "message", name, "ses_1", at, at, {"role": role, "time": {"created": at}})
    insert(database, "part", f"prt_{second}", name, "ses_1", at, {"type": "text", "text": words})


def save_new(database, second, kind, **data):
    at = ms(second)
    data["time"] = {"created": at}
    insert(database, "session_message", f"msg_{second}", "ses_1", kind, second, at, at, data)


def warnings(project):
    return [warning.message for warning in project.import_transcripts("opencode.db").warnings]


def test_replies_that_are_only_in_the_newer_table_give_a_warning(project, database):
    save_old(database, 0, "user", TASK)
    save_new(database, 1, "model-switched")
    assert warnings(project) == []
    save_new(database, 2, "assistant")
    assert warnings(project) == [
        "Replies were skipped: they are only in 'session_message', a table that is not read."
    ]


def test_a_reply_that_is_in_both_tables_gives_no_warning_but_a_later_one_does(project, database):
    save_old(database, 1, "assistant", "Done.")
    save_new(database, 2, "assistant")
    assert warnings(project) == []
    save_new(database, 600, "assistant")
    assert len(warnings(project)) == 1
