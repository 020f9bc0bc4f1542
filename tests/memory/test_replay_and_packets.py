import json
import shutil
import socket
import sys

import pytest

from replay_tui import InputError, Project
from replay_tui.core.execution.sandbox import why_no_sandbox
from tests.memory.support import check, commit, event
from tests.support import day, every_byte, git

BUG = check("grep -q right answer")


@pytest.fixture
def repository(project, root):
    commit(root, answer="wrong")
    return project


@pytest.mark.parametrize(
    ("events", "options", "verdict"),
    [
        ([event()], {}, "incompatible_contract"),
        ([event(check={"url": "/"}, trace_refs=["gone"])], {}, "incompatible_contract"),
        ([event(check=BUG, evidence_refs=["sha256:" + "0" * 64])], {}, "missing_artifact"),
        ([event(check=BUG, trace_refs=["node_gone"])], {}, "missing_artifact"),
        ([event(check=BUG, source_identity={"commit": "1" * 40})], {}, "missing_artifact"),
        (
            [event(check=BUG, source_identity={"commit": "1" * 40})],
            {"against": "current"},
            "same_result",
        ),
        (
            [event(check=BUG, event_id="x"), event(kind="retraction", supersedes="x")],
            {},
            "stale_evidence",
        ),
        (
            [
                event(event_id="x"),
                event(check=BUG, trace_refs=["x"]),
                event(kind="retraction", supersedes="x"),
            ],
            {},
            "stale_evidence",
        ),
        ([event(check=BUG, valid_time=day(1), valid_until=day(2))], {}, "stale_evidence"),
        ([event(check=check("no-such-program"))], {}, "blocked_replay"),
        ([event(check=check("sleep 600"))], {"timeout": 0.2}, "blocked_replay"),
        ([event(check=BUG, environment={"os": "plan9"})], {}, "blocked_replay"),
        (
            [event(check=BUG, environment={"os": "plan9"})],
            {"assume": {"os": sys.platform}},
            "same_result",
        ),
        ([event(check=check('test "$MODE" = a', 0), environment={"MODE": "a"})], {}, "same_result"),
        (
            [event(check=check('test "$MODE" = a', 0), environment={"MODE": "a"})],
            {"assume": {"MODE": "b"}},
            "changed_result",
        ),
        ([event(check=BUG), event(check=check("true"))], {}, "changed_result"),
    ],
)
def test_the_first_verdict_that_applies(repository, events, options, verdict):
    repository.memory.record(events)
    result = repository.memory.replay("A", run=True, **options)
    assert result.verdict == verdict
    assert bool(result.events) == verdict.endswith("_result")


def test_without_run_it_shows_the_command_and_does_nothing(repository, root, cli):
    repository.memory.record([event(check=check(f"touch {root}/ran"))])
    before = every_byte(root)
    answer = cli.json("memory", "replay", "A")
    assert (answer["verdict"], answer["checks"][0]["command"]) == (
        "blocked_replay",
        f"touch {root}/ran",
    )
    assert every_byte(root) == before


def test_a_replay_outranks_what_memory_said(repository, root):
    def status_after(number, against):
        memory = repository.at(day(30 + number)).memory
        memory.replay("A", against=against, run=True)
        return memory.show("A").status

    repository.memory.record(
        [event(check=check("true", 0)), event(check=BUG, claim_level="CONFIRMED")]
    )
    commit(root, answer="right")
    assert status_after(1, "current") == "not_reproduced"
    repository.at(day(32)).memory.record([event(kind="resolution", resolution="fixed")])
    assert status_after(3, "original") == "resolved"
    (root / "answer").write_text("wrong again")
    assert status_after(4, "current") == "regressed"
    (root / "answer").unlink()
    assert status_after(5, "current") == "regressed"


def test_the_original_has_its_uncommitted_changes_and_the_project_is_untouched(repository, root):
    (root / "answer").write_text("right")
    repository.memory.record([event(check=check("grep -q right answer && rm answer", 0))])
    git("checkout", "answer")
    assert repository.memory.replay("A", run=True).verdict == "same_result"
    assert ((root / "answer").read_text(), git("status", "-s", "-uno")) == ("wrong", "")


@pytest.mark.skipif(why_no_sandbox() is not None, reason="needs bubblewrap")
def test_under_bubblewrap_a_check_has_no_network_no_keys_and_cannot_write_outside(
    repository, root, monkeypatch
):
    monkeypatch.setenv("SHOP_API_KEY", "k")
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()}, 5)"
        commands = (
            f"touch {root.parent}/ran",
            'test -n "$SHOP_API_KEY"',
            f'{sys.executable} -c "{connect}"',
        )
        repository.memory.record([event(check=check(f"{c} 2>/dev/null")) for c in commands])
        result = repository.memory.replay("A", run=True)
    assert (result.verdict, result.sandbox) == ("same_result", "bubblewrap")


def test_without_bubblewrap_it_says_so(repository, tmp_path, monkeypatch):
    for program in ("git", "grep"):
        (tmp_path / program).symlink_to(shutil.which(program))
    monkeypatch.setenv("PATH", str(tmp_path))
    repository.memory.record([event(check=BUG)])
    result = repository.memory.replay("A", run=True)
    assert (result.verdict, result.sandbox) == ("same_result", "none: bubblewrap is not installed")


@pytest.fixture
def packet(repository, root):
    step = repository.add("pytest", error="boom").id
    for number, level in enumerate(("HYPOTHESIS", "REFUTED", "CONFIRMED"), start=1):
        fields = event(claim_level=level, check=BUG if number == 1 else None, trace_refs=[step])
        repository.at(day(number)).memory.record([fields], evidence=[b"log", b"\xff"])
    repository.memory.export_packet("A", root.parent / "packet.json")
    return root.parent / "packet.json"


def test_a_packet_replays_in_a_clone_and_is_known_only_from_its_import(packet, tmp_path):
    git("clone", "-q", ".", str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone", now=day(20))
    first = clone.memory.import_packet(packet)
    assert clone.at(day(21)).memory.import_packet(packet) == first
    assert clone.memory.show("A", known_at=day(19)).events == ()
    assert [e.claim_level for e in clone.memory.show("A").events] == [
        "HYPOTHESIS",
        "REFUTED",
        "CONFIRMED",
    ]
    assert clone.memory.replay("A", run=True).verdict == "same_result"
    again = clone.memory.export_packet("A", tmp_path / "again.json")
    assert (len(again["trace"]), again["missing"]) == (
        1,
        ["finding_id", "competing_explanations", "resolution"],
    )


@pytest.mark.parametrize(
    ("old", "new"), [("REFUTED", "CONFIRMED"), ('"log"', '"lag"'), ("{", "["), ("packet", "x")]
)
def test_a_changed_packet_is_refused(packet, tmp_path, old, new):
    packet.write_text(packet.read_text().replace(old, new))
    (tmp_path / "other").mkdir()
    with pytest.raises(InputError, match="cannot be imported"):
        Project(tmp_path / "other").memory.import_packet(packet)
    assert every_byte(tmp_path / "other") == {}


def test_export_names_what_is_missing(packet, repository, root):
    (root / ".nooa/evidence.db").unlink()
    repository.memory.export_packet("A", packet)
    assert (
        sum("the evidence sha256:" in part for part in json.loads(packet.read_text())["missing"])
        == 2
    )
