"""The tree is laid out a run at a time, and must hold any graph, however damaged."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from replay_tui.core.graph.document import Document
from replay_tui.core.graph.transaction import graph_of
from replay_tui.history.tree.outline import Outline
from replay_tui.history.tree.sections import Sections


@st.composite
def graphs(draw):
    ids = [f"n{number}" for number in range(draw(st.integers(1, 10)))]
    some_id, some_run = st.sampled_from(ids), st.sampled_from(["", "a", "b", "c"])
    meta = st.fixed_dictionaries(
        {"run": some_run, "runInfo": st.fixed_dictionaries({"parent": some_run})},
        optional={"kind": st.sampled_from(["prompt", "agent"]), "resultOf": some_id},
    )
    kind = st.just({"type": "step"}) | st.builds(dict, type=st.just("fix"), fixOf=some_id)
    nodes = [{"id": node_id, "meta": draw(meta)} | draw(kind) for node_id in ids]
    ends = draw(st.lists(st.tuples(some_id, some_id), max_size=14))
    return graph_of(Document({}, nodes, [{"from": a, "to": b, "kind": "next"} for a, b in ends]))


def drawn(graph):
    return [row.id for row in Outline(Sections(graph)) if row.kind == "node"]


@pytest.mark.slow
@settings(max_examples=300)
@given(graphs())
def test_every_node_is_drawn_once_and_is_found_before_anything_is_laid_out(graph):
    assert sorted(drawn(graph)) == sorted(node.id for node in graph.without_late_results())
    for node_id in drawn(graph):
        outline = Outline(Sections(graph))
        assert outline[outline.find("node", node_id)].id == node_id


@settings(max_examples=150)
@given(graphs(), st.data())
def test_seeking_goes_to_the_nearest_wanted_node_round_the_end(graph, data):
    order = drawn(graph)
    wanted = data.draw(st.sets(st.sampled_from(order))) if order else set()
    for forward, ids in ((True, order), (False, order[::-1])):
        for index, here in enumerate(ids):
            expected = next((i for i in ids[index + 1 :] + ids if i in wanted), None)
            outline = Outline(Sections(graph))
            place = outline.find("node", here)
            assert outline.seek(wanted.__contains__, place, forward) == expected
