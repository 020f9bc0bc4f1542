from replay_tui import ReplayRequest
from tests.support import day

EIGHT_DAYS = (3, 3, 3, 3, 3, 6, 6, 3)


def fail(project, at, times=3, tool="Bash", error="boom"):
    return [project.at(at).add("call", tool=tool, error=error).id for _ in range(times)]


def run_pass(project, number):
    return project.at(day(number, 18)).loop.run()


def decide(project, number, finding, decision):
    return project.at(day(number, 19)).loop.review(finding.id, decision)


def eight_days(project):
    for number, count in enumerate(EIGHT_DAYS, start=1):
        fail(project, day(number), count, tool=f"tool{number}")
        (finding,) = run_pass(project, number).findings
        decide(project, number, finding, "rejected" if number <= 5 else "approved")


def candidate(step="per-pass", since=None, until=None, **params):
    config = {"tool_failure": {"params": params}}
    return ReplayRequest(config=config, step=step, since=since, until=until)


def set_policy(project, text):
    (project.root / ".nooa").mkdir(exist_ok=True)
    (project.root / ".nooa/policy.toml").write_text(text)
