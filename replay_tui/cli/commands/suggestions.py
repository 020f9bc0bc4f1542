"""`triage --suggest`."""

from collections.abc import Iterator

from replay_tui.api.errors import InputError
from replay_tui.api.results.impact import Suggestions
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import count_of, one_line
from replay_tui.cli.invocation import Invocation
from replay_tui.cli.output import dim, node_line, recorded_fix_line, styled

DECISIONS = ("record", "dismiss", "undo")
_MOST_STEPS = 3


def list_suggestions(invocation: Invocation, range: str | None, limit: int | None) -> None:
    project = invocation.project()
    found = project.triage.suggest(range, limit=limit)
    invocation.respond(found.to_json(), lambda: _lines(project.snapshot(), found))


def decide(invocation: Invocation, commit: str | None, decision: str) -> None:
    if commit is None or ".." in commit:
        raise InputError(f"Name one commit: `replay-tui triage --suggest COMMIT --{decision}`.")
    lists = invocation.project().triage
    if decision == "record":
        fix = lists.record_commit(commit)
        invocation.respond(fix.to_json(), lambda: [recorded_fix_line(fix)])
    else:
        event = (lists.dismiss_commit if decision == "dismiss" else lists.restore_commit)(commit)
        invocation.respond({"events": [event.to_json()]}, lambda: [event.summary])


def _lines(snapshot: Snapshot, found: Suggestions) -> Iterator[str]:
    for suggestion in found.suggestions:
        commit, suspects = suggestion.commit, suggestion.suspects
        day = dim(f"{commit.committed_at:%Y-%m-%d}")
        yield f"{styled(commit.id[:8], bold=True)}  {day}  {one_line(commit.subject)}"
        for suspect in suspects[:_MOST_STEPS]:
            lines = dim(f"{count_of(suspect.lines, 'line'):>10}")
            yield f"{lines}  {node_line(snapshot, snapshot[suspect.id])}"
        if others := suspects[_MOST_STEPS:]:
            yield dim(f"{'':12}and {count_of(len(others), 'other step')}")
    if found.unread:
        unread = count_of(len(found.unread), "commit")
        yield f"Skipped {unread} whose files this clone lacks, such as {found.unread[0][:8]}."
    if not found.suggestions:
        yield "No other commit looks like a fix of lines that a step wrote."
        return
    yield ""
    if found.has_more:
        yield f"These are the newest {found.limit}. Give --limit or a range for older ones."
    yield "`triage --suggest COMMIT --record` records one as a fix of its first step."
    yield "`triage --suggest COMMIT --dismiss` stops suggesting it."
