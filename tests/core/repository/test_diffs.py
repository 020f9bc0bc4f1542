"""Ranges and diffs, on real repositories."""

import pytest

from replay_tui.core.base.errors import InputError
from replay_tui.core.repository.diffs import PATCH_OPTIONS, FileDiff, Hunk, parse_diff, read_diff
from replay_tui.core.repository.git import GitFailed, git_bytes
from replay_tui.core.repository.ranges import resolve_range
from replay_tui.core.repository.revisions import Repository
from replay_tui.core.repository.source import source_identity
from tests.support import git


def commit(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(exist_ok=True)
        (root / path).write_bytes(text.encode())
    git("-C", root, "add", "--all")
    git("-C", root, "commit", "--message", "Change\n\ndiff --git a/no b/no")


def diff(root, text=None):
    repository = Repository.around(root)
    return read_diff(repository, resolve_range(repository, text))


def paths(root, text=None):
    return [file.path for file in diff(root, text)]


@pytest.fixture
def repo(root):
    git("init", "--initial-branch=main")
    commit(root, {"a.txt": "1\n2\n3\n\n5\n"})
    return root


@pytest.fixture
def branched(repo):
    git("branch", "topic")
    commit(repo, {"main.txt": "m\n"})
    git("switch", "topic")
    commit(repo, {"one.txt": "one\n"})
    commit(repo, {"two.txt": "two\n"})
    return repo


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("HEAD", ["two.txt"]),
        ("HEAD^!", ["two.txt"]),
        ("HEAD~2", ["a.txt"]),
        ("main..topic", ["main.txt", "one.txt", "two.txt"]),
        ("main...", ["one.txt", "two.txt"]),
        ("...main", ["main.txt"]),
    ],
)
def test_a_range_is_read_as_git_reads_it(branched, text, expected):
    assert paths(branched, text) == expected


def test_a_merge_is_compared_with_its_first_parent(branched):
    git("switch", "main")
    git("merge", "--no-edit", "topic")
    assert paths(branched, "HEAD") == ["one.txt", "two.txt"]


def test_the_default_is_the_branch_with_all_that_is_not_committed(branched):
    (branched / ".nooa").mkdir()
    for path in ("a.txt", "new.txt", ".nooa/replay.json"):
        (branched / path).write_text("x\n")
    assert paths(branched) == ["a.txt", "new.txt", "one.txt", "two.txt"]


def test_on_the_default_branch_it_is_what_was_not_pushed(repo, tmp_path):
    git("branch", "--move", "stable")
    git("clone", str(repo), str(tmp_path / "clone"))
    commit(tmp_path / "clone", {"b.txt": "b\n"})
    assert (paths(repo), paths(tmp_path / "clone")) == ([], ["b.txt"])


def test_before_the_first_commit_every_file_is_new(root):
    git("init")
    (root / "a.txt").write_text("a\n")
    assert diff(root) == [FileDiff(None, "a.txt", (Hunk(1, 1, (), ("a",)),))]


@pytest.mark.parametrize("context", ["-u0", "-u3"])
def test_hunks_have_their_lines_whatever_the_settings(repo, monkeypatch, context):
    monkeypatch.setenv("GIT_DIFF_OPTS", context)
    for setting in ("diff.noprefix", "diff.suppressBlankEmpty", "color.ui"):
        git("config", setting, "always" if setting == "color.ui" else "true")
    commit(repo, {"a.txt": "++ b/x\r\n1\n3\n\nfive"})
    hunks = (Hunk(1, 1, (), ("++ b/x",)), Hunk(2, 3, ("2",), ()), Hunk(5, 5, ("5",), ("five",)))
    logged = parse_diff(git_bytes(repo, "log", "-1", *PATCH_OPTIONS))
    assert diff(repo, "HEAD") == logged == [FileDiff("a.txt", "a.txt", hunks)]


@pytest.mark.parametrize("name", ["a b/c b.txt", "-n.txt", "naïve.txt"])
def test_renames_deletions_and_binary_files_keep_their_names(repo, name):
    (repo / "a.txt").unlink()
    commit(repo, {name: "1\n2\n3\n\n5\n", f"{name}.bin": "\0"})
    assert diff(repo, "HEAD") == [FileDiff("a.txt", name), FileDiff(None, f"{name}.bin", (), True)]
    (repo / name).unlink()
    assert [(file.old_path, file.new_path) for file in diff(repo)] == [(name, None)]


def test_a_project_in_a_folder_sees_only_its_own_files(repo):
    commit(repo, {"web/b.txt": "b\n", "c.txt": "c\n"})
    for path in ("web/b.txt", "web/new.txt", "new.txt", "c.txt"):
        (repo / path).write_text("x\n")
    assert (paths(repo / "web", "HEAD"), paths(repo / "web")) == (["b.txt"], ["b.txt", "new.txt"])


@pytest.mark.parametrize(
    "setting",
    [
        "filter.x.clean",
        "filter.x.process",
        "diff.x.textconv",
        "diff.x.command",
        "diff.external",
        "core.fsmonitor",
    ],
)
def test_no_program_that_the_repository_names_is_run(repo, tmp_path, setting):
    commit(repo, {".gitattributes": "*.txt filter=x diff=x\n"})
    git("config", setting, f"touch {tmp_path / 'ran'}; false")
    git("config", "filter.x.required", "true")
    (repo / "a.txt").write_text("1\n2\n3\n\n6\n")
    assert diff(repo)[0].hunks == (Hunk(5, 5, ("5",), ("6",)),)
    assert paths(repo, "HEAD~") == ["a.txt"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("text", ["nope", "--output=x", "main..--output=x", "HEAD:a.txt"])
def test_an_unknown_revision_is_named_and_is_no_option(repo, text):
    with pytest.raises(InputError, match="No commit is named"):
        diff(repo, text)
    assert paths(repo) == []


def test_the_edge_of_a_shallow_clone_is_not_taken_for_a_root(branched, tmp_path):
    git("clone", "--depth=1", branched.as_uri(), str(tmp_path / "clone"))
    with pytest.raises(InputError, match="shallow"):
        diff(tmp_path / "clone", "HEAD")


def test_a_partial_clone_does_not_fetch(branched, tmp_path):
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:none", branched.as_uri(), str(tmp_path / "clone"))
    with pytest.raises(GitFailed, match="partial clone lacks"):
        diff(tmp_path / "clone", "origin/main")


@pytest.mark.parametrize("folder", [".", "web"])
def test_the_source_of_an_event_is_identified_without_running_a_filter(repo, tmp_path, folder):
    attributes = "*.key filter=x\nopen.key -filter\n"
    commit(repo, {".gitattributes": attributes, "web/a.key": "1\n", "open.key": "1\n"})
    git("config", "filter.x.clean", f"touch {tmp_path / 'ran'}; cat")
    (repo / "web/a.key").write_text("2\n")
    identities = [source_identity(repo / folder)]
    for changed in ("a.txt", "open.key"):
        (repo / changed).write_text("changed\n")
        identities.append(source_identity(repo / folder))
    assert [each["dirty"] for each in identities] == [False, True, True]
    assert identities[1]["changes"] != identities[2]["changes"]
    assert not (tmp_path / "ran").exists()
