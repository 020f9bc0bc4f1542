import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import replay_tui
from tests.support import COMMAND, git, process, store_graph, stored

BIN = Path(sys.executable).parent


def nooa(*arguments, path):
    environment = os.environ | {"PATH": os.pathsep.join(map(str, path))}
    return subprocess.run(
        [BIN / "nooa", *arguments], capture_output=True, text=True, env=environment
    )


def test_nooa_replay_is_replay_tui(root):
    done = nooa("replay", "add", "A", "--json", path=[BIN])
    assert stored(root)["nodes"] == [json.loads(done.stdout)["node"]]


def test_other_subcommands_go_to_the_next_nooa(tmp_path):
    other = tmp_path / "nooa"
    other.write_text('#!/bin/sh\necho "other: $@"\nexit 7\n')
    other.chmod(0o755)
    done = nooa("review", "a b", path=[BIN, tmp_path])
    assert (done.returncode, done.stdout) == (7, "other: review a b\n")
    alone = nooa("review", path=[BIN])
    assert alone.returncode == 2
    assert "no other `nooa`" in alone.stderr


def test_the_root_is_found_upwards_as_far_as_the_git_top_level(cli, root, tmp_path, monkeypatch):
    store_graph(tmp_path, ["outside"])
    git("init", "-q")
    (root / "a/b").mkdir(parents=True)
    monkeypatch.chdir(root / "a/b")
    cli("add", "at the top")
    store_graph(root / "a", [])
    cli("add", "nearer")
    found = [[node["label"] for node in stored(f)["nodes"]] for f in (tmp_path, root, root / "a")]
    assert found == [["outside"], ["at the top"], ["nearer"]]


def test_add_imports_nothing_heavy():
    done = process("add", "A", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"textual", "rich", "pydantic", "networkx"}


def test_the_explorer_says_that_it_needs_a_terminal():
    done = process(stdin=subprocess.DEVNULL)
    assert done.returncode == 1
    assert "needs a terminal" in done.stderr


def test_a_closed_pipe_is_no_traceback(root):
    store_graph(root, [f"step {number}" for number in range(20_000)])
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "show", "--format", "list"], **pipes) as show:
        assert b"step 0" in show.stdout.readline()
        show.stdout.close()
        assert show.stderr.read() == b""


@pytest.mark.parametrize("name", replay_tui.__all__)
def test_every_public_name_loads(name):
    assert getattr(replay_tui, name).__name__ == name


def test_demo_writes_a_sound_sample_and_overwrites_nothing(cli):
    cli.json("demo", "--out", "sample")
    assert cli.json("check", "--root", "sample")["problems"] == []
    report = cli.json("loop", "replay", "--config", "sample/candidate.toml", "--root", "sample")
    assert report["report"]["verdict"] == "mixed"
    assert "not an empty folder" in cli.error("demo", "--out", "sample")[2]
