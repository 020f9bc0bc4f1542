"""Extracting from graphs that another program wrote, and the bridges between sources."""

import json
import os
from pathlib import Path

import pytest

from tests.blocks.support import edge, header, text_of

pytestmark = pytest.mark.neo4j
URI = os.environ.get("NEO4J_URI")
EXTRACT = ("block", "extract", "--from", URI, "--out", "out", "--source")


def written():
    return [json.loads(line) for line in Path("out").read_text(encoding="utf-8").splitlines()]


def links():
    edges = (line for line in written() if line["kind"] == "edge")
    return [(each["fromRef"]["id"], each["type"], each["toRef"]["id"]) for each in edges]


@pytest.fixture
def library(cypher):
    """A graph with none of our labels or bookkeeping. One book has no `uri`."""
    cypher("""
        CREATE (b:Book {_source: 'lib', uri: 'lib:b', shelf: 1, code: 2, embedding: [1.0, 0.0]}),
               (a:Book {_source: 'lib', uri: 'lib:a', shelf: 1, code: 1, stableId: 'stale'}),
               (c:Book {_source: 'lib', shelf: 2, code: 3, rating: 0.0 / 0.0, _header: 'Index'}),
               (s:Shop {_source: 'shop', uri: 'shop:s'}),
               (a)-[:CITES {provenanceTier: 'structural'}]->(b),
               (c)-[:CITES {provenanceTier: 'structural'}]->(b),
               (s)-[:SELLS {provenanceTier: 'structural'}]->(a),
               (s)-[:SELLS {provenanceTier: 'structural'}]->(c)""")


def test_ids_come_from_the_id_property_and_what_has_none_is_reported(library, cli):
    ran = cli(*EXTRACT, "lib", "--json")
    answer = json.loads(ran.out)
    coverage = {"property": "uri", "total": 3, "present": 2, "distinct": 2, "unique": True}
    assert (answer["stableIdCoverage"], answer["skippedEdges"]) == (coverage, 1)
    assert "1 node with no id in uri" in ran.err
    assert "1 edge with an end that has no id" in ran.err
    assert [line.get("stableId") for line in written()] == [None, "lib:a", "lib:b", None]
    assert (written()[0]["embeddingDims"], links()) == (2, [("lib:a", "CITES", "lib:b")])
    assert cli.json("block", "replay", "out", "--dry-run")["edgesMerged"] == 1


def test_another_property_can_hold_the_id(library, cypher, cli):
    cypher("MATCH (n) REMOVE n.stableId")
    assert cli.json(*EXTRACT, "lib", "--id-property", "code")["stableIdCoverage"]["present"] == 3
    assert written()[0]["stableUriPropertyName"] == "code"
    assert links() == [("1", "CITES", "2"), ("3", "CITES", "2")]
    assert cli.json("block", "replay", "out", "--dry-run")["nodesMerged"] == 3
    ran = cli(*EXTRACT, "lib", "--id-property", "shelf", "--json")
    assert json.loads(ran.out)["stableIdCoverage"]["unique"] is False
    assert "3 nodes have only 2 distinct ids" in ran.err


def test_a_source_without_any_id_is_an_error_that_leaves_the_old_file(library, cli):
    Path("out").write_text("old")
    assert "--id-property" in cli.error(*EXTRACT, "shop", "--id-property", "isbn")[2]
    assert cli.error(*EXTRACT, "lib", "--bridge-to", "nobody")[1] == "replay.not_found"
    assert "two different" in cli.error(*EXTRACT, "lib", "--bridge-to", "lib")[2]
    assert Path("out").read_text() == "old"


def test_a_bridge_of_a_graph_that_is_not_ours(library, cli):
    assert "Not in it: 2 edges to or from shop." in cli(*EXTRACT, "lib").out
    answer = cli.json(*EXTRACT, "lib", "--bridge-to", "shop")
    assert (answer["nodes"], answer["skippedEdges"], answer["stableIdCoverage"]) == (0, 1, None)
    assert links() == [("shop:s", "SELLS", "lib:a")]


def test_sources_and_their_bridge_rebuild_the_whole_graph(cypher, project):
    Path("back").write_text(text_of([header(None), edge("tea:top", "FILLS", "cups:mug")]))
    project.blocks.replay("tea", "cups", "back", "bridge", to=URI)
    every_edge = "MATCH (a)-[r]->(b) RETURN a.uri + type(r) + b.uri AS e, properties(r) ORDER BY e"
    before = cypher(every_edge)
    for source in ("tea", "cups"):
        project.blocks.extract(f"{source}.out", from_uri=URI, source=source)
    project.blocks.extract("out", from_uri=URI, source="tea", bridge_to="cups")
    assert links() == [("cups:mug", "HOLDS", "tea:green"), ("tea:top", "FILLS", "cups:mug")]
    assert written()[0]["pairB"] == {"standardKey": "cups", "version": "7"}
    cypher("MATCH (n) DETACH DELETE n")
    project.blocks.replay("out", "tea.out", "cups.out", to=URI)
    assert (cypher(every_edge), len(before)) == (before, 4)
