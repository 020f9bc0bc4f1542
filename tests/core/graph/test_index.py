"""The index in `cache/` changes how fast an answer comes, and nothing else."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from replay_tui import InputError, Project
from replay_tui.core.store.store import Store
from tests.support import NOW, every_byte, store_graph, stored

BULK = [{"id": f"old{n}", "label": f"Ünïcode {n} " + "padding " * 150} for n in range(250)]


def index_of(root):
    return root / ".nooa/cache/index.db"


def remove(index, older):
    index.unlink()


def make_stale(index, older):
    index.write_bytes(older)


def flip_a_byte(index, older):
    index.write_bytes(index.read_bytes().replace(b"old17", b"old71"))


def cut_short(index, older):
    index.write_bytes(index.read_bytes()[:-100])


def rot_unseen(index, older):
    """Its later pages are zeroed, and its time stays."""
    before, data = index.stat(), index.read_bytes()
    index.write_bytes(data[: 3 * 16384].ljust(len(data), b"\0"))
    os.utime(index, ns=(before.st_atime_ns, before.st_mtime_ns))


def put_a_folder_there(index, older):
    index.unlink()
    index.mkdir()


@pytest.mark.slow
@pytest.mark.parametrize(
    "spoil", [remove, make_stale, flip_a_byte, cut_short, rot_unseen, put_a_folder_there]
)
def test_every_answer_is_the_same_whatever_became_of_the_index(sample, root, cli, tmp_path, spoil):
    for fields in BULK[:3]:
        sample.add(fields["label"] * 100)
    older = index_of(root).read_bytes()
    graph = stored(root)
    graph["nodes"] += [{"type": "step", "createdAt": NOW} | fields for fields in BULK[10:20]]
    (root / ".nooa/replay.json").write_text(json.dumps(graph, indent=1, ensure_ascii=False))
    sample.add("newest")
    commands = [["show"], ["show", "old17"], ["show", "newest"], ["search", "coupon"], ["runs"]]
    commands += [["impact", "last:3"], ["add", "x", "--after", "old17"], ["link", "x", "last:1"]]
    commands += [["fix", "last:3", "y"], ["show", "x"], ["check"]]
    twin = shutil.copytree(root, tmp_path / "twin/shop")
    cli.json("show", "--root", twin)
    for arguments in commands:
        if index_of(twin).is_file():
            spoil(index_of(twin), older)
        present, spoilt = (cli.json(*arguments, "--now", NOW, "--root", at) for at in (root, twin))
        assert present == spoilt
    assert stored(root) == stored(twin)


def test_a_change_that_keeps_the_size_and_the_time_is_noticed(project, root, cli):
    store_graph(root, BULK)
    project.add("abc")
    path = root / ".nooa/replay.json"
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_bytes(path.read_bytes().replace(b'"abc"', b'"xyz"'))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert cli.json("show", "xyz")["node"]["label"] == "xyz"


def test_an_edge_counts_once_the_node_that_it_named_has_come(project, root, cli, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    store_graph(other, ["late"])
    Project(other).blocks.extract("theirs")
    store_graph(root, BULK, [("old0", "late")])
    project.add("makes the index")
    project.blocks.replay("theirs")
    assert cli.json("show", "old0")["downstream"] == ["late"]


def test_only_its_owner_can_read_the_index_and_forget_clears_it(project, root):
    store_graph(root, BULK)
    project.add("kestrel", command="kestrel", run="secret")
    assert b"kestrel" in index_of(root).read_bytes()
    assert index_of(root).stat().st_mode & 0o077 == 0
    project.forget("secret", confirm=True)
    assert not any(b"kestrel" in data for data in every_byte(root / ".nooa").values())


def test_a_reader_keeps_its_moment_while_others_write(project, root):
    store_graph(root, BULK)
    project.add("first")
    before = Store(root).graph()
    later = project.add("second", after="first")
    assert later.id not in before
    assert before.downstream(before.last_id) == []
    assert [node.label for node in before.latest(1)] == ["first"]


def test_a_search_takes_any_script_and_any_filter_from_the_index(project, root):
    store_graph(root, BULK)
    step = project.add("修复购物车 \ud800", tags=["Größe"], tool="Bash", files=["src/naïve.py"])
    for query in ("购物", "\ud800", "tag:größe", "tool:bash", "file:*/naïve.py until:2026-03-01"):
        assert [match.id for match in Project(root).search(query)] == [step.id], query


REWRITES = [
    lambda graph: json.dumps(graph, indent=2).encode(),
    lambda graph: json.dumps(graph, sort_keys=True, separators=(" , ", " : ")).encode(),
    lambda graph: json.dumps({"x": [{"nodes": []}]} | graph | {"y": "]"}).encode("utf-16"),
    lambda graph: json.dumps(graph | {"z": [1, [2]]}, ensure_ascii=False).encode(),
]
PICK = st.integers(0, 1000)
LABELS = st.text('ab é"\\]},\n𝄞', min_size=1, max_size=4).filter(str.strip)


class StoreAndModel(RuleBasedStateMachine):
    """The store beside plain lists, while another tool rewrites the file in its own way."""

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp(dir="."))
        store_graph(self.root, BULK)
        self.project = Project(self.root, now=NOW)
        self.labels, self.links, self.fixes = {"old0": BULK[0]["label"]}, set(), {}

    def pick(self, number):
        return list(self.labels)[number % len(self.labels)]

    def downstream(self, start):
        targets = {target for source, target in self.links if source == start}
        return targets.union(*map(self.downstream, targets))

    @rule(label=LABELS, after=st.none() | PICK)
    def add(self, label, after):
        previous = None if after is None else self.pick(after)
        added = self.project.add(label, after=previous).id
        self.labels[added] = label
        self.links |= {(previous, added)} if previous else set()

    @rule(first=PICK, second=PICK)
    def link(self, first, second):
        source, target = self.pick(first), self.pick(second)
        if source == target or source in self.downstream(target):
            with pytest.raises(InputError, match="cycle"):
                self.project.link(source, target)
        else:
            self.project.link(source, target)
            self.links.add((source, target))

    @rule(number=PICK)
    def fix(self, number):
        target = self.pick(number)
        fix = self.project.fix(target, "mend")
        assert set(fix.impact) == self.downstream(target)
        self.fixes[fix.node.id] = target

    @rule(rewrite=st.sampled_from(REWRITES))
    def another_tool_rewrites_it(self, rewrite):
        path = self.root / ".nooa/replay.json"
        path.write_bytes(rewrite(json.loads(path.read_bytes())))

    @invariant()
    def an_old_reader_and_a_new_one_agree_with_the_model(self):
        for project in (self.project, Project(self.root)):
            for node_id, label in self.labels.items():
                view = project.show(node_id)
                assert (view.node.label, set(view.downstream)) == (label, self.downstream(node_id))
                fixes = [fix for fix, target in self.fixes.items() if target == node_id]
                assert [fix.id for fix in view.relations["fixes"]] == fixes
        nodes = json.loads((self.root / ".nooa/replay.json").read_bytes())["nodes"]
        assert len(nodes) == len(BULK) - 1 + len(self.labels) + len(self.fixes)


TestStoreAndModel = pytest.mark.slow(StoreAndModel.TestCase)
TestStoreAndModel.settings = settings(max_examples=12, stateful_step_count=20)
