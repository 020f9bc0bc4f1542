"""Bodies, the word index, and readers beside a writer."""

import random
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from replay_tui import ReplayError
from replay_tui.core.store.evidence import Evidence, EvidenceWriter
from tests.support import every_byte, import_session, session

SCRIPTS = ["割引コード", "할인코드", "رمز الخصم", "छूट कोड", "ส่วนลด", "🎉🚀", "Łódź", "ΟΔΟΣ"]


@pytest.fixture
def path(root):
    return root / "evidence.db"


def store(path, *texts):
    with EvidenceWriter(path) as writer:
        references = [
            writer.put_bytes(text.encode("utf-8", "surrogatepass"), text) for text in texts
        ]
        writer.commit()
    return references


def found(path, text):
    with Evidence(path) as evidence:
        candidates = evidence.candidates_for(text)
        return None if candidates is None else candidates.references()


def test_bodies_come_back_exactly_before_and_after_the_commit(path):
    bodies = [b"", b"\xff\x00", b"{" * 3_000_000, *(b"line %d\n" % n * 900 for n in range(300))]
    with EvidenceWriter(path) as writer:
        references = [writer.put_bytes(body) for body in bodies]
        assert list(map(writer.get_bytes, references)) == bodies
        writer.commit()
    with Evidence(path) as evidence:
        assert list(map(evidence.get_bytes, references)) == bodies
        assert evidence.get("sha256:not a hash") is None
    assert path.stat().st_size < sum(map(len, bodies)) / 20


def test_what_is_not_committed_is_dropped(path):
    kept = store(path, "kept")
    with EvidenceWriter(path) as writer:
        writer.put_bytes(b"dropped", words="dropped")
    with Evidence(path) as evidence:
        assert evidence.references() == kept


@pytest.mark.parametrize("text", SCRIPTS)
def test_the_index_narrows_a_search_in_any_script(path, text):
    references = store(path, *(f"before{each}after" for each in SCRIPTS))
    assert found(path, f"before{text}") == {references[SCRIPTS.index(text)]}


@pytest.mark.parametrize("text", ["引コ", "코드", "خصم", "छू", "🚀", "ódź", "re割"])
def test_a_text_in_another_script_is_found_inside_a_word(path, text):
    store(path, *(f"before{each}after" for each in SCRIPTS))
    assert len(found(path, text)) == 1


def test_the_index_misses_no_text_that_starts_a_word(path):
    pieces = st.text("abAB1_-.'\"*\x00 \néÉßİΣςяёł東\u0301\u094d\u00a0😀\ud800", max_size=6)

    @settings(max_examples=150)
    @given(pieces, pieces, pieces)
    def check(before, text, after):
        whole = f"{before} {text}{after}"
        (reference,) = store(path, whole)
        candidates = found(path, text)
        assert candidates is None or reference in candidates

    check()


def test_a_reader_neither_waits_for_a_writer_nor_sees_its_unfinished_work(path):
    (first,) = store(path, "first")
    with Evidence(path) as early, EvidenceWriter(path) as writer:
        assert early.get(first) == "first"
        # More than SQLite keeps in memory, which without a log would lock readers out.
        noise = [writer.put_bytes(random.Random(n).randbytes(1_000_000)) for n in range(24)]
        with Evidence(path) as late:
            assert early.references() == late.references() == [first]
            writer.commit()
            assert early.references() == late.references() == [first, *noise]


def test_an_open_reader_sees_each_later_write(path):
    with Evidence(path) as evidence:
        for number in range(30):
            assert len(evidence.references()) == number
            (reference,) = store(path, f"text {number}")
            assert evidence.get(reference) == f"text {number}"


def test_reading_creates_and_changes_no_file(path, root):
    (reference,) = store(path, "text")
    before = every_byte(root)
    with Evidence(path) as evidence:
        assert evidence.get(reference) == "text"
        assert every_byte(root) == before
    assert list(before) == ["evidence.db"]


def test_a_damaged_pack_is_reported_and_the_others_are_read(project, root):
    for name in ("one", "two"):
        run = session(name)
        run.bash("make", f"built {name}")
        import_session(project, run)
    with closing(sqlite3.connect(root / ".nooa/evidence.db")) as database, database:
        database.execute("UPDATE packs SET data = substr(data, 1, 20) WHERE id <= 2")
    assert "corrupt_evidence" in {problem.code for problem in project.check()}
    assert [match.excerpt for match in project.search("built")] == ["built two"]


def test_a_newer_format_is_refused_and_left_as_it_is(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 3")
    before = path.read_bytes()
    for attempt in (lambda: store(path, "text"), lambda: found(path, "text")):
        with pytest.raises(ReplayError, match="newer release"):
            attempt()
    assert path.read_bytes() == before
