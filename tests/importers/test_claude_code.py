from itertools import permutations

import pytest

from replay_tui import Project
from tests.support import NOW, calls, import_session, session, write_lines

CART = "def total(items):\n    return sum(items)\n"


def labels(project, ids):
    return [project.show(node_id).node.label for node_id in ids]


def following(project, label):
    return [node.label for node in project.show(label).relations["next"]]


def test_steps_say_what_happened(project):
    run = session(cart=CART)
    run.prompt("# Round it\nPlease.")
    run.read("cart.py")
    run.edit(
        "cart.py", "    return sum(items)", "    x = sum(items)\n    return round(x)", "To round."
    )
    run.bash("cd /home/dev/shop && pytest -q", "E       assert 1 == 2\n2 failed, 5 passed in 1s", 1)
    run.edit("cart.py", "absent", "x")
    run.say("Done.")
    report = import_session(project, run)
    assert (report.runs, report.steps, report.tool_calls, report.failed) == (1, 6, 4, 2)
    assert [(node.kind, node.label) for node in project.nodes()] == [
        ("prompt", "Round it Please."),
        ("read", "Read cart.py"),
        ("edit", "Edit cart.py +2 −1"),
        ("command", "pytest -q: 2 failed"),
        ("edit", "Edit cart.py: String to replace not found in file"),
        ("message", "Done."),
    ]
    _, edit, tests, _ = calls(project)
    assert (edit.files, edit.status, edit.meta["durationMs"]) == (("cart.py",), "ok", 400)
    assert edit.to_json()["createdAt"] == "2026-02-01T09:01:03.400Z"
    assert (tests.status, tests.error) == ("error", "assert 1 == 2")
    detail = project.detail(edit.id)
    assert (detail.said, detail.edits[0].before) == ("To round.", CART)
    assert project.check() == []


def test_paths_are_relative_to_the_project_when_the_run_started_inside_it(project, root):
    run = session()
    run.result(run.call("Read", {"file_path": f"{root}/web/app.js"}), "")
    run.result(run.call("Read", {"file_path": "/etc/hosts"}), "")
    for record in run.records:
        record["cwd"] = f"{root}/web"
    import_session(project, run)
    assert [call.files for call in calls(project)] == [("web/app.js",), ("/etc/hosts",)]


def test_parallel_calls_are_chained_and_only_a_rewind_forks(project):
    run = session()
    run.prompt("go")
    first = run.call("Bash", {"command": "one"})
    fork = run.last_uuid
    second = run.call("Bash", {"command": "two"})
    run.result(second, "")
    run.last_uuid = fork
    run.result(first, "")
    run.say("done")
    answered = run.last_uuid
    run.prompt("try this")
    run.say("tried")
    run.last_uuid = answered
    run.prompt("no, that")
    import_session(project, run)
    assert [following(project, label) for label in ("go", "one", "two", "done", "tried")] == [
        ["one"],
        ["two"],
        ["done"],
        ["try this", "no, that"],
        [],
    ]


def test_a_run_goes_on_through_compaction_and_local_commands(project):
    run = session()
    run.bash("before")
    run.prompt("<command-name>/model</command-name>")
    run.prompt("<local-command-stdout>Set model</local-command-stdout>")
    boundary = {"type": "system", "uuid": "b", "parentUuid": None, "sessionId": run.id}
    run.records.append(boundary | {"logicalParentUuid": run.last_uuid})
    run.last_uuid = "b"
    run.prompt("So far…")
    run.records[-1]["isCompactSummary"] = True
    run.prompt("<command-name>/pr</command-name>\n<command-args>draft</command-args>")
    run.bash("after")
    import_session(project, run)
    assert labels(project, project.show("before").downstream) == [
        "Context compacted. So far…",
        "/pr draft",
        "after",
    ]


def delegating():
    run = session()
    run.prompt("go")
    with run.agent("look", "Look around.", "Nothing."):
        run.bash("inner")
    run.bash("outer")
    side = [record for record in run.records if record.get("isSidechain")]
    return run, [record for record in run.records if record not in side], side


def assert_delegated(project):
    downstream = labels(project, project.show("Agent look").downstream)
    assert downstream == ["Look around.", "inner", "Nothing.", "outer"]
    assert following(project, "Nothing.") == ["outer"]
    assert [(run.steps, bool(run.parent)) for run in project.runs()] == [(6, False), (3, True)]


def test_a_sub_agent_in_the_same_file_is_tied_to_its_call_by_the_prompt(project):
    run, _, _ = delegating()
    for record in run.records:
        record.pop("agentId", None)
        record.pop("toolUseResult", None)
    import_session(project, run)
    assert_delegated(project)


@pytest.mark.parametrize("place", ["agent-1.jsonl", "main/subagents/agent-1.jsonl"])
def test_a_session_brings_its_sub_agents_files(project, tmp_path, place):
    _, main, side = delegating()
    write_lines(tmp_path / place, side)
    project.import_transcripts(write_lines(tmp_path / "main.jsonl", main))
    assert_delegated(project)


def test_a_sub_agent_may_be_imported_before_its_parent(project, tmp_path):
    _, main, side = delegating()
    project.import_transcripts(write_lines(tmp_path / "a/side.jsonl", side))
    project.import_transcripts(write_lines(tmp_path / "b/main.jsonl", main))
    assert_delegated(project)


def test_a_late_result_is_a_new_step_that_readers_see_in_its_call(project, tmp_path):
    run = session()
    run.prompt("build")
    run.bash("make", "error: no rule", code=2)
    path = write_lines(tmp_path / "t.jsonl", run.records[:2])
    project.import_transcripts(path)
    assert calls(project)[0].status == "unknown"

    report = project.import_transcripts(write_lines(path, run.records))
    assert (report.steps, report.tool_calls, report.failed) == (1, 0, 1)
    whole = Project(tmp_path / "home", now=NOW)
    whole.import_transcripts(path)
    assert project.nodes() == whole.nodes()
    assert project.overview().summary.nodes == 3
    assert project.import_transcripts(path).steps == 0
    assert project.check() == []


@pytest.mark.parametrize("order", list(permutations((0, 4, 8))))
def test_one_run_in_several_files_is_one_numbered_chain_in_any_order(project, root, order):
    run = session()
    for command in "abcdef":
        run.bash(command)
    for n in order:
        project.import_transcripts(write_lines(root / f"{n}.jsonl", run.records[n : n + 4]))
    for reader in (project, Project(root)):
        steps = [reader.show(f"last:{number}") for number in range(1, 7)]
        assert [step.node.label for step in steps] == list("abcdef")
        following = [[node.label for node in step.relations["next"]] for step in steps]
        assert following == [*map(list, "bcdef"), []]


def test_last_words_that_lead_to_a_call_are_no_step_of_their_own(project, root):
    run = session()
    run.prompt("build")
    run.say("I will build it.")
    run.bash("make")
    path = write_lines(root / "t.jsonl", run.records[:2])
    project.import_transcripts(path)
    message = project.show("I will build it.").node
    project.import_transcripts(write_lines(path, run.records))
    for reader in (project, Project(root)):
        assert [node.label for node in reader.nodes()] == ["build", "make"]
        assert [node.label for node in reader.show("build").relations["next"]] == ["make"]
        assert reader.show(message.id).node.meta["withdrawn"] is True
    assert project.runs()[0].steps == 2


def test_importing_again_restores_lost_evidence(project, root):
    run = session()
    run.bash("ls", "a.py")
    import_session(project, run)
    (root / ".nooa/evidence.db").unlink()
    assert project.detail("ls").is_missing
    assert [problem.code for problem in project.check()] == ["missing_evidence"]
    assert import_session(project, run).steps == 0
    assert project.detail("ls").output == "a.py"
    assert project.check() == []
