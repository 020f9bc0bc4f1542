"""Each limit is met by name, by a process with too little memory to just go ahead."""

import gzip
import json
import resource

import pytest

from replay_tui.core.base.limits import MIB, NODES_IN_STORE
from tests.faults.support import capped, transcript
from tests.support import calls, process, session, write_lines


def within(mebibytes, *arguments):
    done = process(*arguments, "--json", preexec_fn=capped(resource.RLIMIT_DATA, mebibytes * MIB))
    return json.loads(done.stdout)


def store_nodes(root, count):
    nodes = ",".join(f'{{"id":"{number}"}}' for number in range(count))
    (root / ".nooa").mkdir()
    (root / ".nooa/replay.json").write_text(f'{{"nodes":[{nodes}],"edges":[]}}')


def test_a_store_over_the_limit_is_refused_unread_and_left_as_it_is(root):
    store_nodes(root, NODES_IN_STORE + 1)
    before = (root / ".nooa/replay.json").read_bytes()
    assert "limit of 2,000,000 nodes" in within(256, "add", "one more")["error"]["message"]
    assert (root / ".nooa/replay.json").read_bytes() == before


def test_a_store_under_the_limit_that_does_not_fit_says_so(root):
    store_nodes(root, NODES_IN_STORE // 2)
    assert "not enough memory" in within(128, "show")["error"]["message"]


@pytest.mark.slow
def test_records_over_the_limits_are_skipped_by_name(project, root):
    path = root.parent / "huge.jsonl.gz"
    whole = transcript(root).read_bytes()
    huge = gzip.compress(b"x" * 16 * MIB, 1) * 70
    deep = b"[" * 100_000 + b"]" * 100_000
    path.write_bytes(gzip.compress(whole + b'{"a":"') + huge + gzip.compress(b'"}\n%b\n' % deep))
    answer = within(1024, "import", path)
    too_large, too_deep = (each["message"] for each in answer["warnings"])
    assert ("256 MiB" in too_large, "200 levels" in too_deep) == (True, True)
    assert len(calls(project)) == 1


def test_a_body_over_the_limit_keeps_its_head_and_tail(project, root):
    run = session()
    run.bash("make", "head\n" + "a line of the log\n" * MIB + "tail")
    assert within(512, "import", write_lines(root / "long.jsonl", run.records))["steps"] == 1
    output = project.detail(calls(project)[0].id).output
    assert (output[:4], output[-4:], "cut by replay-tui" in output) == ("head", "tail", True)
    assert len(output.encode()) <= 8 * MIB


def test_a_replay_of_three_billion_steps_is_refused_before_it_is_planned(root):
    (root / "candidate.toml").write_text('window = "36500d"\nstep = "1s"\n')
    message = within(256, "loop", "replay", "--config", "candidate.toml")["error"]["message"]
    assert "limit of steps in one loop replay is 10,000" in message
