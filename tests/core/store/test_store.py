import gzip
import json
import shutil
import subprocess
import sys
from itertools import pairwise

import pytest

from replay_tui import InputError, ReplayError
from replay_tui.core.base import limits
from tests.support import git, import_session, session, store_graph, stored

ADD_TEN = "from replay_tui import Project\nfor n in range(10): Project().add('same')"


def test_eight_processes_adding_ten_steps_each_leave_eighty(project):
    writers = [subprocess.Popen([sys.executable, "-c", ADD_TEN]) for _ in range(8)]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert len({node.id for node in project.nodes()}) == 80
    assert project.check() == []


def test_what_we_do_not_know_is_kept_as_found(project, root):
    store_graph(root, ["A", {"id": "B", "label": "B", "meta": 7, "colour": {"deep": [1.5, None]}}])
    before = stored(root) | {"version": "1.4.0", "owner": "nooa"}
    before["edges"] = [{"from": "A", "to": "B", "kind": "retry", "weight": 2}] * 2
    (root / ".nooa/replay.json").write_text(json.dumps(before))
    project.link("A", "B")
    after = stored(root)
    assert after["edges"].pop() == {"from": "A", "to": "B", "kind": "next"}
    assert after == before


def test_the_nooa_tools_own_store_survives_our_writes(project, root, shared):
    (root / ".nooa").mkdir()
    shutil.copyfile(shared / "samples/nooa/replay.json", root / ".nooa/replay.json")
    before = stored(root)
    assert project.check() == []
    assert [n.label for n in project.show("US-001 [failed]").relations["retries"]] == [
        "US-001 [passed]"
    ]
    project.add("H", after="G")
    assert len(project.fix("C", "redo C").impact) == 2
    after = stored(root)
    assert (after["nodes"][:12], after["edges"][:16]) == (before["nodes"], before["edges"])


@pytest.mark.slow
def test_a_chain_of_100_000_needs_no_recursion(cli, project, root):
    ids = [f"s{number}" for number in range(100_000)]
    store_graph(root, ids, pairwise(ids))
    assert project.show("s0").downstream == tuple(ids[1:])
    with pytest.raises(InputError, match="cycle"):
        project.link(ids[-1], ids[0])
    assert len(project.fix("s0", "redo").impact) == 99_999
    assert project.check() == []
    assert cli("show", "--format", "tree").out.count("\n") == 100_001


def test_nothing_private_lands_in_git_unless_the_user_chooses(project, root):
    git("init", "-q")
    (root / ".nooa").mkdir()
    ignore = root / ".nooa/.gitignore"
    ignore.write_text("nooa.db")
    run = session()
    run.bash("ls")
    import_session(project, run)
    project.loop.run()
    (root / ".nooa/policy.toml").write_text("")
    (root / ".nooa/nooa.db").write_text("")
    git("add", "-A")
    assert git("ls-files").split() == [".nooa/.gitignore", ".nooa/policy.toml"]
    assert (root / ".nooa/evidence.db").stat().st_mode & 0o077 == 0

    ignore.write_text(ignore.read_text().replace("/replay.json\n", ""))
    project.add("shared from now on")
    git("add", "-A")
    assert ".nooa/replay.json" in git("ls-files")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b'{"version": "1.0.0", "nodes": [{"id"', "not JSON"),
        (b'{\n<<<<<<< HEAD\n"nodes": []\n=======\n>>>>>>> other\n}', "conflict markers"),
        (b'{"version": "2.0.0", "steps": []}', "Upgrade"),
        (b'{"nodes": [{"label": "no id"}], "edges": []}', r"nodes\[0\] has no 'id'"),
        (b"[]", "not a JSON object"),
        (b'{"nodes": "\xff\xfe"}', "not UTF-8"),
        (gzip.compress(b"{}" * 999, mtime=0)[:30], "gzip"),
    ],
)
def test_a_store_that_cannot_be_read_is_reported_and_left_untouched(project, root, content, cause):
    path = root / ".nooa/replay.json"
    path.parent.mkdir()
    path.write_bytes(content)
    with pytest.raises(ReplayError, match=cause) as raised:
        project.add("A")
    assert (raised.value.code, raised.value.exit_code) == ("replay.runtime_error", 1)
    assert "replay.json" in raised.value.message
    assert path.read_bytes() == content


def test_the_limit_on_nodes_is_refused_by_name(project, monkeypatch):
    monkeypatch.setattr(limits, "NODES_IN_STORE", 1)
    project.add("A")
    with pytest.raises(InputError, match="limit of nodes in one store is 1"):
        project.add("B")


def test_a_torn_ledger_line_does_not_swallow_the_next_event(project, root):
    for _ in range(3):
        project.add("x", tool="Bash", error="boom")
    (root / ".nooa/ledger.jsonl").write_text('{"event_id": "torn')
    project.loop.run()
    assert len(project.loop.queue()) == 1
    assert [problem.code for problem in project.check()] == ["invalid_event"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_ledger_that_was_saved_another_way_can_be_added_to(project, root, encoding, pack):
    project.memory.record([{"audit_id": "A", "event_type": "observation", "summary": "café"}])
    ledger = root / ".nooa/ledger.jsonl"
    ledger.write_bytes(pack(ledger.read_text("utf-8").encode(encoding)))
    project.memory.record([{"audit_id": "B", "event_type": "observation", "summary": "naïve"}])
    lines = ledger.read_text("utf-8-sig").splitlines()
    assert [json.loads(line)["summary"] for line in lines] == ["café", "naïve"]


def test_a_new_store_is_for_its_owner_only_and_a_changed_mode_is_kept(project, root):
    def write_both(name):
        run = session(name)
        run.bash(f"echo {name}")
        import_session(project, run)
        project.forget("last", confirm=True)
        return [path.stat().st_mode & 0o777 for path in files]

    files = [root / ".nooa/replay.json", root / ".nooa/ledger.jsonl"]
    assert write_both("one") == write_both("two") == [0o600, 0o600]
    for path in files:
        path.chmod(0o664)
    assert write_both("three") == [0o664, 0o664]
