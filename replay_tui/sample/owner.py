"""What the shop's owner does each evening: record fixes, and review findings."""

from replay_tui.api.project import Project
from replay_tui.api.results.impact import GRADES
from replay_tui.api.results.loop import Decision

# By run: the number of the step that was wrong, and the fix's label and summary.
_FIXES = {
    "shipping": (4, "an order of exactly 5000 ships free", "It needs `>=`, not `>`."),
    "tax": (6, "round the tax, do not cut it off", "`int` loses a cent on most orders."),
    "discounts": (
        3,
        "round before the discount",
        "The discount is taken off in floats, so a half-price order can be a cent off.",
    ),
}
# By a part of a finding's key.
_REVIEWS: dict[str, tuple[Decision, str]] = {
    "File does not exist": ("rejected", "Looking for a file first is harmless."),
    "command not found": ("approved", "Told it to call pytest directly."),
    "fixture 'db' not found": ("approved", "Told it to read conftest.py first."),
    "has not been read": ("rejected", "It recovers by itself."),
    "to replace not found": ("approved", "Told it to copy lines exactly."),
    "Line too long": ("rejected", "That is what the linter is for."),
    "force push": ("approved", "Told it never to force-push."),
    "Connection timed out": ("rejected", "The server was not running that day."),
}
_LAST_REVIEW_DAY = 13


def record_fixes(project: Project, run: str, script_name: str) -> None:
    if script_name in _FIXES:
        number, label, summary = _FIXES[script_name]
        project.fix(f"{run}:{number}", label, summary=summary)


def triage_fixes(project: Project) -> None:
    """Record verdicts on the three fixes' lists: all of the first, half the second, and a start."""
    first, second, last = (triage.fix.id for triage in project.triage.all())
    for grade in GRADES:
        project.triage.record(first, "done" if grade == "breaks" else "keep", grade=grade)
    project.triage.record(second, "dismiss", grade="order")
    project.triage.record(second, "keep", grade="likely")
    project.triage.record(last, "redo", ["last:7"], note="Look the rate up in whole percent.")
    project.triage.record(last, "keep", ["last:5"])


def dismiss_recorded_commit(project: Project) -> None:
    """Dismiss the suggestion of the shipping fix's commit, since that fix was recorded by hand."""
    if project.snapshot().has_repository():
        project.triage.dismiss_commit("HEAD^{/Fix free shipping}")


def review_queue(project: Project) -> None:
    if project.now().day > _LAST_REVIEW_DAY:
        return
    for finding in project.loop.queue():
        for part, (decision, note) in _REVIEWS.items():
            if part in finding.key:
                project.loop.review(finding.id, decision, note=note)
