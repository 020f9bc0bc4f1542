import itertools
import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.loop.support import run_pass
from tests.memory.support import check, event
from tests.support import NOW, day, every_byte, import_session, session

WORDS = st.lists(st.sampled_from(["login", "flaky", "cart", "timeout"]), max_size=3).map(" ".join)
EVENTS = st.lists(
    st.builds(
        event,
        st.sampled_from("ABC"),
        st.sampled_from(["observation", "reproduction", "resolution", "retraction"]),
        summary=WORDS,
        supersedes=st.sampled_from([None, "e0", "e1"]),
    ),
    min_size=1,
    max_size=6,
).map(
    lambda events: (
        [e | {"event_id": f"e{n}"} for n, e in enumerate(events) if e["supersedes"] != f"e{n}"]
        or [event(event_id="e0")]
    )
)


def recalled(project, **query):
    return [analogue.audit.id for analogue in project.memory.recall(**query)]


def test_reproduced_then_resolved_then_similar_text(project):
    project.memory.record(
        [
            event("text", summary="login times out on retry"),
            event("resolved", "resolution", summary="login broke", resolution="fixed"),
            event("reproduced", "reproduction", summary="slow login", claim_level="REPRODUCED"),
            event("unrelated", "reproduction", summary="cart is empty"),
            event("expired", summary="login times out", valid_until=day(1), valid_time=day(0)),
            event("theirs", summary="login times out", scope=["another"]),
            event("future", summary="login times out", check={"http": "/login"}),
            event("taken back", summary="login times out", event_id="x"),
            event("taken back", "retraction", supersedes="x"),
        ]
    )
    assert recalled(project, text="login times out") == ["reproduced", "resolved", "text"]


def test_filters_and_differences(project, cli):
    project.memory.record(
        [
            event(
                "A",
                finding_code="FLAKY",
                environment={"db": "pg"},
                journey="login",
                check=check("pytest -k a"),
            ),
            event(
                "B",
                finding_code="FLAKY",
                environment={"db": "lite"},
                scope="shop",
                valid_time=day(1),
            ),
        ]
    )
    assert recalled(project, finding_code="FLAKY", environment={"db": "lite"}) == ["B"]
    assert (recalled(project, since=day(2)), recalled(project, journey="cart")) == (["A"], [])
    (analogue,) = cli.json("memory", "recall", "--like", "B")["analogues"]
    assert analogue["differences"] == ["environment.db: then pg, now lite"]
    assert (analogue["label"], analogue["replay_status"]) == (
        "historical_context",
        "never_replayed",
    )
    assert "pytest -k a" in analogue["check_now"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd /home/dev/shop && pytest /home/dev/shop/tests", [check("pytest ./tests", 2)]),
        ("pytest && git push", []),
        ("./deploy.sh", []),
    ],
)
def test_a_fix_is_an_audit_and_only_a_failing_check_becomes_its_check(project, command, expected):
    run = session(cart="x = 1\n")
    run.read("cart.py")
    run.edit("cart.py", "1", "2")
    run.bash(command, "cart.py: boom", 2)
    import_session(project, run)
    fix = project.fix("last:2", "keep x at 1", command="pytest -k other").node.id
    project.triage.record(fix, "redo", ["last:3"])
    events = project.memory.show(fix[5:13]).events
    assert [e.subject.kind for e in events] == ["fix", "triage"]
    assert [e.check for e in events if e.check] == expected


def test_a_failure_that_a_pipe_hid_becomes_a_check_without_the_pipe(project):
    run = session(cart="x = 1\n")
    run.read("cart.py")
    run.edit("cart.py", "1", "2")
    run.bash("pytest -q | tail -2", "E   KeyError: 2\n1 failed in 0.1s")
    import_session(project, run)
    (event,) = project.memory.show(project.fix("last:2", "keep x at 1").node.id).events
    assert (event.check, event.case["error"]) == (check("pytest -q", 1), "KeyError: 2")


@pytest.mark.parametrize(
    ("said", "code"), [("bash: python: command not found", 127), ("zsh: parse error near `)'", 1)]
)
def test_a_fix_does_not_take_the_error_of_a_command_that_never_started(project, said, code):
    run = session(cart="x = 1\n")
    run.read("cart.py")
    run.edit("cart.py", "1", "2")
    run.bash("python -m pytest", said, code)
    import_session(project, run)
    (event,) = project.memory.show(project.fix("last:2", "keep x at 1").node.id).events
    assert event.case == {"tool": "Edit", "files": ["cart.py"]}


def test_a_finding_is_recalled_once_it_is_reviewed_and_shows_its_outcome(project):
    for _ in range(3):
        step = project.at(day(1)).add(
            "lint", tool="Bash", command="ruff check .", error="E501 line 9"
        )
    (finding,) = run_pass(project, 1).findings
    assert recalled(project, like=step.id) == []
    project.at(day(2)).loop.review(finding.id, "approved")
    project.at(day(3)).add("lint", tool="Bash")
    run_pass(project, 20)
    (analogue,) = project.memory.recall(like=step.id)
    assert (analogue.audit.claim_level, analogue.audit.resolution) == ("CONFIRMED", "fixed")
    assert "ruff check ." in analogue.check_now


def test_a_fix_that_another_tool_made_is_an_audit_too(project, root):
    project.fix(project.add("call", error="KeyError: 7").id, "guard the key")
    (root / ".nooa/ledger.jsonl").unlink()
    like = project.add("again", error="KeyError: 8").id
    assert [a.audit.title for a in project.memory.recall(like=like)] == ["guard the key"]


def test_the_ranking_does_not_depend_on_the_order_of_arrival_or_on_invalid_lines(project, root):
    @given(EVENTS, WORDS, st.randoms(use_true_random=False))
    def check(events, text, random):
        answers = []
        for _ in range(2):
            shutil.rmtree(root / ".nooa", ignore_errors=True)
            project.memory.record(events)
            answers.append([a.to_json() for a in project.memory.recall(text=text)])
            random.shuffle(events)
        ledger = root / ".nooa/ledger.jsonl"
        lines = [*ledger.read_text().splitlines(), "{torn", json.dumps(event(authority="binding"))]
        ledger.write_text("\n".join(random.sample(lines, len(lines))))
        assert answers[0] == answers[1] == [a.to_json() for a in project.memory.recall(text=text)]

    check()


@pytest.mark.slow
def test_no_output_depends_on_the_private_store(project, root, cli):
    commands = [
        *(
            "memory list",
            "memory recall --text login",
            "memory recall --like A",
            "memory show A --all",
        ),
        *(
            "memory show C",
            "memory replay A",
            "memory export A --out p.json",
            "check",
            "search login",
        ),
        "memory record --audit B --type observation --event-id e9",
    ]

    @settings(max_examples=15)
    @given(EVENTS, EVENTS)
    def check(public, private):
        seen = []
        for state in ("absent", "full", "corrupt"):
            shutil.rmtree(root / ".nooa", ignore_errors=True)
            if state != "absent":
                hidden = [
                    e | {"visibility": "private", "event_id": f"e{9 + n}"}
                    for n, e in enumerate(private)
                ]
                project.at("2030-01-01").memory.record(hidden, evidence=[b"login secret"])
            for path in (root / ".nooa/private").glob("*") if state == "corrupt" else ():
                path.write_bytes(b"\x1f\x8b broken")
            project.memory.record(public)
            ran = [
                cli(*c.split(), "--now", NOW, *flag)
                for c, flag in itertools.product(commands, ([], ["--json"]))
            ]
            seen.append((ran, (root / ".nooa/ledger.jsonl").read_bytes()))
        assert seen[0] == seen[1] == seen[2]

    check()


def test_private_events_live_apart_and_leave_only_on_request(project, root, cli):
    project.memory.record(
        [event("P", summary="kestrel", visibility="private")], evidence=[b"kestrel"]
    )
    holders = [name for name, data in every_byte(root / ".nooa").items() if b"kestrel" in data]
    assert holders == ["private/evidence.db", "private/ledger.jsonl"]
    assert cli.error("memory", "export", "P", "--out", "p.json")[1] == "replay.not_found"
    packet = cli.json("memory", "export", "P", "--out", "p.json", "--include-private")["packet"]
    assert (packet["visibility"], [*packet["evidence"].values()]) == (
        "private",
        [{"text": "kestrel"}],
    )
    assert len(cli.json("memory", "recall", "--include-private")["analogues"]) == 1
