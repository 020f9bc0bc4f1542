"""Files whose steps people keep fixing."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from pydantic import Field

from replay_tui.core.base.text import one_line
from replay_tui.core.base.times import parse_duration
from replay_tui.core.model.nodes import Node
from replay_tui.loop.analyzer import Analyzer, Duration, Params
from replay_tui.loop.findings import Finding, Signal, suggest_instruction
from replay_tui.loop.view import PrefixView


class FixHotspotParams(Params):
    min_fixes: int = Field(3, ge=1, description="fixes of steps on one file")
    window: Duration = Field("90d", description="how far back to look")


def analyze(view: PrefixView, params: FixHotspotParams, now: datetime) -> Iterator[Signal]:
    start = now - parse_duration(params.window)
    by_path: dict[str, list[Node]] = defaultdict(list)
    for fix in view.fixes(start):
        for path in _files_of(fix, view):
            if fix.created_at > (view.decided_at(path) or start):
                by_path[path].append(fix)
    for path, fixes in by_path.items():
        if len(fixes) >= params.min_fixes:
            lessons = "; ".join(one_line(fix.label, 60) for fix in fixes[-3:])
            yield Signal(
                key=path,
                severity="high" if len(fixes) >= 6 else "medium",
                summary=f"Steps on {path} were fixed {len(fixes)} times",
                suggestion=suggest_instruction(f"When you change {path}, remember: {lessons}."),
                evidence=tuple(i for fix in fixes for i in (fix.fix_of, fix.id) if view.node(i)),
            )


def _files_of(fix: Node, view: PrefixView) -> tuple[str, ...]:
    target = view.node(fix.fix_of)
    return tuple(dict.fromkeys((target.files if target else ()) or fix.files))


def _clean_since(view: PrefixView, finding: Finding, approved_at: datetime) -> datetime | None:
    """Give the time of the file's last fix or the approval, if a step has touched it since."""
    again = [fix for fix in view.fixes(approved_at) if finding.key in _files_of(fix, view)]
    since = again[-1].created_at if again else approved_at
    return since if any(finding.key in step.files for step in view.steps(since)) else None


ANALYZER = Analyzer(
    name="fix_hotspot",
    about="Files whose steps people keep fixing.",
    params=FixHotspotParams,
    analyze=analyze,
    reads="evidence",
    clean_since=_clean_since,
)
