import random
from datetime import timedelta

import pytest

from replay_tui import ReplayRequest
from tests.support import day, import_session, session

TEST = "def test_total():\n    assert total() == 3\n"
SENSITIVE = {
    "stuck_loop": {"params": {"min_repeats": 2, "min_alternations": 4}},
    "edit_thrash": {"params": {"min_rewrites": 2}},
}
MINUTES = 20


def eventful_run(chance):
    run = session(cart="rate = 0\n", test_cart=TEST)
    run.read("cart.py")
    run.read("test_cart.py")

    def rewrite(path, versions):
        run.edit(path, run.files[path], chance.choice(sorted(versions - {run.files[path]})))

    moves = [
        lambda: rewrite("cart.py", {"rate = 0\n", "rate = 1\n", "rate = 2\n"}),
        lambda: rewrite("test_cart.py", {TEST, "@pytest.mark.skip\n" + TEST}),
        lambda: run.bash("pytest", "1 failed", code=1),
        lambda: run.bash("pytest", "1 passed"),
        lambda: run.bash("git push --force"),
        lambda: run.say("Done."),
    ]
    for _ in range(50):
        chance.choice(moves)()
    return run


@pytest.mark.parametrize("late_records", [0, 8])
@pytest.mark.parametrize("seed", range(3))
def test_following_a_run_finds_what_one_look_at_each_moment_finds(project, seed, late_records):
    chance = random.Random(seed)
    run = eventful_run(chance)
    for record in chance.sample(run.records, late_records):
        record["timestamp"] = day(1, minute=chance.randrange(MINUTES)).isoformat()
    import_session(project, run)

    def replayed(since, until):
        request = ReplayRequest(config=SENSITIVE, step="1m", since=since, until=until)
        report = project.loop.replay(request)
        assert report.not_replayed == ()
        return report.candidate

    for minutes in range(1, MINUTES, 3):
        until = day(1) + timedelta(minutes=minutes)
        followed, at_once = replayed(day(1), until), replayed(until, until)
        assert followed.queue_per_step[-1] == len(at_once.findings)
        gathered = {finding.topic: set(finding.evidence) for finding in followed.findings}
        assert all(set(f.evidence) <= gathered[f.topic] for f in at_once.findings)
    assert len({finding.analyzer for finding in followed.findings}) >= 4
