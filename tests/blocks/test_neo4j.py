import os
import re
import select
import socket
from pathlib import Path
from threading import Thread
from urllib.parse import urlparse

import pytest

from replay_tui.blocks import in_neo4j
from replay_tui.sample import write_sample
from tests.blocks.support import header, node, text_of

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
    monkeypatch.setattr(in_neo4j.Neo4jGraph, "version", lambda self: version)
    name = project.blocks.replay("tea", to=URI).indexes_built[1]
    assert (len(cypher("SHOW VECTOR INDEXES")), ":skipped(" in name) == (built, not built)


@pytest.mark.parametrize(
    "query", [in_neo4j.FIND, in_neo4j.MERGE_NODES % ":Thing", in_neo4j.MERGE_EDGES % "HAS"]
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
