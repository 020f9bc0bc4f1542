from tests.importers.formats.examples import NEW, OLD, at, nova
from tests.importers.formats.support import load, outcomes, story
from tests.support import calls


def test_a_rescue_reads_as_tests_a_plan_and_the_saved_patch(project, root):
    (root / "patches").mkdir()
    diff = f"--- a/cart.py\n+++ b/cart.py\n@@ -2 +2 @@\n-{OLD}+{NEW}"
    (root / "patches/step-1.patch").write_text(diff)
    load(project, nova())
    assert story(project) == [
        ("command", "the test suite: 1 failed"),
        ("message", "Plan: Round - Edit"),
        ("edit", "Edit cart.py +1 −1"),
        ("command", "the test suite"),
        ("message", "Ended: success"),
    ]
    tests = calls(project)[0]
    assert (tests.files, tests.error) == (("test_cart.py",), "assert 3.1 == 3")


def test_a_patch_that_does_not_apply_fails_once(project):
    data = {"iteration": 1, "error_details": "corrupt patch at line 4"}
    events = [{"ts": at(5), "event": e, "data": data} for e in ("preflight_failed", "patch_error")]
    load(project, [nova()[0], *events])
    assert outcomes(project) == [("apply_patch: corrupt patch at line 4", "error")]
