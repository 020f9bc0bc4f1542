import pytest

from tests.importers.formats.examples import atif, atif_step, document, trajectory
from tests.importers.formats.support import following, load, outcomes
from tests.support import calls, write_lines


def shell(command, call_id="c", **result):
    return atif_step(call_id, "bash", {"command": command}, "", **result)


def delegation(**reference):
    return atif_step("d", "Task", {"prompt": "look"}, "", subagent_trajectory_ref=[reference])


def test_results_that_name_no_call_are_paired_by_their_step(project):
    step = shell("one")
    step["tool_calls"] += shell("two", "other")["tool_calls"]
    step["observation"]["results"] = [{"content": "Exit code 1"}, {"content": "Exit code 0"}]
    load(project, trajectory(step, shell("three") | {"observation": None}))
    assert outcomes(project) == [("one: exit 1", "error"), ("two", "ok"), ("three", "unknown")]


def test_a_result_may_come_in_a_later_step_or_have_no_call(project):
    late = {"source": "system", "observation": shell("x", extra={"exit_code": 2})["observation"]}
    stray = shell("ls", "l") | {"observation": shell("x", "absent")["observation"]}
    report = load(project, trajectory(shell("make") | {"observation": None}, late, stray))
    assert outcomes(project) == [("make: exit 2", "error"), ("ls", "unknown")]
    assert ["no call" in warning.message for warning in report.warnings] == [True]


def test_runs_that_share_a_session_id_stay_apart(project):
    both = [trajectory(shell("ls"), shell("make")), trajectory(shell("ls"), shell("pwd"))]
    assert load(project, both).runs == 2
    assert load(project, both[::-1]).steps == 0
    assert [run.tool_calls for run in project.runs()] == [2, 2]


def test_an_embedded_sub_agent_hangs_from_its_call(project):
    child = trajectory(shell("ls"), trajectory_id="sub")
    steps = delegation(trajectory_id="sub"), shell("end")
    load(project, trajectory(*steps, subagent_trajectories=[child]))
    assert following(project, "Agent look") == ["end", "ls"]
    assert following(project, "ls") == ["end"]


@pytest.mark.parametrize("is_child_first", [False, True])
def test_a_sub_agents_file_comes_along_without_its_copied_steps(project, root, is_child_first):
    child = trajectory(shell("make") | {"is_copied_context": True}, shell("ls"), name="sub")
    child["agent"]["extra"]["parent_session_id"] = "trial-1"
    path = write_lines(root / "sub.json", [child])
    if is_child_first:
        project.import_transcripts(path)
    reference = delegation(session_id="sub", trajectory_path="sub.json")
    load(project, trajectory(shell("make"), reference))
    assert sorted(call.label for call in calls(project)) == ["Agent look", "ls", "make"]
    assert following(project, "Agent look") == ["ls"]


def test_a_file_outside_the_transcripts_folder_is_not_read(project, root):
    write_lines(root / "sub.json", [trajectory(shell("ls"), name="sub")])
    report = load(project, trajectory(delegation(trajectory_path="../sub.json")), "in/main.json")
    assert report.tool_calls == 1
    assert "not a trajectory beside it" in report.warnings[0].message


@pytest.mark.parametrize("named", ["trial/trajectory.json", "trial"])
def test_a_continuation_goes_on_from_the_last_step(project, root, named):
    def part(command, **fields):
        return document(trajectory(atif_step("c", "Bash", {"command": command}, ""), **fields))

    (root / "trial").mkdir()
    files = {
        "trajectory.json": part("./first", continued_trajectory_ref="trajectory.cont-1.json"),
        "trajectory.cont-1.json": part("./second"),
    }
    for name, text in files.items():
        (root / "trial" / name).write_text(text)
    report = project.import_transcripts(named)
    assert (report.tool_calls, report.sub_agents, project.check()) == (2, 0, [])
    assert following(project, "./first") == ["./second"]
    assert project.import_transcripts("trial").steps == 0


def test_a_continuation_outside_the_folder_is_not_read(project, root):
    (root / "next.json").write_text(document(atif()))
    report = load(project, trajectory(continued_trajectory_ref="../next.json"), "trial/first.json")
    assert report.tool_calls == 0
    assert report.warnings[0].message.startswith("A continuation was skipped")
