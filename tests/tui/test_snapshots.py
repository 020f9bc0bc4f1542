"""Every view at both sizes. After `make snapshots`, look at each picture that changed."""

from pathlib import Path

import pytest
from pytest_textual_snapshot import SVGImageExtension

from replay_tui import Project, ReplayRequest
from replay_tui.tui.app import Explorer
from replay_tui.tui.opening import Opening
from tests.blame.support import started
from tests.impact.triage.support import mend_rate, with_chain
from tests.support import NOW
from tests.tui.support import press, settle

SNAPSHOTS = Path(__file__).resolve().parents[2] / "snapshots" / "test_snapshots"
SIZES = {"120x36": (120, 36), "80x24": (80, 24)}
# The step that the cursor starts on, and the keys to press.
SAMPLE_VIEWS = {
    "history-run": (None, ["j", "j", "l"]),
    "runs-by-day": (None, []),
    "digest": (None, ["tab", "z"]),
    "digest-evidence": (None, ["f1"]),
    "runs-by-branch": (None, ["v"]),
    "runs-filtered": (None, ["F", "=since:2026-02-05"]),
    "runs-by-checkout": (None, ["v", "v"]),
    "history-edit": ("last:3", []),
    "history-prompt": (None, ["G", "l", "j"]),
    "history-output": (None, ["e", "o"]),
    "history-raw": ("last:3", ["[", "enter", "z"]),
    "history-rewind": ("Search waiting", []),
    "history-impact": ("last:3", ["i"]),
    "history-grades": ("last:3", ["i", "A"]),
    "history-reason": ("last:3", ["A", "n", "n", "n", "."]),
    "history-upstream": ("last:7", ["u", "N"]),
    "fixes": (None, ["2"]),
    "history-light": ("last:3", ["t"]),
    "history-search": (None, ["/", "=coupon_rate"]),
    "search-by-run": (None, ["/", "=receipt", "enter"]),
    "search-hint": (None, ["/", "=kinds:prompt"]),
    "conversation": (None, ["j", "j", "tab", "z"]),
    "net-change": (None, ["j", "j", "o", "tab", "z"]),
    "run-facts": (None, ["j", "j", "["]),
    "history-search-fault": (None, ["/", "=since:", "=x"]),
    "run-diff": (None, ["j", "j", "d", "j", "j", "j", "j", "d", "n"]),
    "fix-form": ("last:5", ["f", "=do not show the rate"]),
    "help": (None, ["?"]),
    "findings": (None, ["3"]),
    "candidate-form": (None, ["4", "c"]),
    "rule-form": (None, ["3", "g"]),
    "rule-fault": (None, ["3", "g", "=("]),
    "guard": (None, ["3", "g", "enter"]),
    "guard-adoption": (None, ["3", "g", "enter", "A", "ctrl+u", "=Dev"]),
    "guard-adopted": (None, ["3", "g", "enter", "A", "ctrl+u", "=Dev", "enter"]),
    "suggested-candidates": (None, ["4", "S"]),
    "adoption": (None, ["4", "A", "ctrl+u", "=Dev"]),
    "memory": (None, ["5", "[", "[", "j", "j"]),
    "memory-analogues": ("last:6", ["m"]),
    "code-step-lines": ("last:3", ["b"]),
    "code-range": (None, ["6", "r", "=HEAD~3..", "enter"]),
    "code-hunk": (None, ["6", "r", "=HEAD~3..", "enter", "n", "t"]),
    "code-find": (None, ["6", "/", "=cart:17"]),
    "compare": (None, ["4"]),
    "compare-light": (None, ["4", "t"]),
}
# One for each screen and each kind of page. `make test` draws only these, at the smaller size.
MAIN_VIEWS = {
    *("runs-by-day", "history-edit", "history-impact", "history-search", "conversation", "help"),
    *("run-diff", "fixes", "findings", "compare", "rule-form", "memory", "code-step-lines"),
}


@pytest.fixture(params=[pytest.param("120x36", marks=pytest.mark.slow), "80x24"])
def looks_right(request, snap_compare, monkeypatch):
    monkeypatch.setattr(SVGImageExtension, "dirname", classmethod(lambda *_, **__: str(SNAPSHOTS)))

    def compare(project, keys=(), **opening):
        async def drive(pilot):
            await settle(pilot)
            await press(pilot, *keys)
            for field in pilot.app.screen.query("Input"):
                field.cursor_blink = False
            await pilot.pause(0.1)

        explorer = Explorer(project, Opening(**opening))
        return snap_compare(explorer, terminal_size=SIZES[request.param], run_before=drive)

    return compare


@pytest.mark.parametrize(
    "view",
    [v if v in MAIN_VIEWS else pytest.param(v, marks=pytest.mark.slow) for v in SAMPLE_VIEWS],
)
def test_sample(looks_right, sample, view):
    name, keys = SAMPLE_VIEWS[view]
    assert looks_right(sample, keys, node_id=name and sample.show(name).node.id)


@pytest.mark.parametrize("screen", ["history", "fixes", "findings", "compare", "memory", "code"])
def test_empty(looks_right, project, screen):
    assert looks_right(project, screen=screen)


@pytest.mark.parametrize("is_recorded", [False, True], ids=["suggested", "opened"])
def test_fix_from_git(looks_right, project, is_recorded):
    shop = with_chain(started(project))
    shop.replace("receipt.py", "To pay:", "To pay")
    shop.commit("Fix the receipt's layout")
    commit = mend_rate(shop)
    if is_recorded:
        fix = project.triage.record_commit(commit)
        project.triage.record(fix.node.id, "redo", fix.impact)
    assert looks_right(project, "j" if is_recorded else "", screen="fixes")


def test_plain_graph(looks_right, project):
    previous = None
    for label in ("Plan the release", "Freeze main", "Build the wheel", "Tag 1.4.0", "Publish"):
        previous = project.add(label, after=previous, tags=["release"]).id
    project.link(project.add("Write the notes", after="Freeze main").id, "Tag 1.4.0")
    project.add("Announce", after="Publish", status="error", error="The mailing list bounced")
    fix = project.fix("Build the wheel", "include the stylesheets", files=["pyproject.toml"])
    assert looks_right(project, node_id=fix.node.id)


def test_damaged_store(looks_right, root):
    (root / ".nooa").mkdir()
    (root / ".nooa/replay.json").write_text("<<<<<<< HEAD\n")
    assert looks_right(Project(root, now=NOW))


def test_invalid_candidate(looks_right, sample):
    request = ReplayRequest(config={"tool_failure": {"params": {"min_cuont": 5}}})
    assert looks_right(sample, screen="compare", request=request)
