"""A small transcript in each format, and the builders that the tests make others with.

Most tell one story: a test fails, `cart.py` is edited, and the test passes.
"""

import json
from dataclasses import dataclass

from tests.importers.formats import agents
from tests.importers.formats.basics import (
    CART,
    FAILS,
    FOLDER,
    NEW,
    OLD,
    PASSES,
    PATCH,
    TASK,
    at,
    document,
    lines,
)
from tests.support import session

REPLACE = {"command": "str_replace", "path": f"{FOLDER}/cart.py", "old_str": OLD, "new_str": NEW}


@dataclass(frozen=True)
class Example:
    text: str
    tool_calls: int
    failed: int

    @property
    def records(self):
        if self.text.startswith(("{\n", "[\n")):
            return [json.loads(self.text)]
        return [json.loads(line) for line in self.text.splitlines()]


def claude_code():
    run = session(cart=CART)
    run.prompt(TASK)
    run.bash("pytest -q", FAILS, 1)
    run.read("cart.py")
    run.edit("cart.py", OLD, NEW, "It needs rounding.")
    run.bash("pytest -q", PASSES, 0)
    run.say("Done.")
    return run.records


def rollout(*entries, start=0):
    """Each entry is a record's type and its payload."""
    return [
        {"timestamp": at(second), "type": kind, "payload": payload}
        for second, (kind, payload) in enumerate(entries, start)
    ]


def codex_meta(name="rollout-1", **fields):
    return "session_meta", {"id": name, "timestamp": at(0), "cwd": FOLDER, **fields}


def codex_says(role, text):
    return "response_item", {"type": "message", "role": role, "content": [{"text": text}]}


def codex_call(call_id, name, arguments, output):
    call = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
    answer = {"type": "function_call_output", "output": output}
    return [("response_item", item | {"call_id": call_id}) for item in (call, answer)]


def codex_shell(call_id, command, code, output=""):
    header = f"Exit code: {code}\nWall time: 0.2 seconds\nOutput:\n"
    return codex_call(call_id, "shell", {"command": ["bash", "-lc", command]}, header + output)


def codex():
    usage = {"input_tokens": 900, "cached_input_tokens": 500, "output_tokens": 20}
    counted = ("event_msg", {"type": "token_count", "info": {"last_token_usage": usage}})
    return rollout(
        codex_meta(),
        codex_says("user", f"<environment_context>\n<cwd>{FOLDER}</cwd>\n</environment_context>"),
        ("turn_context", {"cwd": FOLDER, "model": "model-1"}),
        codex_says("user", TASK),
        ("event_msg", {"type": "user_message", "message": TASK}),
        *codex_shell("c1", "pytest -q", 1, FAILS),
        counted,
        counted,
        codex_says("assistant", "It needs rounding."),
        *codex_call("c2", "apply_patch", {"input": PATCH}, "Success."),
        *codex_shell("c3", "pytest -q", 0, PASSES),
        codex_says("assistant", "Done."),
        ("event_msg", {"type": "task_complete"}),
    )


def gemini_call(call_id, name, arguments, output, **fields):
    result = [{"functionResponse": {"id": call_id, "response": {"output": output}}}]
    call = {"id": call_id, "name": name, "args": arguments, "result": result, "status": "success"}
    return call | fields


def gemini_shell(call_id, command, code, output=""):
    footer = f"\nExit Code: {code}" * bool(code) + "\nProcess Group PGID: 7"
    return gemini_call(
        call_id, "run_shell_command", {"command": command}, f"Output: {output}{footer}"
    )


def gemini_message(number, kind, text, *calls):
    message = {"id": f"m{number}", "timestamp": at(number), "type": kind, "content": text}
    return message | ({"model": "model-1", "toolCalls": list(calls)} if kind == "gemini" else {})


GEMINI_HEADER = {"sessionId": "chat-1", "projectHash": "0" * 64, "startTime": at(0)}


def gemini_cli():
    arguments = {"file_path": "cart.py", "old_string": OLD, "new_string": NEW}
    told = f"Successfully modified file: {FOLDER}/cart.py (1 replacements)."
    edit = gemini_call("c2", "replace", arguments, told, resultDisplay={"originalContent": CART})
    tests = gemini_shell("c1", "pytest -q", 1, FAILS)
    return [
        GEMINI_HEADER,
        gemini_message(1, "user", [{"text": TASK}]),
        gemini_message(2, "gemini", "", tests | {"status": "executing", "result": None}),
        gemini_message(2, "gemini", "", tests),
        {"$set": {"lastUpdated": at(3)}},
        gemini_message(4, "gemini", "It needs rounding."),
        gemini_message(4, "gemini", "It needs rounding.", edit),
        gemini_message(5, "gemini", "", gemini_shell("c3", "pytest -q", 0, PASSES)),
        gemini_message(6, "gemini", "Done."),
    ]


def atif_step(call_id, name, arguments, output, message="", **result):
    return {
        "source": "agent",
        "message": message,
        "tool_calls": [{"tool_call_id": call_id, "function_name": name, "arguments": arguments}],
        "observation": {"results": [{"source_call_id": call_id, "content": output, **result}]},
    }


def trajectory(*steps, name="trial-1", **fields):
    agent = {"name": "fixer", "version": "1", "model_name": "model-1", "extra": {"cwd": FOLDER}}
    numbered = [step | {"step_id": number} for number, step in enumerate(steps, 1)]
    header = {"schema_version": "ATIF-v1.7", "session_id": name, "agent": agent}
    return header | {"steps": numbered, **fields}


def atif():
    edit = {"file_path": f"{FOLDER}/cart.py", "old_string": OLD, "new_string": NEW}
    return trajectory(
        {"source": "system", "message": "You fix code."},
        {"source": "user", "message": [{"type": "text", "text": TASK}]},
        atif_step("c1", "Bash", {"command": "pytest -q"}, f"Exit code 1\n{FAILS}"),
        atif_step("c2", "Edit", edit, "Updated.", "It needs rounding."),
        atif_step("c3", "Bash", {"command": "pytest -q"}, PASSES, extra={"is_error": False}),
        {"source": "agent", "message": "Done."},
    )


def swe_trajectory(*entries):
    """Each entry is an action, its observation and, if wanted, a thought."""
    state = {"open_file": f"{FOLDER}/cart.py", "working_dir": FOLDER}
    task = f"We're currently solving an issue.\nISSUE:\n{TASK}\n\nINSTRUCTIONS:\nBe brief."
    return {
        "trajectory": [
            {"action": action, "observation": seen, "thought": "".join(thought), "state": state}
            for action, seen, *thought in entries
        ],
        "history": [
            {"role": "user", "content": "Another task, as an example.", "is_demo": True},
            {"role": "user", "content": task},
        ],
        "info": {},
    }


def swe_agent():
    window = "[File: cart.py (2 lines total)]\n1:def total(items):\n2:"
    return swe_trajectory(
        ("open cart.py", window + OLD),
        ("edit 2:2\n    return (\nend_of_edit\n", "Your proposed edit has introduced errors."),
        (f"edit 2:2\n{NEW}end_of_edit\n", window + NEW, "It needs rounding."),
        ("pytest -q", PASSES),
    )


def mini_turn(command, code, output=""):
    return [
        {"role": "assistant", "content": f"THOUGHT: Next.\n\n```bash\n{command}\n```"},
        {
            "role": "user",
            "content": f"<returncode>{code}</returncode>\n<output>\n{output}</output>",
        },
    ]


def mini_swe_agent():
    submit = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
    return [
        {"role": "system", "content": f"Give one command. To finish: {submit}"},
        {"role": "user", "content": f"<pr_description>\n{TASK}\n</pr_description>\nBe brief."},
        *mini_turn("pytest -q", 1, FAILS),
        {"role": "assistant", "content": "```bash\nls\n```\nor\n```bash\npwd\n```"},
        {"role": "user", "content": "Give exactly one command."},
        *mini_turn("sed -i 's/sum(items)/round(&)/' cart.py", 0),
        mini_turn(submit, 0)[0],
        {"role": "user", "content": ""},
    ]


def openhands_call(name, tool, action, observation, thought=""):
    ids = {"tool_name": tool, "tool_call_id": "same-each-time"}
    call = {"kind": "ActionEvent", "id": name, "source": "agent", "action": action}
    answer = {"kind": "ObservationEvent", "id": f"{name}-result", "source": "environment"}
    return [
        call | ids | {"thought": [{"type": "text", "text": thought}]},
        answer | ids | {"action_id": name, "observation": observation},
    ]


def openhands():
    def tests(name, code, output):
        details = {"exit_code": code, "working_dir": FOLDER}
        seen = {"content": [{"text": output}], "is_error": False, "metadata": details}
        return openhands_call(name, "terminal", {"command": "pytest -q"}, seen)

    edited = {"output": "Edited.", "prev_exist": True, "old_content": CART}
    events = [
        {"kind": "MessageEvent", "id": "e0", "source": "user", "llm_message": {"content": TASK}},
        *tests("e1", 1, FAILS),
        *openhands_call("e2", "file_editor", REPLACE, edited, "It needs rounding."),
        *tests("e3", 0, PASSES),
    ]
    return [event | {"timestamp": at(second)[:-1]} for second, event in enumerate(events)]


def span(number, attributes, parent=1, **fields):
    start = (1_769_936_400 + number) * 10**9
    return {
        "traceId": "ab" * 16,
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent != number else "",
        "name": f"span {number}",
        "startTimeUnixNano": str(start),
        "endTimeUnixNano": str(start + 5 * 10**8),
        "attributes": [
            {"key": key, "value": {"intValue" if isinstance(v, int) else "stringValue": str(v)}}
            for key, v in attributes.items()
        ],
        **fields,
    }


def tool_span(number, name, arguments, result, **fields):
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.arguments": json.dumps(arguments),
        "gen_ai.tool.call.result": result,
    }
    return span(number, attributes, **fields)


def export(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def otlp():
    def messages(role, text):
        return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])

    def chat(number, answer):
        attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.request.model": "model-1",
            "gen_ai.input.messages": messages("user", TASK),
            "gen_ai.output.messages": messages("assistant", answer),
        }
        return span(number, attributes)

    return [
        export(chat(2, "")),
        export(tool_span(3, "bash", {"command": "pytest -q"}, FAILS, status={"code": 2})),
        export(tool_span(5, "apply_patch", {"patch": PATCH}, "Ok."), chat(4, "It needs rounding.")),
        export(tool_span(6, "bash", {"command": "pytest -q"}, PASSES), chat(7, "Done.")),
        export(span(1, {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "fixer"})),
    ]


def gemini_span(number, operation, sent, answered, **attributes):
    """A span of Gemini CLI's own, which is a trace by itself."""
    own = {"gen_ai.operation.name": operation, "gen_ai.agent.name": "gemini-cli"}
    for name, value in (("input", sent), ("output", answered)):
        text = json.dumps(value)
        cut = f"{text[:10_000]}...[TRUNCATED: original length {len(text)}]"
        own[f"gen_ai.{name}.messages"] = text if len(text) <= 10_000 else cut
    own |= {"gen_ai.conversation.id": "chat-1", **attributes}
    return export(span(number, own, parent=number, traceId=f"{number:032x}"))


def gemini_tool_span(number, tool, arguments, output, status="success"):
    response = {"responseParts": [{"functionResponse": {"response": {"output": output}}}]}
    ended = {"status": status, "response": response}
    return gemini_span(
        number, "tool_call", {"args": arguments}, ended, **{"gen_ai.tool.name": tool}
    )


def gemini_spans():
    context = f"<session_context>\n- **Workspace Directories:**\n  - {FOLDER}\n</session_context>"
    asked = [{"role": "user", "parts": [{"text": context}, {"text": TASK}]}]

    def model(number, *chunks):
        answer = [{"role": "model", "parts": [{"text": chunk}]} for chunk in chunks]
        usage = {"gen_ai.request.model": "model-1", "gen_ai.usage.input_tokens": 100}
        return gemini_span(number, "llm_call", asked, answer, **usage)

    def tests(number, output):
        text = f"Output: {output}\nProcess Group PGID: 7"
        return gemini_tool_span(number, "run_shell_command", {"command": "pytest -q"}, text)

    edit = {"file_path": f"{FOLDER}/cart.py", "old_string": OLD, "new_string": NEW}
    return [
        model(1),
        tests(2, f"{FAILS}\nExit Code: 1"),
        gemini_span(3, "schedule_tool_calls", [{"name": "run_shell_command"}], None),
        model(4, "It needs ", "rounding."),
        gemini_tool_span(5, "replace", edit, "Successfully modified file."),
        tests(6, PASSES),
        model(7, "Done."),
    ]


def nova():
    test = {"name": "test_total", "file": "test_cart.py", "short_traceback": "E   assert 3.1 == 3"}
    events = [
        ("test_discovery", {"total_failures": 1, "failing_tests": [test]}),
        ("planner_complete", {"iteration": 1, "plan": {"approach": "Round", "steps": ["Edit"]}}),
        ("patch_applied", {"iteration": 1, "step_number": 1, "changed_files": ["cart.py"]}),
        ("patch_applied", {"iteration": 1, "step": 1, "files_changed": ["cart.py"]}),
        ("run_tests_complete", {"iteration": 1, "failures_after": 0}),
        ("completion", {"status": "success"}),
    ]
    return [
        {"ts": at(0), "event": "start", "repo_path": FOLDER, "run_id": "rescue-1"},
        *({"ts": at(n), "event": event, "data": data} for n, (event, data) in enumerate(events, 1)),
    ]


EXAMPLES = {
    "claude-code": Example(lines(claude_code()), tool_calls=4, failed=1),
    "codex": Example(lines(codex()), tool_calls=3, failed=1),
    "gemini-cli": Example(lines(gemini_cli()), tool_calls=3, failed=1),
    "opencode": Example(document(agents.opencode()), tool_calls=3, failed=1),
    "copilot-cli": Example(lines(agents.copilot_cli()), tool_calls=3, failed=1),
    "copilot-chat": Example(lines(agents.copilot_chat()), tool_calls=3, failed=1),
    "cursor": Example(lines(agents.cursor()), tool_calls=3, failed=0),
    "cline": Example(document(agents.cline()), tool_calls=3, failed=1),
    "pi": Example(lines(agents.pi()), tool_calls=3, failed=1),
    "qwen-code": Example(lines(agents.qwen_code()), tool_calls=3, failed=1),
    "atif": Example(document(atif()), tool_calls=3, failed=1),
    "swe-agent": Example(document(swe_agent()), tool_calls=4, failed=1),
    "mini-swe-agent": Example(lines(mini_swe_agent()), tool_calls=3, failed=1),
    "openhands": Example(lines(openhands()), tool_calls=3, failed=1),
    "otlp": Example(lines(otlp()), tool_calls=3, failed=1),
    "nova": Example(lines(nova()), tool_calls=3, failed=1),
}
# The other forms in which an agent keeps the same story.
OTHER_FORMS = {
    "opencode 2": Example(document(agents.opencode2()), tool_calls=3, failed=1),
    "cline task": Example(lines(agents.cline_task()), tool_calls=3, failed=1),
    "cursor chat": Example(lines(agents.cursor_chat()), tool_calls=3, failed=1),
    "otlp of Gemini CLI": Example(lines(gemini_spans()), tool_calls=3, failed=1),
}
