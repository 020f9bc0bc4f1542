import json
import tomllib

import pytest

from tests.loop.support import candidate, eight_days, fail, run_pass, set_policy
from tests.support import day, every_byte

COMMENTED = "# Ours.\n[config.tool_failure]\nparams = { min_count = 3, window = '30d' }  # tuned\n"


@pytest.fixture
def saved(project, root):
    eight_days(project)
    project.loop.replay(candidate(min_count=5)).save(root / "report.json")
    return root / "report.json"


def min_count(cli):
    return cli.json("loop", "policy")["policy"]["config"]["tool_failure"]["params"]["min_count"]


@pytest.mark.parametrize(
    "text",
    [
        None,
        COMMENTED,
        COMMENTED.replace("\n", "\r\n"),
        "config.tool_failure.enabled = true  # tuned\n",
        "config.stuck_loop.enabled = true  # tuned\nconfig.edit_thrash.enabled = true\n",
        "config = { stuck_loop = { enabled = true } }  # tuned",
        "[config.tool_failure.params]\n# tuned\nmin_rate = 0.0\n[config.stuck_loop]\n",
        '{"config": {"tool_failure": {"enabled": true}}}',
    ],
)
def test_adopting_keeps_comments_and_rolling_back_restores_the_file(
    project, saved, cli, root, text
):
    path = root / ".nooa/policy.toml"
    if text is not None:
        path.write_bytes(text.encode())
    event = cli.json("loop", "adopt", saved, "--by", "dev")["event"]
    assert (event["actor"], event["data"]["report_id"]) == (
        "dev",
        json.loads(saved.read_text())["report_id"],
    )
    assert min_count(cli) == 5
    assert ("# tuned" in path.read_text()) == ("# tuned" in (text or ""))
    cli.json("loop", "rollback", "--by", "dev")
    assert (path.read_bytes().decode() if path.exists() else None) == text
    assert [e["action"] for e in cli.json("loop", "policy")["policy"]["history"]] == [
        "adopt",
        "rollback",
    ]
    assert cli.error("loop", "rollback", "--by", "dev")[0] == 2


@pytest.mark.parametrize(
    "change", ["verdict", "field", "resealed", "policy", "review", "late step"]
)
def test_an_edited_or_stale_report_is_refused(project, saved, cli, change):
    report = project.loop.replay(candidate("1d", min_count=5))
    content = report.to_json()
    if change in ("verdict", "field"):
        content |= {"verdict": "better"} if change == "verdict" else {"extra": 1}
    elif change == "resealed":
        content = report.model_copy(update={"verdict": "better"}).sealed().to_json()
    elif change == "policy":
        set_policy(project, "[config.stuck_loop]\nenabled = false\n")
    elif change == "review":
        project.loop.review(project.loop.decided()[0].id, "rejected")
    else:
        fail(project, day(2), tool="late")
    saved.write_text(json.dumps(content))
    assert cli.error("loop", "adopt", saved, "--by", "dev")[:2] == (2, "loop.stale_report")
    assert min_count(cli) == 3


def test_what_happens_after_its_window_does_not_make_a_report_stale(project, saved, cli):
    fail(project, day(12))
    run_pass(project, 12)
    cli.json("loop", "adopt", saved, "--by", "dev")


def test_a_crash_between_the_two_writes_leaves_the_old_policy_and_a_record(saved, cli, monkeypatch):
    def crash(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("replay_tui.loop.policy.adoption.write_policy_text", crash)
        assert cli("loop", "adopt", saved, "--by", "dev").code == 130
    policy = cli.json("loop", "policy")["policy"]
    assert (min_count(cli), len(policy["history"]), policy["is_as_recorded"]) == (3, 1, False)
    cli.json("loop", "adopt", saved, "--by", "dev")
    assert min_count(cli) == 5


def test_an_edit_by_hand_is_noted_once_and_survives_a_rollback(project, saved, cli, root):
    cli.json("loop", "adopt", saved, "--by", "dev")
    path = root / ".nooa/policy.toml"
    path.write_text(path.read_text() + "\n[config.stuck_loop]\nenabled = false\n")
    assert "stuck_loop.enabled true → false" in cli.json("loop", "run")["policy_change"]
    assert cli.json("loop", "run")["policy_change"] is None
    cli.json("loop", "rollback", "--by", "dev")
    assert min_count(cli) == 3
    assert tomllib.loads(path.read_text())["config"]["stuck_loop"] == {"enabled": False}


def test_the_report_as_markdown(project, saved, cli, root):
    (root / "c.toml").write_text("[config.tool_failure.params]\nmin_count = 5\n")
    text = cli("loop", "replay", "--config", "c.toml", "--format", "markdown").out
    assert text.startswith("## Mixed: the candidate avoids 5 rejected findings and loses 1")
    assert "| tool_failure | 8 → **2** | 3 → **2** | 5 → **0** |" in text
    assert "| **LOST** | Feb 8 | tool8 failed 3 times: boom | approved |" in text


def test_a_broken_file_can_be_rolled_back_and_a_value_set_since_stays(saved, cli, root):
    path = root / ".nooa/policy.toml"
    for text, expected in (("[broken", 3), ("config.tool_failure.params.min_count = 8", 8)):
        cli.json("loop", "adopt", saved, "--by", "dev")
        path.write_text(text)
        assert cli.json("loop", "rollback", "--by", "dev")["event"]["data"]["text_before"] == text
        assert min_count(cli) == expected


def test_a_report_never_replaces_the_store_or_a_file_that_a_candidate_names(saved, cli, root):
    (root / "notes.txt").write_text("mine")
    (root / "c.toml").write_text('out = "notes.txt"')
    before = every_byte(root)
    for flags in ([], ["--out", ".nooa/ledger.jsonl"]):
        assert cli.error("loop", "replay", "--config", "c.toml", *flags)[0] == 2
    assert every_byte(root) == before
