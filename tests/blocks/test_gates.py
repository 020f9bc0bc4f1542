"""What must hold of any property graph, on a real Neo4j."""

import os
from pathlib import Path

import pytest

from replay_tui import InputError

pytestmark = pytest.mark.neo4j


class InNeo4j:
    def __init__(self, project, cypher):
        self.blocks, self.cypher, self.uri = project.blocks, cypher, os.environ["NEO4J_URI"]

    def replay(self, *paths):
        return self.blocks.replay(*paths, to=self.uri)

    def extract(self, source, **options):
        self.blocks.extract("out", from_uri=self.uri, source=source, **options)
        return Path("out").read_bytes()

    def size(self):
        return tuple(self.cypher("RETURN COUNT { () }, COUNT { ()-->() }")[0])


@pytest.fixture
def graph(project, cypher):
    return InNeo4j(project, cypher)


def test_what_goes_in_comes_out_the_same_whatever_is_added(graph):
    graph.replay("tea")
    assert graph.extract("tea") == Path("tea").read_bytes()
    graph.replay("cups", "bridge")
    assert graph.extract("tea") == Path("tea").read_bytes()


def test_replaying_twice_changes_nothing(graph):
    results = [
        (graph.replay("bridge", "tea", "cups"), graph.size(), graph.extract("tea"))
        for _ in range(2)
    ]
    assert results[0] == results[1]
    assert (results[0][0].nodes_merged, results[0][0].edges_merged, graph.size()) == (4, 3, (4, 3))


def test_a_dangling_edge_is_reported_and_skipped(graph):
    (dangling,) = graph.replay("tea", "bridge").dangling_refs
    assert (dangling["blockType"], dangling["edgeType"], dangling["missingEndpoint"]) == (
        "bridge",
        "HOLDS",
        "from",
    )
    assert graph.size() == (3, 2)


def test_an_edge_without_a_tier_fails_it_all(graph):
    with pytest.raises(InputError, match=r"no-tier, line 4: properties\.provenanceTier"):
        graph.replay("tea", "no-tier")
    assert graph.size() == (0, 0)


def test_a_history_comes_out_the_same(graph, project, root):
    project.fix(project.add("a \ud83d", files=["one.py"]).id, "redo", impact=["a \ud83d"])
    source = project.blocks.extract("history").source
    graph.replay("history")
    assert graph.extract(source) == (root / "history").read_bytes()


def test_the_formats_own_samples(graph, shared):
    alpha, beta, bridge, no_tier = (
        shared / f"samples/blocks/{name}.jsonl" for name in ("alpha", "beta", "bridge", "no-tier")
    )
    with pytest.raises(InputError, match="provenanceTier"):
        graph.replay(no_tier)
    assert [each["missingEndpoint"] for each in graph.replay(alpha, bridge).dangling_refs] == [
        "from"
    ]
    assert graph.size() == (3, 2)
    graph.replay(alpha, beta, bridge)
    assert (graph.size(), graph.extract("ALPHA")) == ((5, 4), alpha.read_bytes())
    assert graph.extract("ALPHA", bridge_to="BETA") == bridge.read_bytes()
