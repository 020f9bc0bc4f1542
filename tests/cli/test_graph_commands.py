import json

import pytest

from tests.support import NOW, every_byte, store_graph, stored


@pytest.fixture
def diamond(cli):
    """A → B → C → D → E, and B → F → D. G stands alone."""
    ids = {label: cli.json("add", label)["node"]["id"] for label in "ABCDEFG"}
    for source, target in ("AB", "BC", "CD", "DE", "BF", "FD"):
        cli.json("link", source, target)
    return ids


def labels(ids, chosen):
    return "".join({node_id: label for label, node_id in ids.items()}[each] for each in chosen)


def test_add_stores_every_flag(cli, root):
    flags = "--command make --summary why --files a.py,b.py --files c.py --tags x --tool Bash"
    flags += " --status error --error boom --run r1"
    node = cli.json("--now", "2026-02-05T13:00:00+01:00", "add", "build", *flags.split())["node"]
    assert stored(root)["nodes"] == [node]
    assert (node["type"], node["createdAt"]) == ("step", "2026-02-05T12:00:00Z")
    assert node["meta"] == {
        "command": "make",
        "summary": "why",
        "files": ["a.py", "b.py", "c.py"],
        "tags": ["x"],
        "tool": "Bash",
        "status": "error",
        "error": "boom",
        "run": "r1",
    }


def test_add_into_a_pipe_prints_the_id_which_after_takes(cli, root):
    first = cli("add", "A").out.strip()
    second = cli("add", "B", "--after", first).out.strip()
    assert stored(root)["edges"] == [{"from": first, "to": second, "kind": "next"}]


def test_ids_are_repeatable_and_never_shared(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("REPLAY_TUI_NOW", NOW)
    here = [cli("add", "same").out for _ in range(3)]
    there = [cli("add", "same", "--root", tmp_path).out for _ in range(3)]
    assert here == there
    assert len(set(here)) == 3


def test_linking_twice_adds_nothing(cli, diamond, root):
    before = every_byte(root)
    edge = cli.json("link", "A", "B")["edge"]
    assert edge == {"from": diamond["A"], "to": diamond["B"], "kind": "next"}
    assert every_byte(root) == before


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["add"], "replay.missing_label"),
        (["add", "  "], "replay.missing_label"),
        (["fix", "B"], "replay.missing_label"),
        (["add", "H", "--after", "nobody"], "replay.not_found"),
        (["link", "A", "nobody"], "replay.not_found"),
        (["fix", "B", "redo", "--impact", "C,nobody"], "replay.not_found"),
        (["show", "nobody"], "replay.not_found"),
        (["link", "E", "A"], "replay.cycle_detected"),
        (["link", "A", "A"], "replay.cycle_detected"),
        (["link", "A"], "replay.invalid_input"),
        (["add", "H", "--status", "fine"], "replay.invalid_input"),
        (["add", "H", "--now", "tuesday"], "replay.invalid_input"),
        (["add", "H", "--root", "no/such/folder"], "replay.invalid_input"),
        (["frob"], "replay.invalid_input"),
    ],
)
def test_bad_input_exits_2_and_changes_nothing(cli, diamond, root, arguments, code):
    before = every_byte(root)
    assert cli.error(*arguments)[:2] == (2, code)
    plain = cli(*arguments)
    assert (plain.code, plain.out, plain.err.count("\n")) == (2, "", 1)
    assert every_byte(root) == before


@pytest.mark.parametrize(
    ("flags", "impacted", "origin"),
    [
        ([], "CFDE", "downstream"),
        (["--impact", "E,G"], "EG", "named"),
        (["--no-auto-impact"], "", "named"),
        (["--no-auto-impact", "--impact", "D"], "D", "named"),
    ],
)
def test_fix_impacts(cli, diamond, root, flags, impacted, origin):
    before = stored(root)
    answer = cli.json("fix", "B", "redo B", *flags)
    fix, after = answer["node"], stored(root)
    assert labels(diamond, answer["impact"]) == impacted
    assert (fix["type"], fix["fixOf"], fix["meta"]["impactFrom"]) == ("fix", diamond["B"], origin)
    assert after["nodes"] == [*before["nodes"], fix]
    added = [{"from": fix["id"], "to": diamond[label], "kind": "impact"} for label in impacted]
    assert after["edges"] == before["edges"] + added


def test_show_gives_the_summary_and_one_nodes_relations(cli, diamond):
    cli.json("fix", "B", "redo B")
    overview = cli.json("show")
    assert overview["summary"] == {"nodes": 8, "edges": 10, "steps": 7, "fixes": 1}
    assert overview["recent"][-1]["label"] == "redo B"
    view = cli.json("show", "B")
    assert labels(diamond, view["downstream"]) == "CFDE"
    assert {name: [n["label"] for n in nodes] for name, nodes in view["relations"].items()} == {
        "previous": ["A"],
        "next": ["C", "F"],
        "retries": [],
        "fixes": ["redo B"],
        "impacts": ["C", "F", "D", "E"],
    }


def test_the_tree_draws_a_node_with_two_parents_once(cli, root):
    store_graph(root, list("ABCDEF"), ["AB", "BC", "CD", "DE", "BF", "FD"])
    lines = [
        line.rsplit("  ", 1)[0] if "○" in line else line
        for line in cli("show", "--format", "tree").out.splitlines()
    ]
    assert lines == ["○ A", "○ B", "├ branch", "  ○ C", "  → D", "○ F", "○ D", "○ E"]
    assert len(cli("show", "B", "--format", "list").out.splitlines()) == 5


def test_a_node_is_named_by_id_label_prefix_or_number(cli, root):
    run = {"run": "release-7"}
    nodes = [
        {"id": "node_abcd11", "label": "twin", "meta": run | {"kind": "prompt"}},
        {"id": "node_abcd22", "label": "twin", "meta": run},
        {"id": "node_ef0133", "label": "node_abcd11", "meta": run},
        {"id": "node_999999", "label": "ef01"},
    ]
    store_graph(root, nodes)
    named = {
        "node_abcd11": "node_abcd11",
        "ef01": "node_999999",
        "abcd2": "node_abcd22",
        "node_ef01": "node_ef0133",
        "rel:1": "node_abcd22",
        "last:2": "node_ef0133",
    }
    assert {name: cli.json("show", name)["node"]["id"] for name in named} == named
    assert [cli.error("show", name)[1] for name in ("twin", "abcd")] == ["replay.ambiguous_id"] * 2
    assert [cli.error("show", name)[1] for name in ("999", "last:3")] == ["replay.not_found"] * 2


def test_reading_and_failing_create_nothing(cli, root):
    assert cli.json("show")["summary"]["nodes"] == 0
    assert cli.json("check")["problems"] == []
    assert cli.json("loop", "queue")["findings"] == []
    assert cli("link", "A", "B").code == 2
    assert list(root.iterdir()) == []


def test_recorded_text_cannot_steer_the_terminal(cli):
    label = "[b]x[/x] \x1b]0;title\x07\x1b[2J \u202eevil \ud83d"
    node = cli.json("add", label, "--summary", label)["node"]
    assert cli.json("show", node["id"])["node"]["label"] == label
    for arguments in ([], [node["id"]], ["--format", "tree"]):
        out = cli("show", *arguments).out
        assert "[b]x[/x]" in out
        assert not {"\x1b", "\x07", "\u202e"} & set(out)


def test_check_reports_what_was_put_there_by_hand(cli, root):
    fix = {"id": "F", "label": "F", "type": "fix", "fixOf": "gone"}
    undated = {"id": "U", "label": "U", "createdAt": "soon"}
    store_graph(root, ["A", "B", "A", fix, undated], ["AB", "BA", "AZ"])
    (root / ".nooa/ledger.jsonl").write_text('{"event_id": "torn')
    ran = cli("check", "--json")
    codes = {problem["code"] for problem in json.loads(ran.out)["problems"]}
    assert ran.code == 1
    assert codes == {
        "duplicate_id",
        "invalid_node",
        "dangling_fix",
        "dangling_edge",
        "cycle",
        "invalid_event",
    }
    assert cli("show", "--format", "tree").out.count("○") == 3


def test_last_names_the_latest_run_and_never_a_new_one(cli):
    assert cli.error("add", "A", "--run", "last")[:2] == (2, "replay.not_found")
    cli.json("add", "A", "--run", "mine")
    assert cli.json("add", "B", "--run", "last")["node"]["meta"]["run"] == "mine"
    assert "mine:1" in cli.error("show", "mine")[2]
