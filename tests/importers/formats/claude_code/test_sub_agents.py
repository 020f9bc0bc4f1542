import json

import pytest

from tests.importers.formats.claude_code.scripts import Session, answers, notification, progress
from tests.importers.formats.support import following, fresh_project, load, outcomes, story
from tests.support import calls, write_lines


def delegating():
    run = Session()
    run.prompt("Speed up the build")
    with run.agent("profile", "Find what is slow.", "The linker."):
        run.bash("time cc", "9 s", why="First the compiler.")
        run.bash("time ld", "ld: out of memory", code=1)
    run.bash("make fast")
    return run


def own_file(run, folder):
    side = run.split()[1]
    return write_lines(folder / f"agent-{side[0]['agentId']}.jsonl", side)


def test_a_sub_agent_is_read_from_progress_records(project):
    assert load(project, delegating().with_progress()).warnings == ()
    main, sub_agent = project.runs()
    assert (sub_agent.parent, sub_agent.tool_calls, sub_agent.failed) == (main.id, 2, 1)
    assert following(project, "Agent profile") == ["make fast", "Find what is slow."]
    assert following(project, "time ld: exit 1") == ["make fast"]


def test_a_sub_agent_of_a_sub_agent_hangs_from_its_own_call(project):
    run = delegating()
    records, side = run.with_progress(), run.split()[1]
    outer_call, inner_call = records[2]["parentToolUseID"], side[1]["message"]["content"][1]["id"]
    deeper = Session("deeper")
    deeper.bash("strace cc")
    for record in deeper.records:
        inner = progress(record | {"agentId": "deep", "sessionId": run.id}, inner_call)
        records.insert(-5, progress(side[0], outer_call) | {"uuid": f"outer-{record['uuid']}"})
        records[-6]["data"]["message"] = inner
    load(project, records)
    assert "strace cc" in following(project, "time cc")
    parents = {run.id: run.parent for run in project.runs()}
    assert parents[f"deep.{run.id[:8]}"] == f"{side[0]['agentId']}.{run.id[:8]}"


@pytest.mark.parametrize("place", ["main/subagents", ".", "elsewhere"])
@pytest.mark.parametrize("order", ["session first", "file first", "together"])
def test_a_sub_agents_own_file_replaces_its_progress_records(project, root, tmp_path, place, order):
    run, folder = delegating(), tmp_path / "logs"
    if order == "file first":
        project.import_transcripts(own_file(run, folder / place))
    main = write_lines(folder / "main.jsonl", run.with_progress())
    if order == "session first":
        project.import_transcripts(main)
    own_file(run, folder / place)
    project.import_transcripts(folder)
    plain = fresh_project(root)
    load(plain, run.records)
    assert answers(project) == answers(plain)
    assert project.check() == []


def test_calls_that_a_sub_agents_file_lacks_come_from_progress_records(project, tmp_path):
    run = delegating()
    write_lines(own_file(run, tmp_path / "main/subagents"), run.split()[1][:3])
    project.import_transcripts(write_lines(tmp_path / "main.jsonl", run.with_progress()))
    assert following(project, "Find what is slow.") == ["time cc"]
    assert following(project, "time cc") == ["time ld: exit 1"]
    assert [(run.tool_calls, run.failed) for run in project.runs()] == [(4, 1), (2, 1)]


def test_the_description_beside_a_sub_agent_names_its_call(project, tmp_path):
    run = Session()
    run.call("Agent", {"description": "first", "prompt": "Look."})
    with run.agent("second", "Look.", "Seen."):
        pass
    main = run.split()[0][:-1]
    path = own_file(run, tmp_path / "main/subagents")
    call = main[-1]["message"]["content"][0]["id"]
    path.with_suffix(".meta.json").write_text(json.dumps({"toolUseId": call}))
    project.import_transcripts(write_lines(tmp_path / "main.jsonl", main))
    assert following(project, "Agent second") == ["Look."]


def test_a_workflows_agent_hangs_from_the_call_that_ran_the_workflow(project, tmp_path):
    run, agent = Session(), Session("agent")
    for name in ("audit", "port"):
        call = run.call("Workflow", {"name": name})
        run.result(call, "Launched", facts={"taskId": name, "runId": f"wf_{name}"})
    agent.prompt("Audit the parser.")
    agent.amend(isSidechain=True, agentId="a1", sessionId=run.id)
    own_file(agent, tmp_path / "main/subagents/workflows/wf_audit")
    project.import_transcripts(write_lines(tmp_path / "main.jsonl", run.records))
    audit, _ = calls(project)
    assert "Audit the parser." in following(project, audit.id)


def test_a_side_question_does_not_repeat_the_session(project, tmp_path):
    run = Session()
    run.prompt("Pack it")
    run.bash("tar cf a.tar .")
    main = list(run.records)
    run.prompt("What is cf?")
    side = [record | {"isSidechain": True, "agentId": "aside-1"} for record in run.records]
    write_lines(tmp_path / "main/subagents/agent-aside-1.jsonl", side)
    project.import_transcripts(write_lines(tmp_path / "main.jsonl", main))
    assert [label for _, label in story(project)] == ["Pack it", "tar cf a.tar .", "What is cf?"]


def test_an_agent_in_the_background_leads_back_only_once_it_has_ended(project, tmp_path):
    run = delegating()
    main, side = run.split()
    agent = side[0]["agentId"]
    main[2]["toolUseResult"]["status"] = "async_launched"
    own_file(run, tmp_path / "main/subagents")
    path = write_lines(tmp_path / "main.jsonl", main)
    project.import_transcripts(path)
    assert (outcomes(project)[0][1], following(project, "The linker.")) == ("unknown", [])
    run.prompt(notification(agent, "completed", "Agent finished"))
    project.import_transcripts(write_lines(path, run.split()[0]))
    assert (outcomes(project)[0][1], following(project, "The linker.")) == ("ok", ["make fast"])


@pytest.mark.parametrize(
    ("index", "held"), [(2, "a prompt"), (3, "a tool call"), (4, "a tool's result")]
)
def test_work_in_an_unknown_kind_of_record_gives_a_warning(project, index, held):
    records = delegating().with_progress()[: index + 1]
    records[index]["data"]["type"] = "swarm_progress"
    (warning,) = load(project, records).warnings
    assert warning.message == (
        f"A record of type 'progress/swarm_progress' was skipped, though it holds {held}."
    )
