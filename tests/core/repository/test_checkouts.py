"""Which checkout a run is in, and whether its edits are of this project's files."""

import shutil

import pytest

from replay_tui import Project
from tests.core.repository.support import (
    GAME,
    SHOP,
    checkouts,
    commit,
    import_at,
    repository,
    scripted,
    working_on,
    worktree,
    write_files,
    writers,
)
from tests.support import calls, git


@pytest.fixture(params=[repository, lambda root: write_files(root, SHOP)], ids=["git", "no git"])
def shop(request, project, root):
    request.param(root)
    return project


@pytest.mark.parametrize(
    ("top", "cwd", "checkout"),
    [
        ("/Users/ann/store", None, "/Users/ann/store"),
        ("/Users/ann/store", "/Users/ann/store/src", "/Users/ann/store"),
        ("/Users/ann/store", "/Users/ann/store/src/pay", "/Users/ann/store"),
        ("/Users/ann/store", "/Users/ann", "/Users/ann/store"),
        ("c:\\Users\\ann\\store", None, "C:/Users/ann/store"),
        ("C:\\Users\\ann\\store", "C:\\Users\\ann\\store\\src", "C:/Users/ann/store"),
        ("/ann/store/.claude/worktrees/x", None, "/ann/store/.claude/worktrees/x"),
        ("/ann/store/.claude/worktrees/x", "/ann/store", "/ann/store"),
        ("/ann/store/.worktrees/ann/fix", "/ann/store", "/ann/store/.worktrees/ann/fix"),
    ],
)
def test_a_run_on_another_machine_is_placed_by_its_files(shop, top, cwd, checkout):
    run = import_at(shop, working_on("ann", "src/cart.py", "src/pay/card.py"), top, cwd)
    assert writers(shop, "src/cart.py") == writers(shop, "src/pay/card.py") == [run.id]
    assert (checkouts(shop).of(run.id), checkouts(shop).is_elsewhere(run.id)) == (checkout, False)


@pytest.mark.parametrize("nested", [".claude/worktrees/x", ".worktrees/ann/fix", "trees/x"])
@pytest.mark.parametrize("is_started_there", [True, False])
def test_an_edit_in_a_nested_worktree_is_of_the_projects_file(
    project, root, nested, is_started_there
):
    top = worktree(repository(root), root / nested)
    run = working_on("ann", "src/cart.py")
    import_at(project, run, top, top / "src" if is_started_there else root)
    assert writers(project, "src/cart.py") == writers(project, f"{nested}/src/cart.py") == [run.id]
    if is_started_there or "worktrees" in nested:
        edit = calls(project)[1]
        assert (edit.label, edit.files) == ("Edit src/cart.py +1", ("src/cart.py",))


@pytest.mark.parametrize("nested", [".claude/worktrees/x", ".worktrees/x", ".worktrees/ann/fix"])
def test_a_deleted_worktree_is_still_a_checkout(shop, root, nested):
    inside = import_at(shop, working_on("in", "src/cart.py"), root / nested, root / nested / "src")
    outside = import_at(shop, working_on("out", "src/cart.py", number=2), root / nested, root)
    assert writers(shop, "src/cart.py") == [outside.id, inside.id]
    assert checkouts(shop).of(inside.id) == str(root / nested)


def test_a_run_in_a_worktree_whose_files_are_all_unknown_has_a_checkout(shop):
    top = "/ann/store/.worktrees/ann/fix"
    run = scripted("ann")
    run.create("notes/plan.txt", "Later.")
    import_at(shop, run, top)
    assert checkouts(shop).of(run.id) == top


def test_paths_that_were_stored_with_their_worktree_stay_as_recorded(shop, root, monkeypatch):
    top = root / ".claude/worktrees/x"
    run = working_on("ann", "src/cart.py")
    run.bash("sed -i s/total/cost/ src/tax.py")
    with monkeypatch.context() as as_in_the_first_release:
        writing = "replay_tui.importers.writing"
        as_in_the_first_release.setattr(f"{writing}.location.Locator.top_of", lambda *_: str(root))
        for module in (f"{writing}.describe", f"{writing}.relative_paths"):
            as_in_the_first_release.setattr(f"{module}.from_worktree_top", lambda _, p: p)
        import_at(shop, run, top)
    assert writers(shop, "src/cart.py:1") == []
    assert writers(shop, "src/cart.py") == writers(shop, "src/tax.py") == [run.id]
    assert checkouts(shop).of(run.id) == str(top)
    assert shop.detail("last:2").edits[0].path == ".claude/worktrees/x/src/cart.py"


def test_an_edit_by_absolute_path_in_another_checkout_counts(shop):
    import_at(shop, working_on("main", "src/tax.py"), "/ann/store")
    known = import_at(shop, working_on("known", "src/cart.py"), "/ann/store", "/ann/hotfix")
    run = working_on("unknown", "src/cart.py", "src/pay/card.py", number=2)
    import_at(shop, run, "/bob/copy", "/ann/store")
    assert writers(shop, "src/cart.py") == [run.id, known.id]


def test_an_installed_copy_of_the_project_is_no_checkout(shop):
    run = working_on("ann", "src/cart.py", "src/pay/card.py")
    import_at(shop, run, "/usr/lib/python3/site-packages", "/ann/store")
    assert writers(shop, "src/cart.py") == []


def test_a_run_about_another_project_is_marked_and_not_blamed(shop, cli):
    run = import_at(shop, working_on("game", *GAME, files=GAME), "/Users/ann/game")
    assert (checkouts(shop).of(run.id), checkouts(shop).is_elsewhere(run.id)) == (
        "/Users/ann/game",
        True,
    )
    assert writers(shop, "src/cart.py") == []
    assert "another repository" in cli.error("impact", "last:2", "--patch")[2]


def test_git_decides_for_a_folder_on_this_machine(project, root, tmp_path):
    repository(root)
    git("clone", "-q", str(root), str(tmp_path / "clone"))
    namesake = repository(tmp_path / "namesake", SHOP | {"README.md": "Made from a template.\n"})
    ours = import_at(project, working_on("clone", *GAME, files=GAME), tmp_path / "clone")
    theirs = import_at(project, working_on("namesake", "src/cart.py"), namesake)
    assert [checkouts(project).is_elsewhere(run.id) for run in (ours, theirs)] == [False, True]
    assert writers(project, "src/cart.py") == [ours.id]


def test_a_run_in_another_repository_is_blamed_only_for_its_edits_of_ours(project, root, tmp_path):
    repository(root)
    game = repository(tmp_path / "game", GAME)
    run = working_on("ann", "src/tax.py")
    run.bash("sed -i s/speed/pace/ src/cart.py")
    import_at(project, run, root, game)
    assert (writers(project, "src/tax.py"), writers(project, "src/cart.py")) == ([run.id], [])
    assert not checkouts(project).is_elsewhere(run.id)


def test_weak_evidence_puts_no_run_elsewhere(shop):
    creating = scripted("creating")
    for name in "abcd":
        creating.create(f"tools/{name}.py", "print('a tool of its own')\n")
        creating.read(f"tools/{name}.py")
    on_a_branch = SHOP | {f"src/pay/{name}.py": GAME["src/level.py"] for name in "abc"}
    runs = [
        creating,
        working_on("one namesake", "src/cart.py", files=GAME),
        working_on("branch", "src/pay/a.py", "src/pay/b.py", "src/pay/c.py", files=on_a_branch),
    ]
    for number, run in enumerate(runs):
        import_at(shop, run, f"/ann/folder{number}")
    assert not any(checkouts(shop).is_elsewhere(run.id) for run in runs)


@pytest.mark.parametrize("is_deleted", [True, False])
def test_files_deleted_or_rewritten_since_put_no_run_elsewhere(project, root, is_deleted):
    repository(root, GAME)
    for path in GAME:
        (root / path).unlink()
    write_files(root, SHOP if is_deleted else dict.fromkeys(GAME, SHOP["src/tax.py"]))
    commit(root)
    run = import_at(project, working_on("long ago", *GAME, files=GAME), "/ann/game")
    assert not checkouts(project).is_elsewhere(run.id)


def test_a_store_with_no_code_beside_it_puts_no_run_elsewhere(project):
    run = import_at(project, working_on("game", *GAME, files=GAME), "/ann/game")
    assert writers(project, "src/cart.py") == [run.id]


@pytest.mark.parametrize("where", ["here", "worktree", "another machine"])
@pytest.mark.parametrize("start", ["", "/apps/shop", "/apps/game"])
def test_a_store_in_a_folder_of_a_monorepo(root, tmp_path, where, start):
    parts = {"shop": SHOP, "game": GAME}
    files = {f"apps/{n}/{path}": text for n, part in parts.items() for path, text in part.items()}
    repository(root, files)
    top = {"here": root, "worktree": worktree(root, tmp_path / "wt")}.get(where, "/ann/mono")
    project = Project(root / "apps/shop")
    ours = working_on("ours", "apps/shop/src/cart.py", files=files)
    theirs = working_on("theirs", "apps/game/src/cart.py", "apps/game/src/level.py", files=files)
    for run in (ours, theirs):
        import_at(project, run, top, f"{top}{start}")
    assert writers(project, "src/cart.py") == [ours.id]
    assert {checkouts(project).of(run.id) for run in (ours, theirs)} == {str(top)}


def test_a_store_that_was_moved_still_knows_its_runs(project, root, tmp_path):
    top = worktree(repository(root), root / "trees/x")
    run = import_at(project, working_on("ann", "src/cart.py"), top)
    moved = shutil.move(root, tmp_path / "moved")
    assert writers(Project(moved), "src/cart.py") == [run.id]


@pytest.mark.parametrize(
    "folder", ["/", "/a\0b", "/" + "x" * 5000, "C:\\", "~", "up/..", "/\ud83d"]
)
def test_no_recorded_folder_is_an_error(shop, folder):
    run = import_at(shop, working_on("odd", "src/cart.py", "src/tax.py"), folder)
    assert not checkouts(shop).is_elsewhere(run.id)
    assert shop.impact("last:2").steps
