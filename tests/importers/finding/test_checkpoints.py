"""Transcripts that are kept in git, in real repositories."""

import json

import pytest

from replay_tui import Project
from tests.core.repository.support import commit, repository, write_files
from tests.importers.formats.examples import EXAMPLES, gemini_message, gemini_shell, lines
from tests.support import NOW, calls, git, session

BRANCH = "refs/heads/entire/checkpoints/v1"


def transcript(name, *commands):
    run = session(name)
    for command in commands:
        run.bash(command)
    return lines(run.records)


def keep(repo, files, ref=BRANCH):
    """Commit files to a ref of a repository, from elsewhere, as Entire does."""
    scratch = repo.with_name(f"{repo.name}-{ref.rpartition('/')[2]}")
    if scratch.exists():
        write_files(scratch, files)
        commit(scratch)
    else:
        repository(scratch, files)
    git("-C", str(scratch), "push", "-q", str(repo), f"HEAD:{ref}")


def commands(project):
    return sorted(call.command for call in calls(project))


@pytest.fixture
def origin(tmp_path):
    return repository(tmp_path / "origin")


def test_a_clone_gives_each_run_once_and_checks_nothing_out(cli, project, root, origin):
    files = {
        "aa/1/0/full.jsonl": transcript("one", "./a"),
        "bb/2/0/full.jsonl": transcript("one", "./a", "./b"),
        "bb/2/0/prompt.txt": transcript("quoted", "./quoted"),
        "bb/2/1/full.jsonl": transcript("two", "./c"),
        "cc/3/0/full.jsonl": "Not a transcript.\n",
    }
    keep(origin, files)
    git("clone", "-q", str(origin), str(root))
    refs = git("for-each-ref")
    report = cli.json("import")
    assert (report["runs"], report["passed_over"], report["warnings"]) == (2, 1, [])
    assert commands(project) == ["./a", "./b", "./c"]
    assert git("for-each-ref") == refs
    assert git("status", "--porcelain", "--", ":!.nooa") == ""
    assert cli.json("import")["steps"] == 0


def test_a_fetch_brings_the_rest_of_a_run(project, root, origin):
    keep(origin, {"aa/1/0/full.jsonl": transcript("one", "./a")})
    git("clone", "-q", str(origin), str(root))
    project.import_transcripts(from_git=True)
    keep(origin, {"bb/2/0/full.jsonl": transcript("one", "./a", "./b")})
    assert project.import_transcripts(from_git=True).steps == 0
    git("fetch", "-q")
    report = project.import_transcripts(from_git=True)
    assert (report.runs, report.tool_calls) == (0, 1)


def test_the_local_branch_every_remote_and_each_checkpoints_ref_are_read(project, root):
    repository(root)
    refs = {
        "local": BRANCH,
        "remote": "refs/remotes/team/fork/entire/checkpoints/v1",
        "own": "refs/entire/checkpoints/AB/01KAB",
        "unrelated": "refs/heads/notes",
    }
    for name, ref in refs.items():
        keep(root, {"0/full.jsonl": transcript(name, f"./{name}")}, f"refs/tags/{name}")
        git("update-ref", ref, name)
    project.import_transcripts(from_git=True)
    assert commands(project) == ["./local", "./own", "./remote"]


def test_a_partial_clone_warns_once_of_what_it_lacks_and_fetches_nothing(project, root, origin):
    large = {f"{n}/0/full.jsonl": transcript(f"big{n}", "./big" + " x" * 9000) for n in (1, 2)}
    keep(origin, large | {"3/0/full.jsonl": transcript("small", "./small")})
    git("-C", str(origin), "config", "uploadpack.allowFilter", "true")
    git("clone", "-q", "--filter=blob:limit=10k", origin.as_uri(), str(root))
    objects = git("count-objects", "-v")
    (warning,) = project.import_transcripts().warnings
    assert (commands(project), git("count-objects", "-v")) == (["./small"], objects)
    assert warning.message.startswith("Skipped 2 transcript files")
    git(*warning.message.split("`")[1].split()[1:])
    report = project.import_transcripts()
    assert (report.runs, report.warnings) == (2, ())


@pytest.mark.parametrize("option", ["--no-checkout", "--sparse"])
def test_a_clone_needs_no_working_files(project, root, origin, option):
    keep(origin, {"aa/1/0/full.jsonl": transcript("one", "./a")})
    git("clone", "-q", option, str(origin), str(root))
    assert project.import_transcripts().tool_calls == 1


def test_a_project_in_a_folder_of_the_repository_finds_them_too(root):
    keep(repository(root), {"aa/1/0/full.jsonl": transcript("one", "./a")})
    assert Project(root / "src", now=NOW).import_transcripts(from_git=True).tool_calls == 1


@pytest.mark.parametrize("name", EXAMPLES)
def test_any_agents_transcript_is_read(project, root, name):
    keep(repository(root), {"aa/1/0/full.jsonl": EXAMPLES[name].text})
    assert project.import_transcripts(from_git=True).tool_calls == EXAMPLES[name].tool_calls


def test_chunks_are_joined_and_a_chat_is_named_by_its_checkpoint(project, root):
    first, *rest = transcript("one", "./a", "./b").splitlines()
    files = {"1/0/full.jsonl": first, "1/0/full.jsonl.001": "\n".join(rest) + "\n"}
    for n, suffix in enumerate(("", ".001")):
        message = gemini_message(n, "gemini", "", gemini_shell(f"c{n}", f"./chat {n}", 0))
        files[f"2/0/full.jsonl{suffix}"] = json.dumps({"messages": [message]})
    files["2/0/metadata.json"] = json.dumps({"session_id": "chat", "branch": "tax"})
    keep(repository(root), files)
    assert project.import_transcripts(from_git=True).warnings == ()
    assert commands(project) == ["./a", "./b", "./chat 0", "./chat 1"]
    assert {run.id: run.to_json()["branch"] for run in project.runs()}["chat"] == "tax"


def test_a_run_keeps_its_steps_though_its_copy_was_saved_a_moment_sooner(project, root):
    first = session("original").id
    original = transcript("original", "./a").replace("toolu_", "toolu_0123456789")
    longer = transcript("original", "./a", "./b").replace("toolu_", "toolu_0123456789")
    files = {
        "aa/1/0/full.jsonl": longer.replace(first, "copy"),
        "aa/1/0/metadata.json": '{"session_id": "copy", "created_at": "2026-02-01T10:00:00.1Z"}',
        "aa/1/1/full.jsonl": original,
        "aa/1/1/metadata.json": '{"session_id": "first", "created_at": "2026-02-01T10:00:00.2Z"}',
    }
    keep(repository(root), files)
    project.import_transcripts(from_git=True)
    assert [(c.command, c.run) for c in calls(project)] == [("./a", first), ("./b", "copy")]


def test_a_warning_names_a_transcript_as_git_show_takes_it(project, root):
    keep(repository(root), {"aa/1/0/full.jsonl": transcript("one", "./a") + "{torn\n"})
    (warning,) = project.import_transcripts(from_git=True).warnings
    assert git("show", warning.file).splitlines()[warning.line - 1] == "{torn"


def test_outside_a_repository_the_flag_is_an_error_that_says_why(cli):
    code, _, message = cli.error("import", "--from-git")
    assert code != 0
    assert "not a git repository" in message
