"""Codex's threads: their names, their other files, their forks and their sub-agents."""

import json
import os
from pathlib import Path

import pytest

from replay_tui.core.base.decoding import load_zstd
from tests.importers.formats.examples import (
    codex,
    codex_call,
    codex_meta,
    codex_says,
    codex_shell,
    lines,
    rollout,
)
from tests.importers.formats.support import assert_same_in_pieces, following, load, outcomes, story
from tests.importers.formats.test_codex import copied, turn, uuid_at
from tests.support import calls, write_lines

zstd = load_zstd()
PARENT, CHILD = uuid_at(0), uuid_at(100)
SPAWNED = {"subagent": {"thread_spawn": {"parent_thread_id": PARENT}}}


@pytest.fixture
def home():
    return Path(os.environ["CODEX_HOME"])


def numbered(records, first=0):
    return [record | {"ordinal": number} for number, record in enumerate(records, first)]


def save(home, name, records):
    return write_lines(home / "sessions/2026/02/01" / f"rollout-{name}.jsonl", records)


def a_turn(second, prompt, command, code=0):
    shell = codex_shell(f"call-{second}", command, code)
    return [turn(second), codex_says("user", prompt), *shell]


def prompts(project):
    return [label for kind, label in story(project) if kind == "prompt"]


def test_a_compressed_rollout_is_found_and_adds_nothing_to_the_plain_one(project, root, home):
    records = rollout(codex_meta(cwd=str(root)), *a_turn(1, "go", "./a", 1))
    packed = home / "archived_sessions/rollout-1.jsonl.zst"
    packed.parent.mkdir()
    packed.write_bytes(zstd.compress(lines(records).encode()))
    assert project.import_transcripts().failed == 1
    assert load(project, records).steps == 0


def test_a_compressed_rollout_that_is_cut_short_says_so(project):
    text = lines([*codex(), *rollout(*(codex_says("user", f"{n**9}") for n in range(3000)))])
    report = load(project, zstd.compress(text.encode())[:-20])
    assert report.tool_calls == 3
    assert "The rest of the file was skipped" in report.warnings[0].message


def test_a_thread_that_is_named_after_the_import_takes_its_last_name(project, root, home):
    save(home, "1", rollout(codex_meta(PARENT, cwd=str(root)), *a_turn(1, "go", "./a")))
    project.import_transcripts()
    names = [(PARENT, "Early"), (PARENT, "Tax tables"), (CHILD, "Another's")]
    write_lines(home / "session_index.jsonl", [{"id": i, "thread_name": n} for i, n in names])
    project.import_transcripts()
    assert [run.title for run in project.runs()] == ["Tax tables"]


@pytest.mark.parametrize("order", [1, -1], ids=["in order", "last first"])
def test_a_thread_in_three_files_keeps_each_repeated_prompt(project, home, order):
    paths = []
    for part in range(3):
        base = {"history_base": {"thread_id": PARENT, "end_ordinal_exclusive": part * 5}}
        meta, second = codex_meta(PARENT, **base if part else {}), part * 100
        records = rollout(meta, *a_turn(second + 1, "again", f"./step {part}"), start=second)
        paths.append(save(home, f"{PARENT}_{part}", numbered(records, part * 5)))
    for path in paths[::order]:
        assert project.import_transcripts(path).warnings == ()
    assert (prompts(project), len(project.runs())) == (["again"] * 3, 1)
    assert [following(project, f"./step {n}") for n in range(3)] == [["again"], ["again"], []]
    assert project.check() == []


@pytest.mark.parametrize("order", [1, -1], ids=["parent first", "fork first"])
def test_a_fork_that_only_refers_to_its_parent_starts_where_it_says(project, home, order):
    parent = rollout(codex_meta(PARENT), *a_turn(1, "go", "./a"), *a_turn(5, "more", "./b"))
    base = {"thread_id": PARENT, "end_ordinal_exclusive": 5}
    meta = codex_meta(CHILD, forked_from_id=PARENT, history_base=base)
    fork = rollout(meta, *a_turn(101, "instead", "./c"), start=100)
    for path in [save(home, PARENT, numbered(parent)), save(home, CHILD, numbered(fork, 5))][
        ::order
    ]:
        project.import_transcripts(path)
    assert [run.is_fork for run in project.runs()] == [False, True]
    assert sorted(following(project, "./a")) == ["instead", "more"]


def parent_and_child(**meta):
    spawn = codex_call("s", "spawn_agent", {"message": "look"}, json.dumps({"agent_id": CHILD}))
    parent = [codex_meta(PARENT), *a_turn(1, "go", "./a", 1), *spawn]
    child = [codex_meta(CHILD, source=SPAWNED, **meta), *parent[1:-1], *a_turn(101, "look", "./b")]
    return rollout(*parent), numbered(copied(child, 101))


@pytest.mark.parametrize("order", [1, -1], ids=["parent first", "sub-agent first"])
@pytest.mark.parametrize(
    "meta",
    [{}, {"subagent_history_start_ordinal": 6}, {"subagent_history_start_ordinal": 10}],
    ids=["no boundary", "a boundary", "a boundary at the end"],
)
def test_a_sub_agents_copy_of_its_parent_counts_once(project, meta, order):
    for records in parent_and_child(**meta)[::order]:
        load(project, records)
    made = {call.label: call.run for call in calls(project)}
    assert made == {"./a: exit 1": PARENT, "Agent look": PARENT, "./b": CHILD}
    assert (len(calls(project)), sorted(prompts(project))) == (3, ["go", "look"])
    assert project.check() == []


def test_a_sub_agents_rollout_reads_the_same_a_line_at_a_time(root):
    assert_same_in_pieces(root, parent_and_child()[1])


def test_an_encrypted_task_is_known_by_its_name(project):
    arguments = {"task_name": "survey", "message": "gAAAAA" + "x" * 80}
    call, answer = codex_call("s", "spawn_agent", arguments, '{"task_name":"/root/survey"}')
    started = {"type": "sub_agent_activity", "kind": "started", "event_id": "s"}
    event = "event_msg", started | {"agent_thread_id": CHILD}
    load(project, rollout(codex_meta(PARENT), call, event, answer))
    child = [codex_meta(CHILD, source=SPAWNED), turn(101), *codex_shell("b", "./b", 0)]
    load(project, rollout(*child, start=100))
    assert following(project, "Agent survey") == ["./b"]


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ('<codex_internal_context source="x">Go on.</codex_internal_context>', []),
        ("<user_shell_command>\n<command>ls</command>\n</user_shell_command>", []),
        ("<skill>\n<name>pdf</name>\n</skill>", []),
        (
            "# Context from my IDE setup:\n\n## Open tabs:\n- a\n\n## My request for Codex:\nGo",
            ["Go"],
        ),
        ('<image name="a">\n</image>\nCrop it', ["Crop it"]),
        ("<div> is not closed", ["<div> is not closed"]),
    ],
)
def test_a_prompt_is_what_the_user_typed(project, sent, typed):
    load(project, rollout(codex_meta(), codex_says("user", sent), *codex_shell("a", "ls", 0)))
    assert prompts(project) == typed


def test_a_command_that_is_seen_to_end_twice_fails_once(root, project):
    header = "Chunk ID: 1\nWall time: 1.0 seconds\nProcess {}\nOutput:\n"
    item = {"type": "CommandExecution", "id": "a", "command": ["./slow"], "exit_code": 2}
    poll, answer = codex_call(
        "b", "write_stdin", {"session_id": 5}, header.format("exited with code 2")
    )
    records = rollout(
        codex_meta(),
        *codex_call(
            "a", "exec_command", {"cmd": "./slow"}, header.format("running with session ID 5")
        ),
        *(poll, ("event_msg", {"type": "item_completed", "item": item}), answer),
    )
    load(project, records)
    assert outcomes(project) == [("./slow: exit 2", "error"), ("Wait for ./slow", "ok")]
    assert_same_in_pieces(root, records)
