"""Where a step's change has gone, by git and by the transcripts."""

import pytest

from tests.blame.support import CART, Team, add_rate
from tests.impact.support import after_the_target
from tests.support import git, import_session


@pytest.fixture
def team(project):
    """An agent has added `coupon_rate` on the branch `coupons`, and nothing is committed."""
    team = Team(project)
    team.write("cart.py", CART)
    team.commit()
    git("switch", "--quiet", "--create", "coupons")
    team.target = f"{team.agent('rate', add_rate).id}:2"
    return team


def escapes(cli, target):
    found = cli.json("impact", target)["escapes"]
    return [(each["kind"], each["ref"], each["branch"], each["is_merged"]) for each in found]


def test_a_change_is_followed_from_its_commit_to_its_release(team, cli):
    assert escapes(cli, team.target) == []
    commit = team.commit("Add rates")
    assert escapes(cli, team.target) == [("commit", commit, "coupons", False)]
    git("update-ref", "refs/remotes/origin/coupons", commit)
    assert escapes(cli, team.target)[1:] == [("push", "origin/coupons", "coupons", None)]
    git("switch", "--quiet", "main")
    git("merge", "--quiet", "--no-ff", "coupons", "-m", "Merge pull request #7 from shop/coupons")
    git("commit", "--quiet", "--allow-empty", "--message", "Something else (#8)")
    git("tag", "backup")
    git("tag", "v1.2.0")
    assert escapes(cli, team.target) == [
        ("commit", commit, "main", True),
        ("push", "origin/coupons", "coupons", None),
        ("pull_request", "#7", "coupons", True),
        ("release", "v1.2.0", None, None),
    ]


def test_a_squashed_pull_request_is_found_by_its_lines(team, cli):
    first = team.commit("Add rates")
    git("switch", "--quiet", "main")
    git("merge", "--quiet", "--squash", "coupons")
    squashed = team.commit("Coupons (#12)")
    assert escapes(cli, team.target) == [
        ("commit", first, "coupons", False),
        ("commit", squashed, "main", True),
        ("pull_request", "#12", None, True),
    ]


def test_a_commit_that_both_tell_of_is_listed_once_with_its_step(team, cli):
    commit = team.commit("Add rates")
    run = team.agent("ship", lambda run: run.bash("git commit -a", f"[coupons {commit[:7]}] Add"))
    [found] = cli.json("impact", team.target)["escapes"]
    assert (found["ref"], team.project.show(found["step"]).node.run) == (commit, run.id)


def test_without_git_the_transcript_tells(project, cli):
    run = after_the_target()
    run.bash("git commit -am Rates", "[coupons 4be1a07] Rates\n 1 file changed")
    run.bash("git push", "To example.com:shop.git\n   1111111..4be1a07  coupons -> coupons")
    run.bash("gh pr create --fill", "https://example.com/shop/pull/7")
    run.edit("api.py", "return 0", "return coupon_rate(request)")
    run.bash("git commit -am Later", "[coupons 5ce2b18] Later\n 1 file changed")
    import_session(project, run)
    assert escapes(cli, "last:3") == [
        ("commit", "4be1a07", "coupons", None),
        ("push", "coupons", "coupons", None),
        ("pull_request", "https://example.com/shop/pull/7", None, None),
    ]


def test_blaming_its_uses_does_not_hide_a_step_from_its_commit(team, cli):
    commit = team.commit("Add rates")
    team.write("page.py", "import cart\nprint(cart.coupon_rate('TEA'))\n")
    assert escapes(cli, team.target) == [("commit", commit, "coupons", False)]
