"""Evidence from release 0.1.0 is read as it is, and survives a conversion that is cut short."""

import hashlib
import random
import resource
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from replay_tui.core.store.evidence import Evidence
from tests.faults.support import KILLS, capped, transcript
from tests.releases.surface import copy_of, releases
from tests.support import COMMAND, every_byte, process

QUERIES = ("round(", "total", "sum(items)", "assert", "cart.py", "passed")


@pytest.fixture
def old(root):
    return copy_of(next(release for release in releases() if release.name == "0.1.0"), root)


@pytest.fixture
def path(old, root):
    """The old evidence, with enough added for its conversion to take a moment."""
    path, chance = root / ".nooa/evidence.db", random.Random(1)
    with closing(sqlite3.connect(path)) as database, database:
        for _ in range(1500):
            body = chance.randbytes(2000).hex().encode()
            reference = "sha256:" + hashlib.sha256(body).hexdigest()
            database.execute("INSERT INTO bodies (ref, body) VALUES (?, ?)", (reference, body))
    return path


def format_of(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def bodies_in(path):
    with Evidence(path) as evidence:
        return {reference: evidence.get_bytes(reference) for reference in evidence.references()}


def answers(project):
    return [project.search(query) for query in QUERIES]


def test_reading_converts_nothing(old, root):
    files = (root / ".nooa/evidence.db", root / ".nooa/private/evidence.db")
    before = [file.read_bytes() for file in files]
    assert (all(answers(old)), old.check(include_private=True)) == (True, [])
    assert [file.read_bytes() for file in files] == before


def test_the_first_write_converts_it_and_every_answer_stays(old, path, root):
    bodies, found, size = bodies_in(path), answers(old), path.stat().st_size
    with Evidence(path) as already_open:
        assert already_open.references() == list(bodies)
        old.import_transcripts(transcript(root))
        assert {reference: already_open.get_bytes(reference) for reference in bodies} == bodies
    assert (format_of(path), answers(old), old.check(include_private=True)) == (2, found, [])
    assert path.stat().st_size < size * 0.6
    assert [name for name in every_byte(root / ".nooa") if "evidence.db-" in name] == []


@pytest.mark.slow
def test_a_kill_at_any_moment_loses_nothing(old, path, root):
    original, bodies, found = path.read_bytes(), bodies_in(path), answers(old)
    chance, log = random.Random(2), root / ".nooa/evidence.db-wal"
    for number in range(2 * KILLS):
        path.write_bytes(original)
        command = [*COMMAND, "import", transcript(root)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as writer:
            while writer.poll() is None and not log.exists():
                pass
            time.sleep(chance.random() * 0.2)
            writer.kill()
        assert bodies_in(path).items() >= bodies.items(), number
        assert answers(old) == found
        old.import_transcripts(transcript(root))
        assert (format_of(path), old.check()) == (2, [])


@pytest.mark.slow
@pytest.mark.parametrize("room", [1000, 100_000, 2_000_000, 7_000_000])
def test_a_full_disk_loses_nothing(old, path, root, room):
    bodies, found = bodies_in(path), answers(old)
    done = process("import", transcript(root), preexec_fn=capped(resource.RLIMIT_FSIZE, room))
    assert "Traceback" not in done.stderr
    assert done.returncode == 0 or "evidence.db" in done.stderr
    assert bodies_in(path).items() >= bodies.items()
    assert (answers(old), old.check()) == (found, [])
    old.import_transcripts(transcript(root, "later"))
    assert (format_of(path), len(old.search("later says"))) == (2, 1)
