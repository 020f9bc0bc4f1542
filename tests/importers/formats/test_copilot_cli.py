import pytest

from tests.importers.formats.agents import (
    copilot_call,
    copilot_cli,
    copilot_events,
)
from tests.importers.formats.basics import CART, lines
from tests.importers.formats.support import (
    assert_same_in_pieces,
    following,
    fresh_project,
    load,
    outcomes,
    story,
)


def still_running(call_id, command, shell):
    told = f"so far\n<command with shellId: {shell} is still running after 10 seconds. Wait.>"
    return copilot_call(call_id, "bash", {"command": command}, told)


def shutdown(requests, tokens, model="model-1"):
    usage = {"inputTokens": tokens, "outputTokens": 7 * requests, "cacheReadTokens": 100}
    metrics = {"requests": {"count": requests}, "usage": usage}
    return "session.shutdown", {"modelMetrics": {model: metrics}}


REPLY = ("assistant.message", {"content": "Yes.", "outputTokens": 7})


def test_a_long_command_ends_by_a_notification_or_a_poll(project, root):
    ended = "<exited with exit code 2>"
    events = copilot_events(
        *still_running("c1", "./told", 1),
        ("system.notification", {"kind": {"shellId": "1", "exitCode": 2}}),
        *copilot_call("c2", "read_bash", {"shellId": "1"}, ended),
        *still_running("c3", "./polled", 2),
        *copilot_call("c4", "read_bash", {"shellId": "2"}, ended),
        *copilot_call("c5", "bash", {"command": "./quotes"}, f"{ended}\n<exited with exit code 0>"),
    )
    load(project, events)
    assert outcomes(project) == [
        ("./told: exit 2", "error"),
        ("Wait", "ok"),
        ("./polled", "unknown"),
        ("Wait for ./polled: exit 2", "error"),
        ("./quotes", "ok"),
    ]
    assert_same_in_pieces(root, events)


@pytest.mark.parametrize("is_newer", [False, True])
def test_a_sub_agent_is_a_run_of_its_own(project, root, is_newer):
    start, end = copilot_call("t", "task", {"description": "Look", "prompt": "Look here."}, "Seen.")
    if is_newer:
        own = [
            ("subagent.started", {"toolCallId": "t"}),
            ("user.message", {"content": "Look here."}),
        ]
        own += copilot_call("c", "view", {"path": "cart.py"}, CART)
        own = [(*event, {"agentId": "agent-1"}) for event in own]
    else:
        own = copilot_call("c", "view", {"path": "cart.py"}, CART, parentToolCallId="t")
    events = copilot_events(start, *own, end, REPLY)
    assert load(project, events).sub_agents == 1
    assert sorted(following(project, "Agent Look")) == ["Look here.", "Yes."]
    assert following(project, "Look here.") == ["Read cart.py"]


def test_usage_is_unknown_until_the_program_has_exited(project):
    load(project, copilot_events(REPLY))
    assert project.runs()[0].to_json()["usage"] is None


@pytest.mark.parametrize("second_exit", [shutdown(3, 1100), shutdown(1, 500)], ids=["all", "since"])
def test_a_resumed_session_counts_each_token_once(project, second_exit):
    load(project, copilot_events(REPLY, REPLY, shutdown(2, 700), REPLY, second_exit))
    usage = project.runs()[0].to_json()["usage"]
    assert (usage["input"], usage["output"]) == (1000, 21)


def test_a_total_is_not_priced_as_one_long_prompt(root):
    def cost(requests):
        project = fresh_project(root)
        total = shutdown(requests, 150_000 * requests, "gemini-2.5-pro")
        load(project, copilot_events(*[REPLY] * requests, total))
        return project.runs()[0].to_json()["cost_usd"]

    assert cost(4) == pytest.approx(4 * cost(1), rel=0.01)


def test_what_vs_code_retells_is_left_out_of_a_folder(project, root):
    retold = root / "storage/GitHub.copilot-chat/transcripts/chat-1.jsonl"
    retold.parent.mkdir(parents=True)
    retold.write_text(lines(copilot_cli()))
    assert project.import_transcripts("storage").steps == 0
    assert project.import_transcripts(retold).tool_calls == 3


def test_the_time_that_early_versions_add_is_no_part_of_a_prompt(project):
    typed = "Go on.\n\n<current_datetime>2026-02-01T09:00:00.000Z</current_datetime>"
    load(project, copilot_events(("user.message", {"content": typed})))
    assert story(project) == [("prompt", "Go on.")]


def test_a_command_that_the_user_ran_is_a_message(project):
    (_, asked), ended = copilot_call(
        "u", "local_shell", {"command": "ls"}, "a.py", isUserRequested=True
    )
    assert not load(project, copilot_events(("tool.user_requested", asked), ended)).warnings
    assert story(project) == [("message", "User shell command: ls")]
