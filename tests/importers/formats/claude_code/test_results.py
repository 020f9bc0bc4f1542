import pytest

from tests.importers.formats.claude_code.scripts import Session, notification
from tests.importers.formats.support import load, story
from tests.support import calls, write_lines

SUMMARY = 'Background command "soak" failed with exit code 3'
FAILED = notification("b1", "failed", SUMMARY)
WARNED = f"[SYSTEM NOTIFICATION - NOT USER INPUT]\nNo person wrote this.\n\n{FAILED}"
POLLED = "<status>completed</status>\n<exit_code>3</exit_code>\n<output>leak</output>"
TELLINGS = {
    "a turn": lambda run: run.prompt(FAILED),
    "after a warning": lambda run: run.prompt(WARNED),
    "in a reminder": lambda run: run.prompt(f"<system-reminder>\n{WARNED}\n</system-reminder>"),
    "with another": lambda run: run.prompt(notification("b0", "completed", "Done") + FAILED),
    "the queue": lambda run: run.queue("enqueue", FAILED),
    "mid-turn": lambda run: run.attach("queued_command", prompt=FAILED),
    "a status": lambda run: run.attach(
        "task_status", taskId="b1", status="failed", deltaSummary=SUMMARY
    ),
    "the SDK": lambda run: run.other(
        "system", subtype="task_notification", task_id="b1", status="failed", summary=SUMMARY
    ),
    "a poll": lambda run: run.result(run.call("TaskOutput", {"task_id": "b1"}), POLLED),
}


@pytest.fixture
def run():
    run = Session()
    run.prompt("Soak it")
    return run


@pytest.mark.parametrize("telling", TELLINGS)
def test_a_background_command_is_unknown_until_it_is_told_to_have_failed(project, run, telling):
    run.background("./soak", "b1")
    load(project, run.records)
    assert calls(project)[0].status == "unknown"
    TELLINGS[telling](run)
    run.answer("It leaks.")
    load(project, run.records)
    soak = calls(project)[0]
    assert (soak.status, soak.meta["exitCode"], project.runs()[0].failed) == ("error", 3, 1)
    assert [kind for kind, _ in story(project)].count("prompt") == 1
    assert not any("<" in label for _, label in story(project))


@pytest.mark.parametrize(("told", "status"), [("completed", "ok"), ("killed", "unknown")])
def test_a_notification_ends_only_the_command_that_it_names(project, run, told, status):
    run.background("./serve", "b0")
    run.background("./soak", "b1")
    run.prompt(notification("b1", told, "It is over"))
    load(project, run.records)
    assert [call.status for call in calls(project)] == ["unknown", status]


def output_of(project, run, tmp_path, text, **result):
    run.result(run.call("Bash", {"command": "./scan"}), text, **result)
    project.import_transcripts(write_lines(tmp_path / "main.jsonl", run.records))
    return project.detail(calls(project)[0].id).output


def preview(path):
    return f"<persisted-output>\nOutput too large (2MB). Full output saved to: {path}\n\nPreview"


@pytest.mark.parametrize(
    ("text", "result"),
    [
        (preview("/gone/main/tool-results/r1.txt"), {}),
        (preview(r"C:\Users\A Dev\main\tool-results\r1.txt"), {}),
        (f"Exit code 1\n{preview('/gone/r1.txt')}", {"failed": True}),
        ("Error: result (9 MB) exceeds maximum tokens. It was saved to /gone/r1.txt.\nRead it", {}),
        ("The start", {"facts": {"persistedOutputPath": "/gone/r1.txt"}}),
    ],
)
def test_a_long_output_is_read_from_the_sessions_folder(project, run, tmp_path, text, result):
    (tmp_path / "main/tool-results").mkdir(parents=True)
    (tmp_path / "main/tool-results/r1.txt").write_text("The start\nThe end")
    assert output_of(project, run, tmp_path, text, **result).endswith("The start\nThe end")


@pytest.mark.parametrize("is_linked", [False, True])
def test_an_output_outside_the_sessions_folder_is_not_read(project, run, tmp_path, is_linked):
    outside = tmp_path / "diary.txt"
    outside.write_text("private")
    if is_linked:
        (tmp_path / "main/tool-results").mkdir(parents=True)
        (tmp_path / "main/tool-results/diary.txt").symlink_to(outside)
    assert output_of(project, run, tmp_path, preview(outside)) == preview(outside)


def test_a_tool_that_the_provider_runs_is_a_call(project, run):
    error = {"type": "web_search_tool_result_error", "error_code": "unavailable"}
    run.answer("No luck.")
    run.records[-1]["message"]["content"][:0] = [
        {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "leak"}},
        {"type": "web_search_tool_result", "tool_use_id": "s1", "content": error},
    ]
    load(project, run.records)
    assert [(call.tool, call.status) for call in calls(project)] == [("web_search", "error")]
    assert story(project)[-1] == ("message", "No luck.")


@pytest.mark.parametrize("apart", ["advisor_message", "compaction"])
def test_passes_that_a_response_leaves_out_of_its_counts_are_added_once(project, run, apart):
    own = {"input_tokens": 30, "output_tokens": 4}
    passes = [{"type": "message"} | own, {"type": apart, "input_tokens": 500, "output_tokens": 60}]
    for text in ("Well.", "It holds."):
        run.say(text)
        run.amend_message(id="msg_1", usage=own | {"iterations": passes})
    load(project, run.records)
    assert project.runs()[0].tokens == 594


def test_a_response_that_is_imported_midway_counts_once_and_in_full(project, run):
    run.say("Soaking.")
    run.amend_message(id="msg_1", usage={"input_tokens": 30, "output_tokens": 1})
    load(project, run.records)
    run.call("Bash", {"command": "./soak"})
    run.amend_message(id="msg_1", usage={"input_tokens": 30, "output_tokens": 12})
    load(project, run.records)
    assert (project.runs()[0].tokens, project.runs()[0].steps) == (42, 2)
