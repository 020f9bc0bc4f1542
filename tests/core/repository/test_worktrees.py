"""One store for all worktrees, and finding the runs of each."""

import os
import re
import shutil
from pathlib import Path

import pytest

from replay_tui import Project
from tests.core.repository.support import (
    SHOP,
    import_at,
    placed,
    repository,
    scripted,
    working_on,
    worktree,
    write_files,
    writers,
)
from tests.support import calls, git, write_lines


@pytest.fixture
def linked(root, tmp_path):
    return worktree(repository(root, SHOP | {".nooa/policy.toml": ""}), tmp_path / "linked")


def labels(root):
    return [node.label for node in Project(root).nodes()]


def test_a_command_in_a_linked_worktree_uses_the_main_store(root, linked, cli, monkeypatch):
    monkeypatch.chdir(linked / "src")
    monkeypatch.setenv("PATH", "")
    cli.json("add", "found without git")
    cli.json("--root", linked, "add", "named")
    assert labels(root) == ["found without git", "named"]
    assert [path.name for path in (linked / ".nooa").iterdir()] == ["policy.toml"]


def test_a_worktree_that_has_a_store_keeps_it(project, root, linked):
    project.add("before")
    shutil.copy(root / ".nooa/replay.json", linked / ".nooa")
    Project(linked).add("its own")
    assert (labels(root), labels(linked)) == (["before"], ["before", "its own"])


def test_files_are_read_from_the_worktree_in_which_it_runs(project, root, linked):
    run = import_at(project, working_on("ann", "src/cart.py"), root)
    write_files(linked, run.files)
    assert writers(Project(linked), "src/cart.py:1") == [run.id]
    assert writers(project, "src/cart.py:1") == []


def test_a_store_in_a_subfolder_is_found_from_a_worktree(root, linked, cli, monkeypatch):
    Project(root / "src").add("first")
    monkeypatch.chdir(linked / "src/pay")
    cli.json("add", "second")
    assert labels(root / "src") == ["first", "second"]


def test_a_submodule_and_a_worktree_of_a_bare_clone_have_their_own_stores(root, tmp_path):
    library = repository(tmp_path / "library")
    repository(root)
    git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), "library")
    git("clone", "-q", "--bare", str(library), str(tmp_path / "bare.git"))
    for folder in (root / "library", worktree(tmp_path / "bare.git", tmp_path / "of-bare")):
        Project(folder).add("step")
        assert (folder / ".nooa/replay.json").exists()


def keep_as_claude_code(name, folder):
    run = scripted(name)
    run.bash(f"echo {name}")
    dashed = re.sub(r"[^A-Za-z0-9]", "-", str(folder))
    path = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", dashed, "s.jsonl")
    write_lines(path, placed(run, folder).records)


def keep_as_codex(name, folder, commit=""):
    call = {"type": "function_call", "name": "shell_command", "call_id": "c"}
    payloads = {
        "session_meta": {"id": name, "cwd": str(folder), "git": {"commit_hash": commit}},
        "response_item": call | {"arguments": f'{{"command": "echo {name}"}}'},
    }
    write_lines(
        Path(os.environ["CODEX_HOME"], "sessions", f"rollout-{name}.jsonl"),
        [
            {"timestamp": "2026-02-01T09:00:00Z", "type": k, "payload": v}
            for k, v in payloads.items()
        ],
    )


@pytest.mark.parametrize("is_run_in_main", [True, False])
def test_import_finds_the_runs_of_every_worktree(root, linked, tmp_path, is_run_in_main):
    codex = Path(os.environ["CODEX_HOME"], "worktrees")
    keep_as_claude_code("main", root)
    keep_as_claude_code("linked", linked / "src")
    keep_as_claude_code("deleted", worktree(root, tmp_path / "deleted"))
    shutil.rmtree(tmp_path / "deleted")
    keep_as_claude_code("neighbour", repository(tmp_path / "linked-2"))
    keep_as_codex("codex", worktree(root, codex / "ab12/shop"))
    keep_as_codex("pruned", codex / "cd34/shop", git("rev-parse", "HEAD").strip())
    keep_as_codex("namesake", codex / "ef56/shop", "1" * 40)
    project = Project(root if is_run_in_main else linked)
    project.import_transcripts()
    found = {call.command.removeprefix("echo ") for call in calls(project)}
    assert found == {"main", "linked", "deleted", "codex", "pruned"}
