"""`blame`: its answer's form, and the files and repositories that it may be given."""

import shutil

import pytest

from replay_tui import Project
from tests.blame.support import CART, RATE, Team, add_rate
from tests.support import git


def test_a_line_has_its_commit_its_step_and_the_request_behind_it(team, cli):
    run = team.agent("rate", add_rate)
    commit = team.commit()
    answer = cli.json("blame", "cart.py:1")
    [line], [(step, origin)] = answer["lines"], answer["steps"].items()
    assert {name: line[name] for name in ("line", "text", "commit", "step", "match")} == {
        "line": 1,
        "text": "def coupon_rate(code):",
        "commit": commit,
        "step": step,
        "match": "exact",
    }
    assert (origin["run"], origin["prompt"], origin["said"]) == (
        run.id,
        "Do the rate work",
        "The total needs a rate.",
    )
    assert "Why   The total needs a rate." in cli("blame", "cart.py:1").out


def test_commits_are_those_of_git_blame_and_an_uncommitted_line_has_none(team, cli):
    first = git("rev-parse", "HEAD").strip()
    team.write("cart.py", "import os\n" + CART)
    assert [line["commit"] for line in cli.json("blame", "cart.py")["lines"]] == [
        None,
        *[first] * 3,
    ]


def test_a_long_file_keeps_its_commits_between_two_uncommitted_changes(team):
    lines = [f"value_{number} = {number}\n" for number in range(5000)]
    team.write("long.py", "".join(lines))
    commit = team.commit()
    team.write("long.py", "".join(["first\n", *lines[1:-1], "last\n"]))
    commits = [line.commit for line in team.project.blame_lines("long.py").lines]
    assert commits == [None, *[commit] * 4998, None]


@pytest.mark.parametrize("name", ["my cart.py", "-cart.py", "kör*b.py", 'a"b.py', "sub/c:art.py"])
def test_any_name_is_a_path(team, cli, name):
    team.agent("new", lambda run: run.create(name, RATE))
    commit = team.commit()
    for options in ([], ["--rev", "HEAD"]):
        ran = cli("blame", *options, "--", name)
        assert (ran.code, ran.out.count(commit[:8])) == (0, 4)
    assert team.writers(name) == ["new"] * 4


def test_windows_line_ends_are_no_difference(team):
    team.agent("rate", add_rate)
    team.commit()
    team.replace("cart.py", "\n", "\r\n")
    assert team.writers("cart.py:1-2") == ["rate"] * 2


def test_a_project_in_a_folder_of_its_repository(project, root):
    team = Team(project)
    shutil.move(root / ".git", root.parent / ".git")
    (root / ".nooa").mkdir()
    team.agent("new", lambda run: run.create("cart.py", RATE))
    commit = team.commit()
    assert team.writers("cart.py", "HEAD") == ["new"] * 4
    assert {line.commit for line in project.blame_lines("cart.py").lines} == {commit}


def test_without_a_repository_lines_are_matched_by_text(team, root, cli):
    team.agent("rate", add_rate)
    shutil.rmtree(root / ".git")
    assert team.writers("cart.py:1") == ["rate"]
    assert "no git repository" in cli("blame", "cart.py").err
    assert "needs git" in cli.error("blame", "cart.py", "--rev", "HEAD")[2]


def test_without_the_git_program_lines_are_matched_by_text(team, monkeypatch):
    team.agent("rate", add_rate)
    monkeypatch.setenv("PATH", "")
    assert team.writers("cart.py:1") == ["rate"]


def test_before_the_first_commit(project, cli):
    team = Team(project)
    team.agent("new", lambda run: run.create("cart.py", RATE))
    assert team.writers("cart.py") == ["new"] * 4
    assert "no commits yet" in cli.error("blame", "cart.py", "--rev", "HEAD")[2]


def test_a_shallow_clone_says_what_it_lacks(team, root, tmp_path, cli):
    team.agent("rate", add_rate)
    team.commit()
    git("clone", "--quiet", "--depth=1", root.as_uri(), str(tmp_path / "shallow"))
    shutil.copytree(root / ".nooa", tmp_path / "shallow" / ".nooa")
    found = Project(tmp_path / "shallow").blame_lines("cart.py")
    assert [bool(line.step) for line in found.lines] == [True] * 6 + [False] * 3
    assert "shallow" in found.notes[0]
    error = cli.error("blame", "cart.py", "--rev", "HEAD^", "--root", tmp_path / "shallow")
    assert "--unshallow" in error[2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.py"], "not a file in the project"),
        (["../home/secret.py"], "not a file in the project"),
        (["absent.py", "--rev", "HEAD"], "not a file in commit"),
        (["cart.py", "--rev", "nowhere"], "No commit is named 'nowhere'"),
        (["cart.py", "--rev=--output=leak"], "No commit is named"),
        (["cart.py:4"], "has 3 lines, so it has no line 4"),
        (["cart.py:3-2"], "end before they begin"),
        (["logo.png"], "binary"),
        (["dump.sql"], "too large"),
    ],
)
def test_what_cannot_be_blamed_is_refused_with_the_cause(team, root, cli, arguments, cause):
    (root / "logo.png").write_bytes(b"\x89PNG\0\0")
    (root / "dump.sql").write_text("INSERT 1;\n" * 500_000)
    (root.parent / "home" / "secret.py").write_text("x\n")
    assert cause in cli.error("blame", *arguments)[2]
    assert not (root / "leak").exists()


def test_no_program_that_the_repository_names_is_run(team, root):
    team.write(".gitattributes", "*.py diff=own filter=own\n")
    team.commit()
    for setting in ("diff.own.textconv", "diff.own.command", "filter.own.clean", "core.fsmonitor"):
        git("config", setting, f"touch {root / 'ran'}; cat")
    git("config", "blame.ignoreRevsFile", "absent")
    team.replace("cart.py", "subtotal\n", "subtotal + 0\n")
    for rev in (None, "HEAD"):
        found = team.project.blame_lines("cart.py", rev=rev)
        assert (found.notes, bool(found.lines[0].commit)) == ((), True)
    assert not (root / "ran").exists()


def test_a_files_text_cannot_steer_the_terminal(team, cli):
    team.write("cart.py", "print('\x1b]0;title\x07')\n")
    assert "\x1b" not in cli("blame", "cart.py").out


def test_a_forgotten_run_leaves_no_hash_of_its_lines(team, root):
    run = team.agent("rate", add_rate)
    team.write("coupons.py", RATE)
    assert team.writers("coupons.py") == ["rate moved"] * 4
    assert (root / ".nooa/cache/lines.runs").exists()
    team.project.forget(run.id, confirm=True)
    assert not (root / ".nooa/cache/lines.runs").exists()
    assert team.writers("coupons.py") == [None] * 4
