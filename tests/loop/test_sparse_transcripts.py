"""What a transcript does not record (results, times, usage) is unknown to the loop too."""

from replay_tui.sample.scripted import FOLDER
from tests.loop.scripted_calls import SKIP, bash, edit, skip
from tests.support import day, import_session, session


def unanswered(name, **arguments):
    return lambda run: run.call(name, arguments)


def record_bare(project, *steps):
    """Import a run that has neither times nor usage."""
    run = session("bare", day(1))
    run.prompt("Work")
    for step in steps:
        step(run)
    for line in run.records:
        del line["timestamp"]
        line["message"].pop("usage", None)
    import_session(project, run)


def analyzers_that_fire(project):
    return {finding.analyzer for finding in project.loop.run().findings}


def test_calls_with_no_result_are_not_known_to_have_the_same_one(project):
    record_bare(project, *[unanswered("Bash", command="gh run view")] * 5)
    assert analyzers_that_fire(project) == set()


def test_calls_with_the_same_result_are_a_loop_even_with_no_times(project):
    record_bare(project, *[bash("gh run view")] * 5)
    assert analyzers_that_fire(project) == {"stuck_loop"}


def test_what_a_call_set_out_to_do_is_found_without_its_result_and_has_no_known_cost(project):
    change = unanswered("Edit", file_path=f"{FOLDER}/a.py", old_string="a", new_string="b")
    record_bare(
        project, change, unanswered("Bash", command="git push --force"), lambda run: run.say("Done")
    )
    found = {finding.analyzer: finding for finding in project.loop.run().findings}
    assert found.keys() == {"risky_command", "unverified_change"}
    (cost,) = project.loop.costs([found["risky_command"]]).values()
    assert (cost.calls, cost.duration_ms, cost.tokens) == (1, None, None)


def test_a_guard_sees_that_a_change_was_undone_in_a_run_with_no_times(project):
    record_bare(project, skip("a"), skip("b"), edit("tests/a.py", f"{SKIP}\ndef t():", "def t():"))
    guard = project.loop.try_rule("no_skips", {"match": {"added": "mark.skip"}})
    assert [call.fate for call in guard.calls] == ["undone", "kept"]
