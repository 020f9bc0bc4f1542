import json
from datetime import datetime

import pytest

from tests.importers.formats.examples import (
    FOLDER,
    PATCH,
    at,
    codex,
    codex_call,
    codex_meta,
    codex_says,
    codex_shell,
    rollout,
)
from tests.importers.formats.support import following, load, outcomes, story
from tests.support import calls, write_lines


def uuid_at(second):
    stamp = f"{round(datetime.fromisoformat(at(second)).timestamp() * 1000):012x}"
    return f"{stamp[:8]}-{stamp[8:]}-7000-8000-000000000000"


def turn(second):
    return "event_msg", {"type": "task_started", "turn_id": uuid_at(second)}


def copied(entries, second):
    return [record | {"timestamp": at(second)} for record in rollout(*entries)]


PARENT = [codex_meta(uuid_at(0)), turn(1), codex_says("user", "go"), *codex_shell("p", "make", 2)]


def test_a_run_has_its_facts_and_counts_repeated_usage_once(project):
    load(project, codex())
    (run,) = project.runs()
    assert (run.agent, run.model, run.folder, run.tokens) == ("codex", "model-1", FOLDER, 420)


def test_an_exit_code_is_believed_only_from_the_harness(project):
    as_json = json.dumps({"output": "no", "metadata": {"exit_code": 3}})
    call, output = codex_call("d", "shell_command", {"command": "event"}, "plain")
    ended = ("event_msg", {"type": "exec_command_end", "call_id": "d", "exit_code": 4})
    entries = [
        *codex_shell("a", "cat log", 0, "Exit code: 1\nProcess exited with code 1\nOutput:\n"),
        *codex_call("b", "shell", {"command": ["ls", "a b"]}, as_json),
        *codex_call("c", "shell_command", {"command": "rm x"}, "exec command rejected by user"),
        *(call, ended, output),
    ]
    load(project, rollout(codex_meta(), *entries))
    assert outcomes(project) == [
        ("cat log", "ok"),
        ("ls 'a b': exit 3", "error"),
        ("rm x: refused by the user", "error"),
        ("event: exit 4", "error"),
    ]


def test_a_long_command_fails_on_the_poll_that_sees_it_end(project):
    header = "Chunk ID: 1\nWall time: 1.0 seconds\nProcess {}\nOutput:\n"
    entries = [
        *codex_call(
            "a", "exec_command", {"cmd": "make"}, header.format("running with session ID 5")
        ),
        *codex_call("b", "write_stdin", {"session_id": 5}, header.format("exited with code 2")),
    ]
    load(project, rollout(codex_meta(), *entries))
    assert outcomes(project) == [("make", "unknown"), ("Wait for make: exit 2", "error")]


def test_a_patch_is_an_edit_however_it_is_sent(project):
    quoting = PATCH.replace("round(", "round('x', ")
    entries = [
        *codex_call("a", "shell", {"command": ["apply_patch", quoting]}, "Done!"),
        *codex_shell("b", f"cd web && apply_patch <<'EOF'\n{PATCH}EOF", 0),
        *codex_call("c", "apply_patch", {"input": PATCH}, "apply_patch verification failed: no"),
    ]
    load(project, rollout(codex_meta(), *entries))
    assert outcomes(project) == [
        ("Edit cart.py +1 −1", "ok"),
        ("Edit web/cart.py +1 −1", "ok"),
        ("Edit cart.py: apply_patch verification failed: no", "error"),
    ]
    assert "round('x', " in project.detail(calls(project)[0].id).edits[0].new


def test_a_script_shows_the_commands_and_patches_that_it_spells_out(project):
    def script(call_id, code, printed, state="completed"):
        blocks = [{"text": f"Script {state}\nWall time 0.1 seconds\nOutput:\n"}, {"text": printed}]
        call = {"type": "custom_tool_call", "name": "exec", "input": code}
        answer = {"type": "custom_tool_call_output", "output": blocks}
        return [("response_item", item | {"call_id": call_id}) for item in (call, answer)]

    exited = json.dumps({"exit_code": 2, "output": "no"})
    entries = [
        *script("a", r"text(await tools.exec_command({cmd: 'make \'all\''}))", exited),
        *script("b", 'await tools.exec_command({"cmd": "ls", "workdir": "."})', ""),
        *script("c", f"await tools.apply_patch({json.dumps(PATCH)})", "No match", "failed"),
    ]
    load(project, rollout(codex_meta(), *entries))
    assert outcomes(project) == [
        ("make 'all': exit 2", "error"),
        ("ls", "unknown"),
        ("Edit cart.py: No match", "error"),
    ]


def test_an_early_rollout_has_bare_items_and_calls_of_other_types(project):
    action = {"type": "exec", "command": ["sh", "-c", "ls"]}
    records = [
        {"id": "early", "timestamp": at(5), "instructions": None},
        {"record_type": "state"},
        codex_says("user", f"<environment_context><cwd>{FOLDER}</cwd></environment_context>")[1],
        codex_says("user", "go")[1],
        {"type": "local_shell_call", "call_id": "a", "action": action},
        codex_shell("a", "ls", 1)[1][1],
        {"type": "web_search_call", "status": "completed", "action": {"query": "rounding"}},
    ]
    load(project, records)
    assert outcomes(project) == [("ls: exit 1", "error"), ("web_search rounding", "ok")]
    (run,) = project.runs()
    assert (run.id, run.folder, run.started_at.second) == ("early", FOLDER, 5)


@pytest.mark.parametrize("order", [1, -1], ids=["parent first", "fork first"])
def test_a_fork_shares_its_parents_steps_and_does_not_lead_back(project, order):
    parent = rollout(*PARENT, turn(200), codex_says("user", "carry on"))
    fork = copied([codex_meta(uuid_at(100), forked_from_id=uuid_at(0)), *PARENT], 100)
    fork += copied([turn(100), codex_says("user", "retry"), *codex_shell("f", "make -k", 0)], 100)
    for records in [parent, fork][::order]:
        load(project, records)
    assert [(c.label, c.run) for c in calls(project)] == [
        ("make: exit 2", uuid_at(0)),
        ("make -k", uuid_at(100)),
    ]
    assert sorted(following(project, "make: exit 2")) == ["carry on", "retry"]
    assert following(project, "make -k") == []
    assert project.runs()[0].started_at.minute == 0
    assert project.check() == []


@pytest.mark.parametrize("order", [1, -1], ids=["parent first", "sub-agent first"])
def test_a_sub_agent_hangs_from_its_call_and_leads_back(project, order):
    def spawn(answer):
        return codex_call("s", "spawn_agent", {"message": "review"}, answer)

    source = {"subagent": {"thread_spawn": {"parent_thread_id": uuid_at(0)}}}
    meta = codex_meta(uuid_at(100), forked_from_id=uuid_at(0), source=source)
    parent = [*PARENT, *spawn(json.dumps({"agent_id": uuid_at(100)})), *codex_shell("z", "end", 0)]
    child = [meta, *PARENT, *spawn("You are the newly spawned agent. Begin."), turn(100)]
    child += codex_shell("c", "git diff", 0)
    for records in [rollout(*parent), copied(child, 100)][::order]:
        load(project, records)
    assert len(calls(project)) == 4
    assert sorted(following(project, "Agent review")) == ["end", "git diff"]
    assert following(project, "git diff") == ["end"]
    assert "agent_id" in project.detail("Agent review").output


@pytest.mark.parametrize("mark", ["pause", "ordinal"])
def test_a_copy_without_turn_ids_ends_too(project, mark):
    shared = [codex_meta("old"), *codex_shell("p", "make", 2)]
    start = {"subagent_history_start_ordinal": 4} if mark == "ordinal" else {}
    fork = copied([codex_meta("new", forked_from_id="old", **start), *shared], 0)
    fork += copied(codex_shell("f", "ls", 0), 30 if mark == "pause" else 0)
    load(project, [record | {"ordinal": number} for number, record in enumerate(fork)])
    assert [call.run for call in calls(project)] == ["old", "new"]


def test_in_a_folder_the_parent_is_read_first_and_keeps_its_times(project, root):
    fork = copied([codex_meta(uuid_at(100), forked_from_id=uuid_at(0)), *PARENT], 100)
    write_lines(root / "all/a.jsonl", fork)
    write_lines(root / "all/b.jsonl", rollout(*PARENT))
    project.import_transcripts(root / "all")
    assert calls(project)[0].to_json()["createdAt"] == at(3)


def test_what_the_harness_reports_is_no_prompt(project):
    entries = [
        codex_says("user", "# AGENTS.md instructions for /x\n\n<INSTRUCTIONS>Hi</INSTRUCTIONS>"),
        codex_says("user", "<turn_aborted>\nStopped.\n</turn_aborted>"),
        ("compacted", {"message": ""}),
    ]
    load(project, rollout(codex_meta(), *entries))
    assert story(project) == [
        ("message", "Turn aborted: Stopped."),
        ("message", "Context compacted."),
    ]
