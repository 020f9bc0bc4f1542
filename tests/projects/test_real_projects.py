"""Memory's replay on small real projects. Each is built once, and taken through a defect's life."""

import pytest

from tests.memory.support import check, event
from tests.projects import builders
from tests.support import day

DOWNLOADING = (builders.pip, builders.uv, builders.poetry, builders.npm, builders.go)
BUILDERS = [builders.offline, *(pytest.param(b, marks=pytest.mark.projects) for b in DOWNLOADING)]


@pytest.mark.parametrize("build", BUILDERS)
def test_a_defect_is_reproduced_until_it_is_fixed(build, project, root, monkeypatch):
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

    small.mend()
    for audit in audits:
        assert replayed(3, audit) == ("changed_result", [False], "not_reproduced")
    project.at(day(4)).memory.record([event(first, "resolution", resolution="fixed")])
    # The user's code is right by now, so only the checkout's can show the defect.
    assert replayed(5, first, "original") == ("same_result", [True], "resolved")

    with monkeypatch.context() as without_a_sandbox:
        without_a_sandbox.setattr("replay_tui.memory.replaying.why_no_sandbox", lambda: "none here")
        assert replayed(6, first, "original") == ("same_result", [True], "resolved")

    small.break_the_environment()
    monkeypatch.setenv("GOPROXY", "off")
    assert replayed(8, first) == ("blocked_replay", [], "resolved")
