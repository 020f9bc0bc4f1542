import os
import re
import select
import socket
from pathlib import Path
from threading import Thread
from urllib.parse import urlparse

import pytest

from replay_tui.blocks import to_neo4j
from replay_tui.sample import write_sample
from tests.blocks.support import BLOCKS, edge, header, node, text_of, vector

pytestmark = pytest.mark.neo4j
URI = os.environ.get("NEO4J_URI")


def test_the_indexes_and_how_values_are_stored(cypher, cli):
    answer = cli.json("block", "replay", "tea", "cups", "--to", URI, "--graph-name", "my `graph")
    assert answer["indexesBuilt"] == ["replay_reskey", "my `graph_vector"]
    nearest = (
        "CALL db.index.vector.queryNodes($name, 1, [0.0, 0.9, 0.1]) YIELD "
        "node RETURN node.uri, node._source"
    )
    assert cypher(nearest, name="my `graph_vector") == [["cups:mug", "cups"]]


@pytest.mark.parametrize(("version", "built"), [((5, 12), 0), ((5, 13), 1)])
def test_what_an_older_server_is_asked(cypher, project, monkeypatch, version, built):
    monkeypatch.setattr(to_neo4j.Neo4jTarget, "version", lambda self: version)
    name = project.blocks.replay("tea", to=URI).indexes_built[1]
    assert (len(cypher("SHOW VECTOR INDEXES")), ":skipped(" in name) == (built, not built)


@pytest.mark.parametrize(
    "query", [to_neo4j.FIND, to_neo4j.MERGE_NODES % ":Thing", to_neo4j.MERGE_EDGES % "HAS"]
)
def test_every_lookup_uses_the_index(cypher, server, project, query):
    project.blocks.replay("tea", to=URI)
    operators = re.findall(
        r"'operatorType': '(\w+)", str(server.run(f"EXPLAIN {query}", rows=[]).consume().plan)
    )
    assert operators.count("NodeIndexSeek") == query.count("stableId:")
    assert not any("Scan" in operator for operator in operators)


def test_what_neo4j_cannot_hold_is_refused_before_any_write(cypher, root, cli):
    (root / "mixed").write_text(text_of([header("a"), node("a:x", v=[1, "one"])]))
    assert (
        "mixed, line 2: properties.v"
        in cli.error("block", "replay", "tea", "mixed", "--to", URI)[2]
    )
    assert cypher("MATCH (n) RETURN count(n)") == [[0]]


def test_the_database_is_the_one_named_and_is_reported(cypher, cli, monkeypatch):
    ((name,),) = cypher("CALL db.info() YIELD name RETURN name")
    extract = ("block", "extract", "--from", URI, "--source", "tea", "--out", "out")
    monkeypatch.setenv("NEO4J_DATABASE", "no-such")
    assert "no-such" in cli.error("block", "replay", "tea", "--to", URI)[2]
    assert cypher("MATCH (n) RETURN count(n)") == [[0]]
    monkeypatch.setenv("NEO4J_DATABASE", name)
    assert f"into the database {name}." in cli("block", "replay", "tea", "--to", URI).out
    assert cli.json(*extract)["database"] == name
    monkeypatch.setenv("NEO4J_DATABASE", "no-such")
    assert "no-such" in cli.error(*extract)[2]


def test_embeddings_need_no_length_in_the_header_but_one_index_needs_one(cypher, root, cli):
    bare = {name: value for name, value in header("tea").items() if name != "embeddingDims"}
    (root / "bare").write_text(text_of([bare, *BLOCKS["tea"][1:]]), encoding="utf-8")
    (root / "short").write_text(text_of([bare, node("tea:z", embedding="AAAAAA==")]))
    message = cli.error("block", "replay", "bare", "short", "--to", URI)[2]
    assert "short, line 2: embedding has another length than the 3" in message
    assert cypher("MATCH (n) RETURN count(n)") == [[0]]
    assert "replay_vector" in cli.json("block", "replay", "bare", "--to", URI)["indexesBuilt"]
    cli.json("block", "extract", "--from", URI, "--source", "tea", "--out", "out")
    assert (root / "out").read_bytes() == (root / "bare").read_bytes()


def test_the_later_block_counts_whatever_the_labels_and_batches(cypher, root, project):
    many = [node(f"a:{number:04}") for number in range(2500)]
    first = [node("a:x", ["B"], vector(1, 0, 0), n=[1], old=[1]), edge("a:x", "E", "a:x", n=[1])]
    second = [node("a:x", ["A"], n=[2]), edge("a:x", "E", "a:x", n=[2])]
    (root / "first").write_text(text_of([header("a"), *first, *many]))
    (root / "second").write_text(text_of([header("a"), *second]))
    project.blocks.replay("first", "second", to=URI)
    merged = "MATCH (x:A:B)-[e]->(x) RETURN x.n, x.old, x.embedding, e.n, COUNT { () }"
    assert cypher(merged) == [[2, 1, [1, 0, 0], 2, 2501]]


def relay_until(listener, word):
    """Passes bytes both ways, and hangs up when the client sends the word."""
    address = urlparse(URI)
    with (
        listener,
        listener.accept()[0] as client,
        socket.create_connection((address.hostname, address.port)) as real,
    ):
        while ready := select.select([client, real], [], [], 30)[0]:
            data = ready[0].recv(65536)
            if not data or word in data:
                return
            (real if ready[0] is client else client).sendall(data)


def test_a_lost_connection_is_a_clear_error_and_running_again_completes_it(cypher, cli):
    listener = socket.create_server(("127.0.0.1", 0))
    relayed = f"bolt://127.0.0.1:{listener.getsockname()[1]}"
    Thread(target=relay_until, args=(listener, b"row.source"), daemon=True).start()
    code, _, message = cli.error("block", "replay", "tea", "--to", relayed)
    assert (code, "or it was lost" in message) == (1, True)
    assert cypher("RETURN COUNT { () }, COUNT { ()-->() }") == [[3, 0]]
    cli.json("block", "replay", "tea", "--to", URI)
    assert cypher("RETURN COUNT { () }, COUNT { ()-->() }") == [[3, 2]]


def test_the_manuals_queries(cypher, tmp_path):
    sample = write_sample(tmp_path / "sample")
    sample.blocks.extract("history")
    sample.blocks.replay("history", to=URI)
    page = Path(__file__).parents[2].joinpath("docs/blocks.md").read_text(encoding="utf-8")
    first_rows = [cypher(query)[0] for query in re.findall(r"(?s)```cypher\n(.*?)```", page)]
    assert [row[:2] for row in first_rows] == [
        ["src/cart.py", 2],
        ["Edit", "String to replace not found in file."],
        ["shop", "Bash"],
        ["round the tax, do not cut it off", "shop"],
        ["shop", "git push --force"],
    ]
