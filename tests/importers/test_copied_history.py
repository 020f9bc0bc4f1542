"""A session that starts with a copy of another is a fork of it, and the copy counts once."""

from tests.importers.formats.support import load, story
from tests.support import session


def original_and_copy():
    run = session()
    run.prompt("Fix the rounding")
    run.bash("pytest -q", "1 failed", code=1)
    shared = len(run.records)
    run.bash("pytest -q --lf", "1 passed")
    run.say("Fixed.")
    return run.records[:shared], [record | {"sessionId": "copy"} for record in run.records]


def test_the_copy_counts_once_and_the_rest_is_a_fork(project, root):
    original, copy = original_and_copy()
    load(project, original, "a.jsonl")
    alone = project.runs()[0].tokens
    load(project, copy, "b.jsonl")

    first, fork = project.runs()
    assert (fork.id, fork.parent, fork.is_fork, fork.title) == ("copy", first.id, True, first.title)
    assert (first.tool_calls, first.failed, fork.tool_calls, fork.failed) == (2, 1, 1, 0)
    assert first.tokens == alone + fork.tokens
    assert project.show(f"{first.id}:1").relations["next"] == (project.show("copy:1").node,)
    assert load(project, copy, "again.jsonl").steps == 0


def test_an_original_that_grows_into_its_copy_adds_nothing_twice(project):
    original, copy = original_and_copy()
    load(project, original[:1], "a.jsonl")
    load(project, copy, "b.jsonl")
    before = story(project)
    load(project, original, "a.jsonl")
    assert story(project) == before
    assert [run.parent for run in project.runs()] == ["", session().id]


def test_runs_that_merely_began_at_one_moment_are_not_copies(project):
    for name in ("one", "two"):
        run = session(name)
        run.prompt("Fix the rounding")
        load(project, run.records, f"{name}.jsonl")
    assert [(run.steps, run.parent) for run in project.runs()] == [(1, ""), (1, "")]
