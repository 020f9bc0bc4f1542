"""Today's Codex, whose outcomes are in `item_completed` events."""

import json

import pytest

from tests.importers.formats.examples import (
    FOLDER,
    NEW,
    OLD,
    PATCH,
    codex_call,
    codex_meta,
    codex_says,
    rollout,
)
from tests.importers.formats.support import assert_same_in_pieces, load, outcomes
from tests.support import calls

APPLY = f"await tools.apply_patch({json.dumps(PATCH)});"
BLOCKED = "Command blocked by PreToolUse hook: not here"
DECLINED = "patch rejected by user"
EITHER = "if (a) await tools.apply_patch(b); else await tools.exec_command(c);"
THROWS = "throw Error('no'); await tools.exec_command(c);"
NO_MATCH = "apply_patch verification failed: no such lines"


def run(command):
    return f"await tools.exec_command({{cmd: {json.dumps(command)}}});"


def completed(kind, name, **fields):
    item = {"type": kind, "id": name, "status": "completed", **fields}
    return "event_msg", {"type": "item_completed", "item": item}


def ran(command, code=0, **fields):
    fields |= {"command": ["/bin/bash", "-lc", command], "cwd": f"file://{FOLDER}"}
    return completed("CommandExecution", f"exec-{command}", exit_code=code, **fields)


def patched(**fields):
    change = {"type": "update", "unified_diff": f"@@ -2 +2 @@\n-{OLD}+{NEW}"}
    return completed("FileChange", "exec-patch", changes={f"{FOLDER}/cart.py": change}, **fields)


def script(code, *events, printed="", error="", state="completed", name="s"):
    header = f"Script {'failed' if error else state}\nWall time 0.1 seconds\nOutput:\n"
    output = header + printed + (f"Script error:\n{error}" if error else "")
    call = {"type": "custom_tool_call", "name": "exec", "input": code, "call_id": name}
    answer = {"type": "custom_tool_call_output", "output": output, "call_id": name}
    return [("response_item", call), *events, ("response_item", answer)]


def today(*entries):
    start = [codex_meta(), codex_says("user", "go"), completed("UserMessage", "u")]
    return rollout(*start, *entries, ("event_msg", {"type": "task_complete"}))


def direct(name, arguments, event, output):
    call, answer = codex_call("d", name, arguments, output)
    return [call, event, answer]


# What was recorded, the calls that it stands for, and the files that they changed.
CASES = {
    "nothing is printed": (
        script(APPLY + run("./a") + run("./b"), patched(), ran("./a", 3), ran("./b")),
        [("Edit cart.py +1 −1", "ok"), ("./a: exit 3", "error"), ("./b", "ok")],
        ["cart.py"],
    ),
    "commands are computed in a loop": (
        script("for (const cmd of all) await tools.exec_command({cmd})", ran("./a"), ran("./b", 1)),
        [("./a", "ok"), ("./b: exit 1", "error")],
        [],
    ),
    "one command is made twice": (
        script(run("./a") * 2, ran("./a", 1), ran("./a", id="exec-2")),
        [("./a: exit 1", "error"), ("./a", "ok")],
        [],
    ),
    "a branch is not taken": (
        script(f"const r = {run('./a')} if (r.exit_code) {{ {run('touch x')} }}", ran("./a")),
        [("./a", "ok")],
        [],
    ),
    "a refusal ends the script": (
        script(APPLY + run("touch x") + run("touch y"), patched(), error=BLOCKED),
        [("Edit cart.py +1 −1", "ok"), ("touch x: refused by a hook", "error")],
        ["cart.py"],
    ),
    "one of two branches is refused": (
        script(EITHER, error=BLOCKED),
        [(f"exec {EITHER}: refused by a hook", "error")],
        [],
    ),
    "a refusal is caught and printed": (
        script(
            f"try {{ {run('touch x')} }} catch (e) {{ text(e) }} {run('./a')}",
            ran("./a"),
            printed=BLOCKED,
        ),
        [("./a", "ok"), ("touch x: refused by a hook", "error")],
        [],
    ),
    "a patch's error is swallowed": (
        script(f"try {{ {APPLY} }} catch {{}} {run('./a')}", ran("./a")),
        [("./a", "ok"), ("Edit cart.py: The patch was not applied", "error")],
        [],
    ),
    "a patch fails while a command runs": (
        script(run("./serve") + APPLY, error=NO_MATCH),
        [("./serve", "unknown"), (f"Edit cart.py: {NO_MATCH}", "error")],
        [],
    ),
    "a call with no event comes before a failure": (
        script("await tools.view_image({path: 'a.png'});" + APPLY, error=NO_MATCH),
        [("Read a.png", "ok"), (f"Edit cart.py: {NO_MATCH}", "error")],
        [],
    ),
    "the script throws by itself": (
        script(THROWS, error="Error: no"),
        [(f"exec {THROWS}: Error: no", "error")],
        [],
    ),
    "the script leaves early": (
        script(f"{run('./a')} exit(); {APPLY}", ran("./a")),
        [("./a", "ok")],
        [],
    ),
    "the user declines a patch": (
        script(
            APPLY,
            patched(status="declined", stderr=DECLINED),
            error=DECLINED,
        ),
        [("Edit cart.py: refused by the user", "error")],
        [],
    ),
    "a script's command is declined in unfamiliar words": (
        script(run("touch x"), ran("touch x", -1, status="declined"), error="Too risky"),
        [("touch x: refused by the agent's settings", "error")],
        [],
    ),
    "a direct command is declined in unfamiliar words": (
        direct("exec_command", {"cmd": "touch x"}, ran("touch x", id="d", status="declined"), "No"),
        [("touch x: refused by the agent's settings", "error")],
        [],
    ),
    "a refusal comes after a command that still runs": (
        script(run("./serve") + run("./a") + run("touch x"), ran("./a"), error=BLOCKED),
        [("./a", "ok"), ("./serve", "unknown"), ("touch x: refused by a hook", "error")],
        [],
    ),
    "an MCP tool reports an error": (
        script(
            "await tools.mcp__issue_db__find({query: 'tax'})",
            completed(
                "McpToolCall",
                "exec-m",
                server="issue-db",
                tool="find",
                arguments={"query": "tax"},
                status="failed",
                error={"message": "Down"},
            ),
        ),
        [("issue-db find tax: Down", "error")],
        [],
    ),
    "a command ends after its script": (
        [
            *script(run("./slow"), printed='{"session_id":7,"output":""}'),
            *script(run("./a"), ran("./a"), ran("./slow", 2, process_id="7"), name="t"),
        ],
        [("./slow: exit 2", "error"), ("./a", "ok")],
        [],
    ),
    "a script outlasts its call": (
        [
            *script(run("./slow"), state="running with cell ID 4"),
            *direct(
                "wait",
                {"cell_id": "4"},
                ran("./slow", 2),
                "Script completed\nWall time 9.0 seconds\nOutput:\n",
            ),
        ],
        [("./slow: exit 2", "error"), ("wait for a script", "ok")],
        [],
    ),
    "a direct patch fails by its event": (
        direct("apply_patch", {"input": PATCH}, patched(id="d", status="failed"), "Disk full"),
        [("Edit cart.py: Disk full", "error")],
        [],
    ),
    "a direct command is refused": (
        codex_call("d", "exec_command", {"cmd": "touch x"}, BLOCKED),
        [("touch x: refused by a hook", "error")],
        [],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_each_call_has_its_own_outcome(project, name):
    entries, expected, changed = CASES[name]
    assert load(project, today(*entries)).warnings == ()
    assert outcomes(project) == expected
    assert list(project.runs()[0].files_changed) == changed


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_a_line_at_a_time_equals_the_whole(root, name):
    assert_same_in_pieces(root, today(*CASES[name][0]))


def test_usage_that_is_told_twice_goes_once_to_the_call_that_it_paid_for(project):
    entries = []
    for name, tokens in (("a", 100), ("b", 100), ("c", 300)):
        usage = {"input_tokens": tokens, "output_tokens": 1}
        info = {"last_token_usage": usage, "total_token_usage": {"input_tokens": len(entries)}}
        call, *rest = script(run(f"./{name}"), ran(f"./{name}"), name=name)
        entries += [call, ("token_usage_record", {"usage": usage}), *rest]
        entries.append(("event_msg", {"type": "token_count", "info": info}))
    load(project, today(*entries))
    assert [call.meta["tokens"] for call in calls(project)] == [101, 101, 301]
    assert project.runs()[0].tokens == 503
