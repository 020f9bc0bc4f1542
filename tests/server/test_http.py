import json
import signal
import subprocess
import sys

from replay_tui.core.repository.root import open_store
from tests.loop.support import eight_days, fail
from tests.support import NOW, day, every_byte, process

CANDIDATE = {"config": {"tool_failure": {"params": {"min_count": 5}}}}


def test_a_replay_and_the_policy_equal_the_commands_to_the_byte(project, serve, root):
    eight_days(project)
    (root / "candidate.json").write_text(json.dumps(CANDIDATE))
    server = serve()
    for request, command in (
        (("POST", "replay", CANDIDATE), ("replay", "--config", "candidate.json")),
        (("GET", "config"), ("policy",)),
    ):
        assert server(*request)[0] == 200
        assert server.text + "\n" == process("loop", *command, "--json", "--now", NOW).stdout


def test_of_two_adoptions_at_once_one_wins(project, serve):
    eight_days(project)
    server = serve()
    report = server("POST", "replay", CANDIDATE)[1]["report"]
    sent = [server.send("POST", "config", {"report": report, "by": by}) for by in ("a", "b")]
    answers = dict(map(server.answer_on, sent))
    assert answers[409]["error"]["code"] == "loop.stale_report"
    ((event, _),) = project.loop.policy().history
    assert event.to_json() == answers[200]["event"]
    assert project.loop.policy().config["tool_failure"]["params"]["min_count"] == 5


def test_only_this_machine_with_the_token_gets_in(serve):
    server, other = serve(), serve()
    assert server.address.hostname == "127.0.0.1"
    own = f"localhost:{server.address.port}"
    for status, headers in [
        (200, {"Host": own, "Origin": f"http://{own}"}),
        (401, {"Authorization": ""}),
        (401, {"Authorization": "Bearer é"}),
        (401, {"Authorization": f"Bearer {other.token}"}),
        (403, {"Host": f"shop.example:{server.address.port}"}),
        (403, {"Origin": "https://shop.example"}),
        (403, {"Origin": "null"}),
    ]:
        assert server("GET", "config", **headers)[0] == status, headers


def test_bad_input_is_named_and_nothing_is_run_or_written(project, serve, root):
    eight_days(project)
    server = serve()
    runs_a_command = {"config": {"mine": {"command": ["touch", "ran"]}}}
    report = server("POST", "replay", runs_a_command)[1]["report"]
    project.loop.replay(project.loop.parse_request(CANDIDATE)).save("report.json")
    before = every_byte(root)
    for status, cause, *request in [
        (400, "not JSON", "POST", "replay", b"{"),
        (400, "JSON object", "POST", "replay", []),
        (400, "tool_failure", "POST", "replay", {"config": {"tool_failur": {}}}),
        (400, "writes no file", "POST", "replay", CANDIDATE | {"out": "x.json"}),
        (
            400,
            "the object that a replay gave",
            "POST",
            "config",
            {"report": "report.json", "by": "a"},
        ),
        (400, "not a replay report", "POST", "config", {"report": {}, "by": "a"}),
        (400, "cannot be set over HTTP", "POST", "config", {"report": report, "by": "a"}),
        (409, "edited", "POST", "config", {"report": report | {"steps": "x"}, "by": "a"}),
        (413, "16 MiB", "POST", "replay", b" " * (16 * 1024 * 1024 + 1)),
        (404, "Not Found", "GET", "other"),
        (405, "Not Allowed", "GET", "replay"),
    ]:
        got, answer = server(*request)
        assert (got, answer["ok"], cause in answer["error"]["message"]) == (status, False, True), (
            cause
        )
    assert every_byte(root) == before


def test_a_request_that_waits_holds_up_no_other(project, serve):
    fail(project, day(1))
    server = serve()
    report = server("POST", "replay", CANDIDATE)[1]["report"]
    with open_store(project.root).lock():
        waiting = server.send("POST", "config", {"report": report, "by": "a"})
        assert server("POST", "replay", CANDIDATE)[1]["report"] == report
        assert server("GET", "config")[1]["policy"]["history"] == []
    assert server.answer_on(waiting)[0] == 200


def test_a_taken_port_is_an_error_and_ctrl_c_ends_the_server(serve):
    server = serve()
    second = process("serve", "--port", server.address.port)
    assert (second.returncode, "Cannot listen on port" in second.stderr) == (1, True)
    assert server("GET", "config")[0] == 200
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(60) == 130


def test_no_other_command_imports_the_extra():
    script = (
        "import sys; from replay_tui.cli.main import run; run(['--help']); run(['setup']);"
        "sys.exit(bool({'mcp', 'starlette', 'uvicorn'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
