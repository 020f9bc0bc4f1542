"""`triage --suggest`, and recording or dismissing what it offers."""

from unittest.mock import patch

import pytest

from replay_tui.impact.triage.suggestions import looks_like_a_fix
from tests.blame.support import add_rate
from tests.impact.triage.support import mend_rate
from tests.support import git, import_session


def suggested(cli, *arguments):
    return [each["commit"] for each in cli.json("triage", "--suggest", *arguments)["suggestions"]]


def test_a_fix_of_a_steps_lines_is_suggested_and_nothing_is_recorded(shop, cli):
    shop.replace("cart.py", "total(items)", "total(items=())")
    shop.commit("Fix a line that a person wrote")
    shop.replace("cart.py", "return 0", "return 0.0")
    shop.commit("Use floats")
    commit = mend_rate(shop)
    [found] = cli.json("triage", "--suggest")["suggestions"]
    assert (found["commit"], found["subject"]) == (commit, "fix: rates are in thousandths")
    assert [shop.name_of(step) for step in found["steps"]] == ["rate"]
    assert cli.json("triage")["fixes"] == []


def test_a_recorded_commit_is_a_fix_without_its_own_steps(shop, cli):
    commit = mend_rate(shop)
    fix = cli.json("triage", "--suggest", commit[:8], "--record")
    node = fix["node"]
    assert (node["label"], node["meta"]["commit"]) == ("rates are in thousandths", commit)
    changes = cli.json("impact", node["fixOf"])["changes"]
    assert [shop.name_of(step) for step in changes] == ["price", "mend", "mend"]
    assert [shop.name_of(step) for step in fix["impact"]] == ["price"]
    assert suggested(cli) == []
    assert "recorded already" in cli.error("triage", "--suggest", commit, "--record")[2]

    after = cli.json("triage", node["id"], *fix["impact"], "--redo")
    assert [shop.name_of(item["id"]) for item in after["items"]] == ["price", "receipt"]


def test_the_commits_steps_are_left_out_in_the_other_modes_too(shop, cli):
    mend_rate(shop)
    [step] = cli.json("triage", "--suggest")["suggestions"][0]["steps"]
    own = set(cli.json("show", "HEAD")["runs"][0]["prompts"][0]["steps"])

    def listed(*flags):
        fix = cli.json("fix", step, "wrong", "--impact-from", "evidence", *flags)["node"]["id"]
        return {item["id"] for item in cli.json("triage", fix)["items"]}

    assert own & listed() and not own & listed("--commit", "HEAD")


def test_a_dismissal_lasts_until_it_is_taken_back_and_is_no_audit(shop, cli):
    commit = mend_rate(shop)
    cli.json("triage", "--suggest", "HEAD", "--dismiss")
    assert (suggested(cli), cli.json("memory", "list")["audits"]) == ([], [])
    cli.json("triage", "--suggest", "HEAD", "--undo")
    assert suggested(cli) == [commit]
    assert "not been dismissed" in cli.error("triage", "--suggest", "HEAD", "--undo")[2]
    assert shop.project.check() == []


def test_the_newest_come_first_and_a_limit_is_stated(shop, cli):
    older = mend_rate(shop)
    shop.replace("price.py", "(1 - ", "(1.0 - ")
    newer = shop.commit('Revert "Work"')
    assert suggested(cli) == [newer, older]
    assert (suggested(cli, f"{older}..HEAD"), suggested(cli, older)) == ([newer], [older])
    assert "the newest 1." in cli("triage", "--suggest", "--limit", "1").out
    assert "the newest" not in cli("triage", "--suggest", "--limit", "2").out


def test_code_comes_before_tests_however_many_lines_they_have(shop, cli):
    test = "def test_a_known_rate():\n    assert rate('A') == 0.1\n    assert rate('B') == 0.2\n"
    shop.agent("test", lambda run: run.create("tests/test_cart.py", test))
    shop.commit()
    shop.replace("tests/test_cart.py", "== 0.", "== 0.0")
    mend_rate(shop)
    [found] = shop.project.triage.suggest().suggestions
    assert [shop.name_of(step) for step in found.steps] == ["rate", "test"]


def test_a_run_that_is_imported_late_changes_a_cached_answer(team, cli):
    team.agent("other", lambda run: run.create("other.py", "ANSWER = 42\n"))
    with patch("tests.blame.support.import_session"):
        late = team.agent("rate", add_rate)
    team.commit()
    team.replace("cart.py", "/ 100", "/ 1000")
    commit = team.commit("Fix the rate")
    assert suggested(cli) == []
    import_session(team.project, late)
    assert suggested(cli) == [commit]


@pytest.mark.parametrize(
    ("subject", "is_fix"),
    [
        ("fix(cart): round first", True),
        ("SHOP-12: Fixed the total", True),
        ("Fix comment parsing", True),
        ("found a bug in the total", True),
        ("Add a prefix and a fixture", False),
        ("fixup! Add coupons", False),
        ("Fix typo in the cart", False),
        ("fix(docs): name the flag", False),
        ("feat: add a fix command", False),
    ],
)
def test_what_looks_like_a_fix(subject, is_fix):
    assert looks_like_a_fix(subject) == is_fix


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--suggest", "nowhere..HEAD"], "No commit is named"),
        (["--suggest", "--record"], "Name one commit"),
        (["--suggest", "HEAD", "--keep"], "one of --record"),
        (["--suggest", "HEAD", "--record"], "changes no line that a recorded step wrote"),
        (["--limit", "3"], "go with --suggest"),
    ],
)
def test_a_wrong_call_is_refused(team, cli, arguments, cause):
    assert cause in cli.error("triage", *arguments)[2]


def test_it_needs_a_repository_but_no_commit(project, cli):
    assert "needs git" in cli.error("triage", "--suggest")[2]
    git("init", "--quiet")
    assert suggested(cli) == []
