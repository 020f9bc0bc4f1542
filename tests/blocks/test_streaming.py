"""A block is never in memory whole, and is still checked whole before anything is written."""

import os
import resource
import tracemalloc

import pytest

from replay_tui.blocks import to_neo4j
from replay_tui.core.store.evidence import packs, reference_to
from tests.blocks.support import header, node, text_of
from tests.faults.support import capped
from tests.support import process, stored

BODIES, BODY_BYTES = 100, 200_000


@pytest.fixture
def large(root):
    """A history whose evidence is nearly all of it."""
    with (root / "large").open("w") as file:
        file.write(text_of([header("a")]))
        for number in range(BODIES):
            body = f"{number} ".ljust(BODY_BYTES, "x")
            reference = reference_to(body.encode())
            step = node(f"a:{number}", ["Step"], label=["step"], output=[reference])
            evidence = node(reference, ["Evidence"], text=[body])
            evidence["ref"]["source"] = "a"
            file.write(text_of([step, evidence]))
    return root / "large"


def peak_bytes_of(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_neither_replaying_nor_extracting_holds_the_block(large, project, root, monkeypatch):
    monkeypatch.setattr(packs, "_CACHED_BYTES", BODY_BYTES)
    blocks, size = project.blocks, BODIES * BODY_BYTES
    assert peak_bytes_of(lambda: blocks.replay(large)) < size / 4
    assert peak_bytes_of(lambda: blocks.extract("out", with_evidence=True)) < size / 4
    assert (root / "out").stat().st_size > size


@pytest.mark.neo4j
def test_nor_does_the_way_through_neo4j(large, cypher, project, root, monkeypatch):
    monkeypatch.setattr(to_neo4j, "_BYTES_AT_ONCE", BODY_BYTES)
    blocks, uri, size = project.blocks, os.environ["NEO4J_URI"], BODIES * BODY_BYTES
    assert peak_bytes_of(lambda: blocks.replay(large, to=uri)) < size / 4
    assert peak_bytes_of(lambda: blocks.extract("out", from_uri=uri, source="a")) < size / 4
    assert (root / "out").stat().st_size > size


@pytest.mark.parametrize(
    "last_line", ['{"kind": "no', text_of([node("sha256:00", ["Evidence"], text=["forged"])])]
)
def test_a_fault_on_the_last_line_is_found_before_any_write(large, root, cli, last_line):
    with large.open("a") as file:
        file.write(last_line)
    assert f"large, line {2 * BODIES + 2}:" in cli.error("block", "replay", "large")[2]
    assert not (root / ".nooa").exists()


def test_no_room_for_the_temporary_file_is_a_clear_error(large, root):
    done = process("block", "replay", "large", preexec_fn=capped(resource.RLIMIT_FSIZE, 100_000))
    assert (done.returncode, "TMPDIR" in done.stderr) == (1, True)
    assert not (root / ".nooa").exists()


def test_a_block_can_go_through_a_pipe(project, root, tmp_path):
    project.add("one")
    sent = process("block", "extract", "--out", "/dev/stdout")
    assert "Wrote 1 node" in sent.stderr
    (other := tmp_path / "other").mkdir()
    assert process("--root", other, "block", "replay", "/dev/stdin", input=sent.stdout).stderr == ""
    assert stored(other)["nodes"] == stored(root)["nodes"]
