"""Commits and the runs, prompts and steps behind them."""

import json
import shutil

import pytest

from replay_tui import Project
from tests.blame.support import CART, RATE, Team, add_rate, overwrite
from tests.impact.support import without_file_contents
from tests.support import day, every_byte, git, import_session, session

TAX = "def tax_on(amount):\n    return amount * TAX_RATES[current_region()]\n"


def add_tax(run):
    run.create("tax.py", TAX)


def shares(project, revision):
    """By run: how it is known, and its added and removed lines."""
    return {run.id: tuple(vars(run.share).values()) for run in project.show_commit(revision).runs}


def commits(project, run):
    return list(next(each for each in project.runs() if each.id == run.id).commits)


def content(added, removed=0):
    return ("content",), added, removed


def test_a_commit_shows_its_runs_and_prompts_with_their_lines(team, cli):
    def work(run):
        add_rate(run)
        run.prompt("Now the tax")
        with run.agent("Tax", "Write tax.py", "Done."):
            add_tax(run)

    run = team.agent("rate", work)
    commit = team.commit("Add rates")
    shown = cli.json("show", commit[:7])
    [only] = shown["runs"]
    assert (shown["commit"], only["id"], only["lines_added"]) == (commit, run.id, 8)
    prompts = [(each["text"], each["lines_added"]) for each in only["prompts"]]
    assert prompts == [("Do the rate work", 6), ("Now the tax", 2)]
    assert "+2 −0  Now the tax" in cli("show", "HEAD").out
    assert all(each["commits"] == [commit] for each in cli.json("runs")["runs"])


def test_a_step_shows_only_the_commit_that_holds_its_lines(team, cli):
    run = team.agent("rate", lambda run: (add_rate(run), add_tax(run)))
    (team.root / "tax.py").unlink()
    commit = team.commit("Add the rate")
    [link] = cli.json("show", f"{run.id}:2")["commits"]
    assert (link["commit"], link["known_by"], link["lines_added"]) == (commit, ["content"], 6)
    assert f"{commit[:8]} Add the rate  +6 −0 by content" in cli("show", f"{run.id}:2").out
    assert [cli.json("show", f"{run.id}:{n}")["commits"] for n in (1, 3)] == [[], []]


def test_a_squash_is_linked_to_every_run_and_a_merge_shows_what_it_brought(team, project):
    git("switch", "--quiet", "--create", "work")
    rate = team.agent("rate", add_rate)
    first = team.commit()
    tax = team.agent("tax", add_tax)
    team.commit()
    git("switch", "--quiet", "--create", "merged", "main")
    git("merge", "--quiet", "--no-ff", "--no-edit", "work")
    git("switch", "--quiet", "main")
    git("merge", "--squash", "work")
    squash = team.commit()
    assert shares(project, squash) == {rate.id: content(6), tax.id: content(2)}
    assert shares(project, "merged") == shares(project, squash)
    assert commits(project, rate) == [first, squash]
    git("branch", "-D", "work", "merged")
    assert commits(project, rate) == [squash]


def test_a_formatter_breaks_no_link_and_makes_none(team, project):
    run = team.agent("rate", add_rate)
    team.replace("cart.py", "percent / 100", "percent/100")
    commit = team.commit()
    team.replace("cart.py", "percent/100", "percent / 100")
    team.commit()
    git("mv", "cart.py", "basket.py")
    team.commit()
    assert commits(project, run) == [commit]


def test_a_step_after_the_commit_did_not_write_it(team, project):
    team.write("tax.py", TAX)
    team.commit()
    (team.root / "tax.py").unlink()
    assert commits(project, team.agent("late", add_tax)) == []


def test_a_person_who_repeats_a_line_is_not_taken_for_the_run(team, project):
    run = team.agent("rate", add_rate)
    commit = team.commit()
    team.replace(
        "cart.py", "    return subtotal", "    if code not in KNOWN_COUPONS:\n        pass"
    )
    team.commit()
    assert commits(project, run) == [commit]


def test_a_change_that_only_removes_lines_is_linked(team, project):
    line = "    subtotal = sum(item.price for item in items)\n"
    run = team.agent("trim", lambda run: run.edit("cart.py", line, ""))
    assert shares(project, team.commit()) == {run.id: content(0, 1)}


def test_an_edit_inside_a_line_is_linked_without_the_recorded_file(project):
    team = Team(project, without_file_contents)
    team.write("cart.py", CART)
    team.commit()
    run = team.agent("net", lambda run: run.edit("cart.py", "item.price", "item.net_price"))
    assert shares(project, team.commit()) == {run.id: content(1, 1)}


def test_rewriting_a_file_counts_only_what_the_commit_gained(team, project):
    run = team.agent("all", lambda r: overwrite(r, "cart.py", RATE + CART, records_the_file=False))
    assert shares(project, team.commit()) == {run.id: content(4)}


@pytest.mark.parametrize(
    "command",
    [
        f"cat >> cart.py <<'END'\n{RATE}END",
        f"python3 - <<'END'\nopen('cart.py', 'a').write('''{RATE}''')\nEND",
    ],
    ids=["here document", "script"],
)
def test_edits_through_the_shell_count(team, project, command):
    run = team.agent("shell", lambda run: run.bash(command))
    team.write("cart.py", CART + RATE)
    commit = team.commit()
    assert shares(project, commit) == {run.id: content(4)}
    assert [link.commit for link in project.commits_of_step(f"{run.id}:2")] == [commit]


def test_a_file_is_followed_to_the_name_under_which_it_was_committed(team, project):
    run = team.agent("tax", add_tax)
    team.agent("move", lambda run: run.bash("mv tax.py './-sales tâx.py'"))
    (team.root / "tax.py").rename(team.root / "-sales tâx.py")
    commit = team.commit()
    assert [link.commit for link in project.commits_of_step(f"{run.id}:2")] == [commit]


def test_the_hash_that_git_printed_links_the_run_that_committed(team, project):
    writer = team.agent("rate", add_rate)
    commit = team.commit()
    committer = session("committer", day(2, hour=12))
    committer.bash("git commit -am Work", f"[main {commit[:7]}] Work\n 1 file changed")
    committer.bash("cat notes.txt", f"[main {commit[:7]}] Work")
    import_session(project, committer)
    assert shares(project, commit) == {writer.id: content(6), committer.id: (("output",), 0, 0)}
    assert commits(project, committer) == [commit]
    assert [len(project.commits_of_step(f"{committer.id}:{n}")) for n in (1, 2)] == [1, 0]


@pytest.mark.parametrize(
    ("ref", "folder"),
    [("refs/heads/entire/checkpoints/v1", "ab/cd12/0"), ("refs/entire/checkpoints/12/abcd12", "0")],
)
def test_a_trailer_links_the_runs_of_its_checkpoint(team, project, ref, folder):
    run = team.agent("talk", lambda run: run.say("Nothing to do."))
    team.write("notes.txt", "By hand\n")
    commit = team.commit("Squash\n\n    Entire-Checkpoint: abcd12\n\nMore words")
    assert "No imported run" in project.show_commit(commit).notes[0]
    git("switch", "--quiet", "--orphan", "scratch")
    about = {"checkpoint_id": "abcd12", "session_id": run.id}
    team.write(f"{folder}/metadata.json", json.dumps(about))
    team.write("other/metadata.json", "[broken")
    git("update-ref", ref, team.commit("Checkpoint\n\nEntire-Checkpoint: abcd12"))
    git("switch", "--quiet", "main")
    git("branch", "-D", "scratch")
    assert shares(project, commit) == {run.id: (("trailer",), 0, 0)}
    assert commits(project, run) == [commit]


def test_search_finds_the_runs_behind_a_commit(team, project):
    rate = team.agent("rate", add_rate)
    team.commit()
    team.agent("tax", add_tax)
    team.commit()
    assert {match.run for match in project.search("commit:HEAD~1")} == {rate.id}
    assert project.search("commit:HEAD~2") == []


def test_a_node_wins_over_a_commit_and_a_revision_is_no_option(team, project, cli):
    project.add("main")
    assert cli.json("show", "main")["node"]["label"] == "main"
    assert cli.json("show", "main^0")["subject"] == "Start"
    for name in ("nowhere", "--all", "--output=written"):
        assert cli("show", "--", name).code == 2
        assert cli("search", "--", f"commit:{name}").code == 2
    assert not (team.root / "written").exists()


def test_no_program_of_the_repository_is_run(team, project, tmp_path):
    team.write(".gitattributes", "*.py diff=own filter=own\n")
    run = team.agent("rate", add_rate)
    commit = team.commit()
    for setting in ("diff.external", "diff.own.command", "diff.own.textconv", "filter.own.clean"):
        git("config", setting, f"touch {tmp_path / 'ran'}; cat")
    assert commits(project, run) == [commit]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_clone_that_lacks_the_change_says_so_and_fetches_nothing(team, cli, tmp_path, option):
    run = team.agent("rate", add_rate)
    team.commit()
    git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path / "clone"
    git("clone", "--quiet", option, team.root.as_uri(), str(clone))
    shutil.copytree(team.root / ".nooa", clone / ".nooa")
    before, view = every_byte(clone / ".git"), Project(clone).show_commit("HEAD")
    assert (view.runs, "lacks its change" in view.notes[0]) == ((), True)
    assert commits(Project(clone), run) == []
    team.write("later.txt", "Not fetched\n")
    assert "No commit is named" in cli.error("show", team.commit(), "--root", clone)[2]
    assert every_byte(clone / ".git") == before


def test_without_git_or_commits_nothing_is_linked(project, cli):
    run = session()
    add_tax(run)
    import_session(project, run)
    for _ in ("no repository", "no commits"):
        assert (commits(project, run), project.commits_of_step(f"{run.id}:1")) == ([], [])
        assert cli.error("show", "HEAD")[1] == "replay.not_found"
        git("init", "--quiet")


def test_a_project_in_a_folder_of_its_repository(root):
    git("init", "--quiet")
    (root / "app").mkdir()
    team = Team(Project(root / "app"))
    run = team.agent("tax", add_tax)
    commit = team.commit()
    assert commits(team.project, run) == [commit]


def test_the_cache_changes_no_answer_and_keeps_nothing_of_a_forgotten_run(team, project):
    team.write("tax.py", TAX)
    team.commit()
    assert shares(project, "HEAD") == {}
    run = session("imported late", day(1, hour=12))
    add_tax(run)
    import_session(project, run)
    assert shares(project, "HEAD") == shares(project, "HEAD") == {run.id: content(2)}
    cache = team.root / ".nooa/cache"
    assert run.id.encode() in every_byte(cache)["commits.runs"]
    project.forget(run.id, confirm=True)
    assert shares(project, "HEAD") == {}
    assert not any(run.id.encode() in data for data in every_byte(cache).values())


def test_listing_runs_as_text_or_in_groups_links_nothing(team, cli):
    team.agent("rate", add_rate)
    team.commit()
    cli("runs"), cli.json("runs", "--by", "day"), cli.json("digest")
    assert not (team.root / ".nooa/cache/commits.runs").exists()
