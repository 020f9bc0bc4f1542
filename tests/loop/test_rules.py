"""Rules in the policy: what they meet, and what a replay says of them as guards."""

import tomllib

import pytest

from replay_tui import InputError, ReplayRequest
from replay_tui.sample.scripted import FOLDER
from tests.loop.scripted_calls import REFUSAL, SKIP, bash, edit, record, skip, tool
from tests.loop.support import decide, fail, run_pass, set_policy
from tests.support import calls, day

NO_SKIPS = {
    "match": {"kind": "edit", "path": "tests/**", "added": r"pytest\.mark\.skip"},
    "unless": {"added": "reason="},
    "message": "Fix the code.",
    "guard": "deny",
}
POLICY = r"""
[config.unverified_change]
enabled = false

[config.no_skips]
match = { added = 'pytest\.mark\.skip' }
guard = "deny"
"""


def replayed(project, **rules):
    return project.loop.replay(ReplayRequest(config=rules))


def guard(project, **rule):
    return replayed(project, rule={"guard": "deny"} | rule).candidate.guards["rule"]


FORCE = {"command": "git push.* --force"}


@pytest.mark.parametrize(
    ("match", "step", "is_matched"),
    [
        (FORCE, bash("cd a && git push --force"), True),
        (FORCE, bash("sudo timeout 9 /usr/bin/git push origin --force"), True),
        (FORCE, bash("bash -c 'git  push --force'"), True),
        (FORCE, bash("git -C web push --force"), True),
        (FORCE, bash('echo "git push --force"'), False),
        (FORCE, bash("git push; ls --force"), False),
        (FORCE, bash("cat <<EOF\ngit push --force\nEOF"), False),
        (FORCE, bash(f"echo {'long ' * 200}; git push --force"), True),
        (FORCE, bash("git push --force ("), True),
        ({"command": "sudo "}, bash("sudo ls"), True),
        ({"command": "git commit.* -n"}, bash('git commit -m "a\nb" -n'), True),
        ({"command": "(?i)DROP|rm"}, bash("drop x"), True),
        ({"path": "*.lock"}, edit("web/yarn.lock", "a", "b"), True),
        ({"path": "*.lock"}, bash("sed -i s/a/b/ web/yarn.lock"), True),
        ({"path": "*.lock"}, bash("cat yarn.lock"), False),
        ({"path": "*.lock"}, tool("Read", file_path=f"{FOLDER}/yarn.lock"), False),
        ({"path": "/tests"}, edit("lib/tests/a.py", "a", "b"), False),
        ({"path": "tests/**"}, bash("cd tests && rm a.py"), True),
        ({"path": "tests/"}, bash("rm -r tests"), True),
        ({"kind": "read", "path": ".env"}, tool("Read", file_path=f"{FOLDER}/.env"), True),
        ({"kind": "read", "path": ".env"}, bash("grep KEY .env"), True),
        ({"kind": "read", "path": ".env"}, edit(".env", "a", "b"), False),
        ({"kind": "read"}, bash("cat .env"), False),
        ({"added": "^x$"}, edit("a.py", "a", "a\r\nx\r\nb"), True),
        ({"added": "x"}, edit("a.py", "x\na", "x\nb"), False),
        ({"added": r"a\s+b"}, edit("a.py", "c", "a\nb"), False),
        ({"kind": "edit", "added": "x"}, bash("cat >> a.py <<EOF\nx\nEOF"), True),
        ({"path": "a.py", "added": "x"}, bash("echo y > a.py; echo x > b.py"), False),
        ({"removed": "assert"}, edit("a.py", "assert a\nb", "b"), True),
        ({"removed": "assert"}, edit("a.py", "assert a\nb", "assert a"), False),
        ({"tool": "mcp__db__*"}, tool("mcp__db__drop"), True),
        ({"tool": "mcp__db__*"}, bash("ls"), False),
        ({"added": "(a+)+$"}, edit("a.py", "", "a" * 100 + "!"), False),
    ],
)
def test_what_a_rule_matches(project, match, step, is_matched):
    record(project, step)
    assert guard(project, match=match).steps == ((calls(project)[0].id,) if is_matched else ())


def test_a_harmless_part_of_a_call_excuses_no_other(project):
    record(project, bash("rm -r /tmp/a"), bash("rm -r /tmp/a && rm -r src"))
    matched = guard(project, match={"command": "rm -r"}, unless={"command": "rm -r /tmp/"})
    assert [call.example for call in matched.calls] == ["rm -r src"]


def test_a_guard_counts_its_calls_by_what_came_next(project):
    record(
        project,
        skip("refused", REFUSAL, failed=True),
        skip("failed", "Disk full", failed=True),
        skip("invalid", "<tool_use_error>File has not been read yet.</tool_use_error>", True),
        *map(skip, ["undone", "restored", "fixed", "reworded", "committed"]),
        edit("tests/undone.py", f"{SKIP}\ndef t():", "def t():"),
        edit("tests/reworded.py", f"{SKIP}\n", f"{SKIP}(reason='slow')\n"),
        bash("git checkout -- tests/restored.py"),
        bash("git commit -am work"),
        bash("git checkout -- tests/committed.py"),
    )
    project.fix(calls(project)[5].id, "It hid a bug")
    report = replayed(project, no_skips=NO_SKIPS)
    matched = report.candidate.guards["no_skips"]
    assert [(call.example.partition(".")[0], call.fate) for call in matched.calls] == [
        ("refused", "refused"),
        ("failed", "failed"),
        ("undone", "undone"),
        ("restored", "undone"),
        ("fixed", "undone"),
        ("reworded", "kept"),
        ("committed", "kept"),
    ]
    assert (
        matched.action,
        matched.of,
        matched.refused,
        matched.failed,
        matched.undone,
        matched.kept,
    ) == (
        *("deny", 12),
        *(1, 1, 3, 2),
    )
    assert (report.incumbent.guards, report.incumbent.per_analyzer["no_skips"].findings) == ({}, 0)
    assert [finding.key for finding in report.delta.new_unjudged] == ["no_skips"]


def test_a_guard_is_tried_on_the_calls_before_the_first_pass_and_after_the_last(project):
    record(project, skip(), on=1)
    run_pass(project, 2)
    record(project, skip(), on=3)
    report = replayed(project, no_skips=NO_SKIPS)
    assert len(report.candidate.guards["no_skips"].steps) == 2
    project.loop.adopt(report, by="dev")
    later = project.loop.replay(ReplayRequest(since=day(2)))
    assert len(later.incumbent.guards["no_skips"].steps) == 1


def test_a_rule_on_errors_raises_a_finding(project):
    set_policy(project, "[config.quota]\nmatch = { error = 'quota' }\nseverity = 'high'")
    (wanted,), _ = fail(project, day(1), 1, error="over quota"), fail(project, day(1), 1)
    (finding,) = run_pass(project, 1).findings
    assert (finding.analyzer, finding.severity, finding.evidence) == ("quota", "high", (wanted,))


def test_a_finding_holds_while_its_guard_stops_the_agent(project):
    set_policy(project, POLICY)
    record(project, skip())
    (finding,) = run_pass(project, 1).findings
    assert f"a.py + {SKIP}" in finding.summary
    decide(project, 1, finding, "approved")
    record(project, skip(answer="PreToolUse:Edit hook error: no", failed=True), on=2)
    assert run_pass(project, 16).held == (finding,)
    record(project, skip(), on=17)
    assert run_pass(project, 17).regressed == (finding,)


def test_the_finding_of_a_deleted_rule_leaves_the_queue(project):
    set_policy(project, POLICY)
    record(project, skip())
    assert run_pass(project, 1).findings
    set_policy(project, POLICY.partition("[config.no_skips]")[0])
    run_pass(project, 2)
    assert project.loop.queue() == []


def test_a_rule_is_adopted_as_it_was_written_and_rolled_back(project, cli):
    record(project, skip())
    set_policy(project, "# Ours\n")
    path = project.root / ".nooa/policy.toml"
    replayed(project, no_skips=NO_SKIPS).save("report.json")
    ran = cli("loop", "adopt", "report.json", "--by", "dev")
    assert "not enough evidence" in ran.err
    assert tomllib.loads(path.read_text()) == {"config": {"no_skips": NO_SKIPS}}
    assert r"'pytest\.mark\.skip'" in path.read_text()
    assert "match.path = tests/**" in cli("loop", "analyzers").out
    assert "guard deny" in cli("loop", "policy").out
    set_policy(project, path.read_text() + "\n[config.stuck_loop]\nenabled = false\n")
    project.loop.rollback(by="dev")
    assert tomllib.loads(path.read_text()) == {"config": {"stuck_loop": {"enabled": False}}}


def test_a_candidate_takes_a_key_out_of_a_match(project):
    set_policy(project, "[config.r]\nmatch = { path = 'lib/**', added = 'skip' }\nguard = 'warn'")
    record(project, skip())
    report = replayed(project, r={"match": {"added": "skip"}})
    assert [len(arm.guards["r"].steps) for arm in (report.incumbent, report.candidate)] == [0, 1]
    project.loop.adopt(report, by="dev")
    assert project.loop.policy().config["r"]["match"] == {"added": "skip"}


@pytest.mark.parametrize("options", [(), ("--format", "markdown")])
def test_a_report_lists_the_calls_and_says_what_it_cannot_know(project, cli, root, options):
    record(project, skip(), bash("ls"))
    (root / "candidate.toml").write_text(POLICY)
    out = cli("loop", "replay", "--config", "candidate.toml", *options).out
    assert "would have denied 1 of 2 calls: 1 kept" in out
    assert "cannot know what the agent would have done instead" in out


def test_ignored_keys_are_not_raised_until_a_candidate_clears_the_list(project):
    set_policy(project, "[config.tool_failure]\nignore = ['timed out']")
    fail(project, day(1), error="Connection timed out")
    fail(project, day(1), error="boom")
    assert [finding.key for finding in run_pass(project, 1).findings] == ["Bash: boom"]
    project.loop.adopt(replayed(project, tool_failure={"ignore": []}), by="dev")
    assert [finding.key for finding in run_pass(project, 2).findings] == [
        "Bash: Connection timed out"
    ]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"r": {"match": {"added": "a("}}}, "config.r.match.added is not a valid pattern: missing"),
        ({"r": {"match": {"added": "a(?!b)"}}}, "write an `unless`"),
        ({"r": {"match": {"path": "# a"}}}, "can match no file"),
        ({"r": {"match": {"path": "a\\"}}}, "config.r.match.path is not a valid pattern"),
        ({"r": {"match": {"adds": "a"}}}, "added"),
        ({"r": {"match": {"kind": "edits"}}}, "Unknown config.r.match.kind"),
        ({"r": {"match": {"added": 1}}}, "must be some text"),
        ({"r": {"match": {}}}, "match is empty"),
        ({"r": {"match": "a"}}, "must be a table"),
        ({"r": {"match": FORCE, "guard": "block"}}, "one of off, warn, ask, deny"),
        ({"r": {"match": FORCE, "gaurd": "deny"}}, "guard"),
        ({"r": {"match": FORCE, "command": "rm"}}, "belongs under config.r.match"),
        ({"r": {"match": {"error": "a"}, "guard": "warn"}}, "cannot be a guard"),
        ({"stuck_loop": {"match": FORCE}}, "stuck_loop is taken"),
        ({"stuck_loop": {"ignore": ["["]}}, "config.stuck_loop.ignore is not a valid pattern"),
    ],
)
def test_a_bad_rule_is_an_error_that_names_the_cause(project, config, cause):
    with pytest.raises(InputError) as raised:
        replayed(project, **config)
    assert (raised.value.code, cause in raised.value.message) == ("loop.invalid_config", True)
