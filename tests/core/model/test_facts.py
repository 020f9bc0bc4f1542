"""Rules read a step's typed facts. Only a step from release 0.1.0 has them in its label alone."""

import json

import pytest

from replay_tui.core.model.facts import call_facts
from tests.support import calls, import_session, session, stored

NEW_FIELDS = ("reader", "subject", "refused", "poll", "check", "testsFailed")
REFUSAL = "The user doesn't want to proceed with this tool use."


def rewrite(root, change):
    graph = stored(root)
    for node in graph["nodes"]:
        change(node)
    (root / ".nooa/replay.json").write_text(json.dumps(graph))


def reword(node):
    node["label"] = "reworded"


def make_old(node):
    node["meta"] = {name: value for name, value in node["meta"].items() if name not in NEW_FIELDS}


@pytest.mark.parametrize("change", [reword, make_old])
def test_facts_outlast_a_new_label_and_are_recovered_from_an_old_one(project, root, change):
    run = session()
    run.prompt("Mend the cart")
    run.bash("pytest | tail -1", "3 failed, 9 passed in 0.1s")
    run.result(run.call("Bash", {"command": "git push"}), REFUSAL, failed=True)
    run.call("write_stdin", {"session_id": 1, "chars": ""}, "still running")
    run.call("Grep", {"pattern": "coupon in cart", "path": "src"}, "src/cart.py")
    run.call("Task", {"description": "Find the coupons", "prompt": "Look around."}, "None.")
    import_session(project, run)
    rewrite(root, change)
    tests, push, poll, search, agent = map(call_facts, calls(project))
    assert (tests.tests_failed, tests.was_refused, tests.is_poll) == (3, False, False)
    assert (push.was_refused, poll.is_poll) == (True, True)
    assert (search.subject, agent.subject) == ("coupon in cart", "Find the coupons")


def test_a_command_that_only_reads_like_a_refusal_is_none(project):
    run = session()
    run.bash("echo refused by the user")
    import_session(project, run)
    assert not call_facts(calls(project)[0]).was_refused
