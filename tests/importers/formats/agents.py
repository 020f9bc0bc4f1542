"""The examples' story as OpenCode, Copilot, Cursor, Cline, Pi and Qwen Code record it."""

import json

from tests.importers.formats.basics import CART, FAILS, FOLDER, NEW, OLD, PASSES, TASK, at, ms

WHY, TESTS = "It needs rounding.", {"command": "pytest -q"}


def text(words):
    return {"type": "text", "text": words}


def opencode_message(second, role, *parts, **info):
    if role == "assistant":
        tokens = {"input": 100, "output": 10, "cache": {"read": 50, "write": 0}}
        info = {"modelID": "model-1", "tokens": tokens} | info
    return {"info": {"role": role, "time": {"created": ms(second)}, **info}, "parts": list(parts)}


def opencode_call(tool, arguments, output="", status="completed", **metadata):
    state = {"status": status, "input": arguments, "metadata": metadata}
    state["error" if status == "error" else "output"] = output
    return {"type": "tool", "tool": tool, "callID": "same-each-time", "state": state}


def opencode_export(*messages, name="ses_1", folder=FOLDER, **info):
    title = "New session - 2026-02-01T09:00:00.000Z"
    info = {"id": name, "directory": folder, "title": title} | info
    return {"info": info, "messages": list(messages)}


def opencode(folder=FOLDER, name="ses_1"):
    edit = {"filePath": f"{folder}/cart.py", "oldString": OLD, "newString": NEW}
    attached = text("Called the Read tool.") | {"synthetic": True}
    return opencode_export(
        opencode_message(0, "user", text(TASK), attached),
        opencode_message(1, "assistant", opencode_call("bash", TESTS, FAILS, exit=1)),
        opencode_message(2, "assistant", text(WHY), opencode_call("edit", edit, "Edited.")),
        opencode_message(3, "assistant", opencode_call("bash", TESTS, PASSES, exit=0)),
        opencode_message(4, "assistant", text("Done.")),
        name=name,
        folder=folder,
    )


def opencode2_call(tool, arguments, output="", **metadata):
    state = {"status": "completed", "input": arguments, "content": [text(output)]}
    return {"type": "tool", "id": "c", "name": tool, "state": state | {"metadata": metadata}}


def opencode2_message(second, kind, **fields):
    return {"id": f"msg_{second}", "type": kind, "time": {"created": ms(second)}, **fields}


def opencode2_export(*messages, name="ses_1", **info):
    info |= {"id": name, "location": {"directory": FOLDER}}
    return {"info": info, "messages": list(messages)}


def opencode2():
    def reply(second, *content):
        tokens = {"input": 100, "output": 10}
        return opencode2_message(second, "assistant", content=list(content), tokens=tokens)

    edit = {"path": f"{FOLDER}/cart.py", "oldString": OLD, "newString": NEW}
    return opencode2_export(
        opencode2_message(0, "user", text=TASK),
        reply(1, opencode2_call("shell", TESTS, FAILS, exit=1)),
        reply(2, text(WHY), opencode2_call("edit", edit, "Edited.")),
        reply(3, opencode2_call("shell", TESTS, PASSES, exit=0)),
        reply(4, text("Done.")),
        name="ses_2",
    )


def copilot_events(*events, folder=FOLDER):
    """Each event is its type and its data, and may have further fields."""
    start = ("session.start", {"sessionId": "copilot-1", "context": {"cwd": folder}})
    return [
        {"type": kind, "data": data, "id": f"e{n}", "timestamp": at(n), **dict(*fields)}
        for n, (kind, data, *fields) in enumerate([start, *events])
    ]


def copilot_call(call_id, tool, arguments, output, **fields):
    call = {"toolCallId": call_id, **fields}
    return [
        ("tool.execution_start", call | {"toolName": tool, "arguments": arguments}),
        ("tool.execution_complete", call | {"success": True, "result": {"content": output}}),
    ]


def copilot_cli(folder=FOLDER):
    edit = {"path": f"{folder}/cart.py", "old_str": OLD, "new_str": NEW}
    return copilot_events(
        ("user.message", {"content": TASK, "transformedContent": f"<reminder/>{TASK}"}),
        *copilot_call("c1", "bash", TESTS, f"{FAILS}\n<exited with exit code 1>"),
        ("assistant.message", {"content": WHY, "toolRequests": [{"toolCallId": "c2"}]}),
        *copilot_call("c2", "edit", edit, "Updated."),
        *copilot_call("c3", "bash", TESTS, f"{PASSES}\n<shellId: 2 completed with exit code 0>"),
        ("assistant.message", {"content": "Done.", "model": "model-1"}),
        folder=folder,
    )


def chat_request(number, prompt):
    return {"requestId": f"request_{number}", "timestamp": ms(number), "message": {"text": prompt}}


def chat_result(*rounds):
    """Each round is the agent's words and, if it made a call, the tool, arguments and output."""
    made, results = [], {}
    for number, (words, *call) in enumerate(rounds):
        made.append({"response": words, "toolCalls": []})
        if call:
            tool, arguments, output = call
            call_id = f"call_{number}"
            made[-1]["toolCalls"] = [
                {"id": call_id, "name": tool, "arguments": json.dumps(arguments)}
            ]
            leaves = [{"text": line, "lineBreakBefore": True} for line in output.split("\n")]
            results[call_id] = {"content": [{"value": {"node": {"children": leaves}}}]}
    context = [{"text": f"I am working in a workspace with the following folders:\n- {FOLDER} \n"}]
    metadata = {"toolCallRounds": made, "toolCallResults": results}
    return {"metadata": metadata | {"renderedGlobalContext": context}}


def copilot_chat():
    def displayed(code):
        terminal = {"commandLine": {"original": "pytest -q"}}
        terminal["terminalCommandState"] = {"exitCode": code}
        return {"kind": "toolInvocationSerialized", "toolSpecificData": terminal}

    edit = {"filePath": f"{FOLDER}/cart.py", "oldString": OLD, "newString": NEW}
    result = chat_result(
        ("", "run_in_terminal", TESTS, FAILS),
        (WHY, "replace_string_in_file", edit, "Edited."),
        ("", "run_in_terminal", TESTS, PASSES),
        ("Done.",),
    )
    return [
        {"kind": 0, "v": {"creationDate": ms(0), "sessionId": "chat-1", "requests": []}},
        {"kind": 2, "k": ["requests"], "v": [chat_request(1, TASK)]},
        {"kind": 2, "k": ["requests", 0, "response"], "v": [displayed(None)]},
        {"kind": 2, "k": ["requests", 0, "response"], "v": [displayed(1), displayed(0)], "i": 0},
        {"kind": 1, "k": ["requests", 0, "result"], "v": result},
    ]


def cursor_says(role, *blocks):
    return {"role": role, "message": {"content": list(blocks)}}


def tool_use(tool, arguments, **fields):
    return {"type": "tool_use", "name": tool, "input": arguments, **fields}


def cursor(folder=FOLDER):
    edit = {"path": f"{folder}/cart.py", "old_string": OLD, "new_string": NEW}
    when = "<timestamp>Sunday, Feb 1, 2026, 2:30 PM (UTC+5:30)</timestamp>"
    notes = f"/home/dev/.cursor/projects/{folder.strip('/').replace('/', '-')}/notes.txt"
    return [
        cursor_says("user", text(f"{when}\n<user_query>\n{TASK}\n</user_query>")),
        cursor_says("assistant", text("[REDACTED]"), tool_use("Read", {"path": notes})),
        cursor_says("assistant", text(f"{WHY}\n\n[REDACTED]"), tool_use("StrReplace", edit)),
        cursor_says("assistant", tool_use("Shell", TESTS)),
        cursor_says("assistant", text("Done.")),
        {"type": "turn_ended", "status": "success"},
    ]


def bubble(number, words="", kind=2, **fields):
    return {"bubbleId": f"b{number}", "type": kind, "createdAt": at(number), "text": words} | fields


def tool_bubble(number, tool, arguments, result, **fields):
    made = {"name": tool, "status": "completed", "rawArgs": json.dumps(arguments)}
    return bubble(number, toolFormerData=made | {"result": json.dumps(result)} | fields)


def cursor_chat(folder=FOLDER):
    """The header and the messages, as they come out of the editor's database."""
    edit = {"file_path": "cart.py", "old_string": OLD, "new_string": NEW}
    files = {f"file://{folder}/cart.py": {"content": CART}}
    return [
        {"composerId": "chat-1", "folder": folder, "originalFileStates": files},
        bubble(0, TASK, kind=1, modelInfo={"modelName": "model-1"}),
        tool_bubble(1, "run_terminal_cmd", TESTS, {"output": FAILS, "exitCodeV2": 1}),
        bubble(2, WHY),
        tool_bubble(3, "search_replace", edit, {"resultForModel": "Edited."}),
        tool_bubble(4, "run_terminal_cmd", TESTS, {"output": PASSES, "exitCodeV2": 0}),
        bubble(5, "Done."),
    ]


def cline_session(*turns, name="1769936400000_abcde", folder=FOLDER):
    """Each turn is a role and its blocks."""
    about = {"modelInfo": {"id": "model-1"}, "metrics": {"inputTokens": 100, "outputTokens": 10}}
    messages = [
        {"role": role, "content": blocks, "ts": ms(second)} | (about if role != "user" else {})
        for second, (role, *blocks) in enumerate(turns)
    ]
    told = f"You are Cline.\n4. Working Directory: {folder}\n"
    return {"sessionId": name, "updated_at": at(9), "system_prompt": told, "messages": messages}


def cline_call(tool, arguments, content, *words):
    answer = {"type": "tool_result", "tool_use_id": "t", "content": content}
    return [("assistant", *words, tool_use(tool, arguments, id="t")), ("user", answer)]


def cline(folder=FOLDER):
    edit = {"path": f"{folder}/cart.py", "old_text": OLD, "new_text": NEW}
    tests = {"commands": ["pytest -q"]}
    failed = {"result": FAILS, "error": "Command exited with code 1", "success": False}
    return cline_session(
        ("user", text(f'<user_input mode="act">{TASK}</user_input>')),
        *cline_call("run_commands", tests, [failed]),
        *cline_call("editor", edit, json.dumps({"result": "Edited.", "success": True}), text(WHY)),
        *cline_call("run_commands", tests, [{"result": PASSES, "success": True}]),
        ("assistant", text("Done.")),
        folder=folder,
    )


def cline_user(*texts, folder=FOLDER, when="2/1/2026, 1:00:00\u202fAM"):
    details = (
        f"<environment_details>\n# Current Time\n{when} (America/Los_Angeles, UTC-8:00)\n\n"
        f"# Current Working Directory ({folder}) Files\ncart.py\n</environment_details>"
    )
    return {"role": "user", "content": [*map(text, texts), text(details)]}


def cline_task(folder=FOLDER):
    def reply(*blocks):
        return {"role": "assistant", "content": list(blocks)}

    ran = "[execute_command for 'pytest -q'] Result:"
    diff = f"------- SEARCH\n{OLD}=======\n{NEW}+++++++ REPLACE"
    as_xml = f"{WHY}\n<replace_in_file>\n<path>cart.py</path>\n<diff>\n{diff}\n</diff>\n"
    return [
        cline_user(f"<task>\n{TASK}\n</task>", "# task_progress RECOMMENDED", folder=folder),
        reply(tool_use("execute_command", TESTS)),
        cline_user(f"{ran}\nCommand failed with exit code 1.\nOutput:\n{FAILS}"),
        reply(text(f"{as_xml}</replace_in_file>")),
        cline_user("[replace_in_file for 'cart.py'] Result:", "The content was saved."),
        reply(tool_use("execute_command", TESTS)),
        cline_user(f"{ran}\nCommand executed successfully (exit code 0).\nOutput:\n{PASSES}"),
        reply(text("Done.")),
    ]


def pi_session(*messages, name="pi-1", folder=FOLDER):
    """Each message follows the one before, unless it has `after`, the number of another."""
    header = {"type": "session", "version": 3, "id": name, "timestamp": at(0), "cwd": folder}
    entries = [
        {"type": "message", "id": f"e{n}", "parentId": f"e{message.pop('after', n - 1)}"}
        | {"timestamp": at(n), "message": message}
        for n, message in enumerate(map(dict, messages), 1)
    ]
    return [header, *entries]


def pi_reply(*blocks, ending="stop"):
    about = {"model": "model-1", "usage": {"input": 100, "output": 10, "cacheRead": 50}}
    return {"role": "assistant", "content": list(blocks), "stopReason": ending} | about


def pi_call(tool, arguments, output, *words, failed=False):
    call = {"type": "toolCall", "id": "t", "name": tool, "arguments": arguments}
    result = {"role": "toolResult", "toolCallId": "t", "content": [text(output)], "isError": failed}
    return [pi_reply(*words, call, ending="toolUse"), result]


def pi(folder=FOLDER, name="pi-1"):
    edit = {"path": "cart.py", "edits": [{"oldText": OLD, "newText": NEW}]}
    return pi_session(
        {"role": "user", "content": [text(TASK)]},
        *pi_call("bash", TESTS, f"{FAILS}\n\nCommand exited with code 1", failed=True),
        *pi_call("edit", edit, "Replaced.", text(WHY)),
        *pi_call("bash", TESTS, PASSES),
        pi_reply(text("Done.")),
        name=name,
        folder=folder,
    )


def qwen_chat(*records, folder=FOLDER):
    """Each record is its type, its parts and its further fields."""
    return [
        {"uuid": f"record-number-{n}", "parentUuid": f"record-number-{n - 1}" if n else None}
        | {"sessionId": "qwen-1", "timestamp": at(n), "cwd": folder, "type": kind}
        | ({"message": {"parts": parts}} if parts else {})
        | fields
        for n, (kind, parts, fields) in enumerate(records)
    ]


def qwen_call(tool, arguments, output, *words, **outcome):
    call = {"functionCall": {"id": "call_1", "name": tool, "args": arguments}}
    response = {"functionResponse": {"id": "call_1", "response": {"output": output}}}
    return [
        ("assistant", [*words, call], {"model": "model-1"}),
        ("system", [], {"subtype": "ui_telemetry", "systemPayload": {"uiEvent": call}}),
        ("tool_result", [response], {"toolCallResult": {"status": "success"} | outcome}),
    ]


def qwen_code(folder=FOLDER):
    def tests(code, output):
        told = f"Command: pytest -q\nOutput: {output}\nError: (none)\nExit Code: {code}"
        return qwen_call("run_shell_command", TESTS, told)

    edit = {"file_path": f"{folder}/cart.py", "old_string": OLD, "new_string": NEW}
    shown = {"originalContent": CART}
    return qwen_chat(
        ("user", [{"text": TASK}], {}),
        *tests(1, FAILS),
        *qwen_call("edit", edit, "Updated.", {"text": WHY, "thought": True}, resultDisplay=shown),
        *tests(0, PASSES),
        ("assistant", [{"text": "Done."}], {}),
        folder=folder,
    )
