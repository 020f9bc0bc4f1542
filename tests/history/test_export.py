from tests.support import store_graph


def test_to_networkx_has_each_nodes_fields_and_each_edges_kind(project):
    build = project.add("Build", files=["setup.py"])
    publish = project.add("Publish", after=build.id)
    fix = project.fix("Build", "Rebuild").node
    graph = project.to_networkx()
    assert dict(graph.nodes(data=True)) == {node.id: node.to_json() for node in project.nodes()}
    assert set(graph.edges(data="kind")) == {
        (build.id, publish.id, "next"),
        (fix.id, publish.id, "impact"),
    }
    graph.nodes[build.id]["meta"]["files"].clear()
    assert project.show("Build").node.files == ("setup.py",)


def test_an_edge_that_is_repeated_or_has_no_end_adds_nothing(project, root):
    store_graph(root, ["a", "b"], [("a", "b"), ("a", "b"), ("b", "gone")])
    graph = project.to_networkx()
    assert (list(graph), list(graph.edges)) == (["a", "b"], [("a", "b", "next")])
