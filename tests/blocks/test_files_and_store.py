import gzip
import json
import shutil
from pathlib import Path

import pytest

from replay_tui import Project
from replay_tui.blocks.manifest import read_blocks
from replay_tui.blocks.writing import write_block
from replay_tui.core.store.evidence import reference_to
from replay_tui.sample import write_sample
from tests.blocks.support import BLOCKS, edge, header, node, text_of
from tests.importers.formats.support import load
from tests.importers.formats.with_usage import claude_code
from tests.support import every_byte, import_session, session, store_graph, stored


def rewritten(path):
    for block in read_blocks([path]):
        write_block(block, Path("rewritten"))
    return Path("rewritten").read_bytes()


@pytest.mark.parametrize("name", ["alpha", "beta", "bridge", "no-tier"])
def test_the_formats_own_samples_are_written_as_they_were_read(shared, name):
    path = shared / f"samples/blocks/{name}.jsonl"
    assert rewritten(path) == path.read_bytes()


@pytest.mark.parametrize(
    "number", ["0.00001", "1e-7", "1.5e+21", "100000000000000000000", "-2.5", "3"]
)
def test_numbers_are_written_as_the_format_has_them(root, number):
    text = text_of([header("a"), node("a:x", n=["N"])]).replace('"N"', number)
    (root / "numbers").write_text(text.replace("[3]", "[3.0]"))
    assert rewritten(root / "numbers").decode() == text


@pytest.mark.parametrize(
    ("line", "field"),
    [
        (node("a:x") | {"embedding": "AAAAAA=="}, "embedding has 1 values, and embeddingDims is 3"),
        (node("a:x") | {"embedding": [0.1]}, "embedding must be"),
        (node("a:x") | {"embedding": "AAA="}, "embedding has 2 bytes"),
        (node("a:x", name="text"), "properties.name"),
        (node("a:x") | {"stableId": 7}, "stableId"),
        (edge("a:x", "BAD TYPE", "a:x"), "type"),
        (edge("a:x", "OK", "a:x", "guessed"), "properties.provenanceTier"),
        (edge("a:x", "OK", "a:x") | {"toRef": "a:x"}, "toRef"),
        ({"kind": "hyperedge"}, "kind"),
        (header("a"), "kind"),
    ],
)
def test_a_fault_is_named_by_file_line_and_field(root, cli, line, field):
    (root / "bad").write_text("\n" + text_of([header("a"), line]))
    code, name, message = cli.error("block", "replay", "tea", "bad")
    assert (code, name, f"bad, line 3: {field}" in message) == (2, "block.invalid", True)
    assert not (root / ".nooa").exists()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-16"),
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n\r\n").encode(),
        lambda text: gzip.compress(text.encode()),
        lambda text: "".join(json.dumps(line, indent=2) for line in BLOCKS["tea"]).encode(),
    ],
)
def test_a_block_is_read_however_it_was_saved(root, saved):
    (root / "saved").write_bytes(saved(text_of(BLOCKS["tea"])))
    assert rewritten(root / "saved") == (root / "tea").read_bytes()


@pytest.mark.parametrize("ending", ['{"kind": "node",\n "ref":\n', '{"kind": "no', "{]\n{}\n"])
def test_a_fault_after_objects_of_many_lines_is_named_by_its_line(root, cli, ending):
    start = "".join(json.dumps(line, indent=2) + "\n\n" for line in BLOCKS["tea"])
    (root / "bad").write_text(start + ending)
    where = f"bad, line {len(start.splitlines()) + 1}: the line is not valid JSON"
    assert where in cli.error("block", "replay", "bad", "--dry-run")[2]


@pytest.mark.parametrize("dims", [{}, {"embeddingDims": None}])
def test_embeddings_need_no_length_in_the_header(root, cli, dims):
    bare = {name: value for name, value in header("tea").items() if name != "embeddingDims"}
    (root / "bare").write_text(text_of([bare | dims, *BLOCKS["tea"][1:]]), encoding="utf-8")
    assert cli.json("block", "replay", "bare", "--dry-run")["nodesMerged"] == 3
    assert rewritten(root / "bare") == (root / "bare").read_bytes()


def test_a_dry_run_finds_ends_in_any_block_and_reports_the_rest(root, cli):
    whole = cli.json("block", "replay", "bridge", "tea", "cups", "--dry-run")
    assert (whole["nodesMerged"], whole["edgesMerged"], whole["danglingRefs"]) == (4, 3, [])
    for others, missing in (([], "both"), (["tea"], "from"), (["cups"], "to")):
        (dangling,) = cli.json("block", "replay", *others, "bridge", "--dry-run")["danglingRefs"]
        assert (dangling["blockType"], dangling["missingEndpoint"]) == ("bridge", missing)
    assert not (root / ".nooa").exists()


@pytest.mark.parametrize("flag", ["--bridge-to", "--id-property"])
def test_neo4js_options_are_refused_for_the_store(cli, flag):
    assert "are Neo4j's" in cli.error("block", "extract", "--out", "out", flag, "x")[2]


def test_a_manifest_lists_paths_and_may_pin_them(project, root, cli):
    project.add("step")
    pinned = {"path": "../own", "sha256": project.blocks.extract("own").sha256}
    (root / "sub").mkdir()
    (root / "sub/m.json").write_text(json.dumps(["../tea", pinned]))
    assert cli.json("block", "replay", "sub/m.json", "--dry-run")["nodesMerged"] == 4
    (root / "own").write_text((root / "own").read_text() + "\n")
    assert "sha256" in cli.error("block", "replay", "sub/m.json", "--dry-run")[2]


@pytest.fixture
def other(tmp_path):
    (tmp_path / "other").mkdir()
    return Project(tmp_path / "other")


def same_graph(one, two):
    first, second = stored(one.root), stored(two.root)
    edges = [
        {json.dumps(each, sort_keys=True) for each in graph["edges"]} for graph in (first, second)
    ]
    return (
        first["nodes"] == second["nodes"]
        and edges[0] == edges[1]
        and len(second["edges"]) == len(edges[1])
    )


def test_a_history_with_evidence_goes_into_an_empty_store_whole_and_once(other, tmp_path):
    sample = write_sample(tmp_path / "sample")
    sample.memory.record(
        [{"audit_id": "P", "event_type": "observation", "visibility": "private"}],
        evidence=[b"kestrel"],
    )
    sample.blocks.extract("bare")
    sample.blocks.extract("full", with_evidence=True)
    assert (
        "COUPONS[code]" in every_byte(".")["bare"].decode(),
        b"kestrel" in every_byte(".")["full"],
    ) == (False, False)
    assert other.blocks.replay("full") == other.blocks.replay("full")
    assert same_graph(sample, other)
    assert (other.check(), other.search("coupon_rate")) == ([], sample.search("coupon_rate"))
    assert other.blocks.extract("again").sha256 == sample.blocks.extract("bare").sha256


def test_what_a_run_learned_goes_with_its_evidence(project, other):
    for records in (claude_code()[:2], claude_code()):
        load(project, records)
    project.blocks.extract("bare")
    project.blocks.extract("full", with_evidence=True)
    other.blocks.replay("bare")
    assert (other.runs()[0].title, other.runs()[0].usage) == ("Round the total.", None)
    other.blocks.replay("full")
    assert (other.runs(), other.runs()[0].title) == (project.runs(), "Round it")
    other.blocks.extract("again", with_evidence=True)
    assert every_byte(".")["again"] == every_byte(".")["full"]


def test_a_block_teaches_a_forgotten_run_nothing(project, root):
    load(project, claude_code())
    project.blocks.extract("full", with_evidence=True)
    project.forget("last", confirm=True)
    project.blocks.replay("full")
    assert b"Round it" not in b"".join(every_byte(root / ".nooa").values())


@pytest.mark.parametrize(
    "learned",
    [
        [],
        {"facts": [{"run": "a", "name": "title", "value": 7, "precedence": []}], "responses": []},
        {"facts": [], "responses": [{"id": "a"}]},
    ],
)
def test_a_record_of_a_run_that_is_not_one_is_refused(root, cli, learned):
    text = json.dumps(learned)
    line = node(reference_to(text.encode())) | {
        "labels": ["Evidence", "Learned"],
        "properties": {"text": [text]},
    }
    (root / "bad").write_text(text_of([header("a"), line]))
    assert "line 2: properties must hold a run's facts" in cli.error("block", "replay", "bad")[2]
    assert not (root / ".nooa").exists()


def test_what_another_tool_wrote_survives(project, root, other):
    odd = {
        "id": "b",
        "label": 7,
        "x": None,
        "meta": {"files": "a", "tags": [], "tokens": 1.0, "k": {"v": [1]}},
    }
    store_graph(root, ["z", odd, {"id": "a", "meta": None}], [("z", "b"), ("z", "b")])
    graph = stored(root)
    graph["edges"] += [
        {"from": "z", "to": "b", "kind": kind, "w": 1} for kind in ("retry", "See Also", "NEXT")
    ]
    (root / ".nooa/replay.json").write_text(json.dumps(graph))
    project.blocks.extract("own")
    other.blocks.replay("own")
    assert same_graph(project, other)


def test_the_nooa_tools_own_store_survives(project, root, other, shared):
    shutil.copytree(shared / "samples/nooa", root / ".nooa", copy_function=shutil.copyfile)
    project.blocks.extract("own")
    other.blocks.replay("own")
    assert same_graph(project, other)


def test_one_run_has_the_same_bytes_after_others_are_added_and_tiers_say_who_linked(project, root):
    runs = [session(name) for name in "ab"]
    for run in runs:
        run.bash("make")
        run.bash("make test")
    import_session(project, runs[0])
    project.fix("last:1", "all")
    project.fix("last:1", "named", impact=["last:2"])
    before = project.blocks.extract("own", run=runs[0].id)
    import_session(project, runs[1])
    assert project.blocks.extract("own", run=runs[0].id) == before
    assert [(root / "own").read_text().count(tier) for tier in ("structural", "user-asserted")] == [
        2,
        1,
    ]
    project.forget(runs[0].id, confirm=True)
    assert len(project.blocks.replay("own").left_alone) == 4
    assert [run.id for run in project.runs()] == [runs[1].id]


def test_the_store_never_alters_a_node_or_closes_a_cycle(project, root, other, cli):
    store_graph(other.root, [{"id": "a", "label": "theirs"}, "b", "c"], [("b", "a")])
    other.blocks.extract("theirs")
    store_graph(root, ["a", "b"], [("a", "b")])
    before = stored(root)
    assert cli.error("block", "replay", "theirs")[1] == "replay.cycle_detected"
    assert "only histories" in cli.error("block", "replay", "tea")[2]
    assert stored(root) == before
    store_graph(root, ["a"])
    (root / "loose").write_text(text_of([header(None), edge("nowhere", "NEXT", "a")]))
    answer = cli.json("block", "replay", "theirs", "loose")
    assert (answer["leftAlone"], answer["danglingRefs"][0]["missingEndpoint"]) == (["a"], "from")
    assert [each.label for each in project.nodes()] == ["a", "b", "c"]
