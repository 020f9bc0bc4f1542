"""Memory's replay and `impact --check` on small real projects."""

import pytest

from tests.memory.support import check, event
from tests.projects import builders
from tests.support import day, import_session, session

DOWNLOADING = (builders.pip, builders.uv, builders.poetry, builders.npm, builders.go)
BUILDERS = [
    pytest.param(builders.offline, marks=pytest.mark.slow),
    *(pytest.param(b, marks=pytest.mark.projects) for b in DOWNLOADING),
]


@pytest.mark.parametrize("build", BUILDERS)
def test_a_defect_is_reproduced_until_it_is_fixed(build, project, root, monkeypatch):
    """It is one long story, since building a project takes most of the time."""
    small = build(root)
    audits = small.commands
    project.at(day(1)).memory.record(
        [event(c, check=check(c), claim_level="CONFIRMED") for c in audits]
    )

    def replayed(number, audit, against="current"):
        """The verdict, whether it was reproduced, and the audit's status then."""
        memory, before = project.at(day(number)).memory, small.state()
        result = memory.replay(audit, against=against, run=True)
        assert small.state() == before
        found = [each.data["reproduced"] for each in result.events]
        return result.verdict, found, memory.show(audit).status

    first = audits[0]
    assert replayed(2, first) == ("same_result", [True], "confirmed")

    run = session()

    run.files[small.source] = (root / small.source).read_text()
    run.read(small.source)
    run.edit(small.source, builders.WRONG, builders.RIGHT)
    import_session(project, run)
    small.mend()
    assert project.undo_run("last", check=first).check.outcome == "failed"
    for audit in audits:
        assert replayed(3, audit) == ("changed_result", [False], "not_reproduced")
    project.at(day(4)).memory.record([event(first, "resolution", resolution="fixed")])
    # The user's code is right by now, so only the checkout's can show the defect.
    assert replayed(5, first, "original") == ("same_result", [True], "resolved")

    with monkeypatch.context() as without_a_sandbox:
        without_a_sandbox.setattr("replay_tui.memory.replaying.why_no_sandbox", lambda: "none here")
        assert replayed(6, first, "original") == ("same_result", [True], "resolved")
        # An installer would point the user's own environment at the checkout.
        installing = f"{small.install} && {first}"
        project.at(day(6)).memory.record([event(installing, check=check(installing, 0))])
        assert replayed(6, installing)[0] == "same_result"

    # It exits with the same code as the defect did.
    small.break_the_other_test()
    assert replayed(7, first) == ("changed_result", [None], "resolved")

    small.break_the_environment()
    monkeypatch.setenv("GOPROXY", "off")
    assert replayed(8, first) == ("blocked_replay", [], "resolved")
    assert project.undo_run("last", check=first).check.outcome == "unknown"
