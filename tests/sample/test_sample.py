"""The sample's files, commits and transcripts tell one story, the same on every machine."""

import re
import subprocess
import sys
import time
from datetime import datetime, timedelta

import pytest

from replay_tui.sample import write_sample
from tests.tui.support import explore, screen_text


def git_in(folder, *arguments):
    return subprocess.check_output(["git", *arguments], cwd=folder, text=True).splitlines()


def test_it_has_a_merged_branch_and_an_open_one_in_a_worktree(sample, root):
    assert git_in(root, "branch", "--merged") == ["* main", "  receipts"]
    assert git_in(root, "branch", "--no-merged") == ["+ refunds"]
    assert git_in(root, "status", "--short") == []
    assert git_in(root / ".worktrees/refunds", "status", "--short", "--branch") == [
        "## refunds",
        " M src/refund.py",
        " M tests/test_refund.py",
    ]
    assert git_in(root, "fsck", "--strict", "--no-dangling") == []


def test_each_commit_that_a_step_printed_was_made_during_it_of_what_the_run_wrote(sample, root):
    snapshot, written, commits = sample.snapshot(), {}, 0
    for step in snapshot.nodes():
        if not step.is_action:
            continue
        action = snapshot.action(step.id)
        written.setdefault(step.run, {}).update({edit.path: edit.new for edit in action.edits})
        if printed := re.match(r"\[\w+ (\w{7})\]", action.output):
            commits += 1
            [seconds] = git_in(root, "show", "--no-patch", "--format=%ct", printed[1])
            delay = datetime.fromtimestamp(int(seconds)).astimezone() - step.created_at
            assert timedelta(0) <= delay <= timedelta(seconds=1)
            for path, text in written.pop(step.run).items():
                assert text.strip() in "\n".join(git_in(root, "show", f"{printed[1]}:{path}"))
    assert commits == 9


@pytest.mark.parametrize(
    ("checkout", "last_check", "outcome"),
    [(".", "d817:8", "3 passed"), (".worktrees/refunds", "38d4:7", "1 failed")],
)
def test_the_shops_tests_end_as_its_transcripts_say(sample, root, checkout, last_check, outcome):
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-q"]
    done = subprocess.run(command, cwd=root / checkout, env=environment, capture_output=True)
    assert outcome in done.stdout.decode()
    assert outcome in sample.show(last_check).node.label


def test_the_users_git_settings_and_time_zone_change_nothing(sample, root, tmp_path, monkeypatch):
    hook = tmp_path / "home/hooks/post-checkout"
    hook.parent.mkdir()
    hook.write_text(f"#!/bin/sh\ntouch {tmp_path}/hooked\n")
    hook.chmod(0o755)
    (tmp_path / "home/.gitconfig").write_text(
        f"[core]\nautocrlf = true\nhooksPath = {hook.parent}\n[commit]\ngpgSign = true\n"
    )
    with monkeypatch.context() as changed:
        changed.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
        changed.setenv("GIT_DEFAULT_HASH", "sha256")
        changed.setenv("GIT_AUTHOR_NAME", "someone")
        changed.setenv("TZ", "JST-9")
        time.tzset()
        other = write_sample(tmp_path / "other").root
    time.tzset()
    assert git_in(other, "show-ref") == git_in(root, "show-ref")
    assert b"\r" not in (other / ".worktrees/refunds/README.md").read_bytes()
    assert not (tmp_path / "hooked").exists()
    assert not (tmp_path / "elsewhere").exists()


async def test_without_git_it_opens_with_the_same_history(sample, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    bare = write_sample(tmp_path / "bare")
    assert not (bare.root / ".git").exists()
    assert [run.to_json() for run in bare.runs()] == [run.to_json() for run in sample.runs()]
    async with explore(bare) as pilot:
        assert "Add discount codes" in screen_text(pilot)


def test_one_commit_is_left_to_record_as_a_fix(sample):
    [suggestion] = sample.triage.suggest().suggestions
    assert suggestion.commit.subject.startswith("Fix the cent")
