"""Why an audit's checks cannot be replayed: something is missing, or no longer stands."""

from collections.abc import Iterator
from typing import Literal

from replay_tui.core.base.jsontext import as_text
from replay_tui.core.model.events import Event
from replay_tui.core.repository.git import commit_named
from replay_tui.core.repository.source import source_identity
from replay_tui.memory.artifacts import missing_parts
from replay_tui.memory.audits import Audit
from replay_tui.memory.event_stores import EventStores

Against = Literal["original", "current"]


def source_part(event: Event, name: str) -> str:
    """Give one field of the event's `source_identity`, or the empty string."""
    return as_text((event.source_identity or {}).get(name) or "")


def is_of_todays_source(stores: EventStores, event: Event) -> bool:
    """Tell whether the commit and the changes to tracked files are still the event's."""
    root = stores.store.root
    today, commit = source_identity(root), commit_named(root, source_part(event, "commit"))
    then = commit, source_part(event, "changes")
    return commit is not None and then == (today["commit"], today.get("changes", ""))


def missing_for(
    stores: EventStores, audit: Audit, checks: list[Event], against: Against
) -> Iterator[str]:
    """Name each body, step or commit that a replay of the checks needs and that is not here."""
    claims = (event for event in audit.claims if event.subject_kind not in ("replay", "triage"))
    yield from missing_parts(
        stores, (*checks, *claims), {event.event_id for event in audit.history}
    )
    if against == "current":
        return
    for event in checks:
        commit, patch = source_part(event, "commit"), source_part(event, "patch")
        if not commit_named(stores.store.root, commit):
            yield (
                f"the commit {commit}"
                if commit
                else "a commit to check out: none was recorded (--against current needs none)"
            )
        if patch and stores.body(patch) is None:
            yield f"the uncommitted changes of the time, {patch}"


def stale_causes(audit: Audit, checks: list[Event]) -> Iterator[str]:
    """Say which of the events under the checks were retracted or have expired.

    A check rests on the events that it names, and on those that brought its evidence.
    """
    for check in checks:
        named = {*check.evidence_refs, *check.trace_refs}
        for event in audit.history:
            state = audit.gone.get(event.event_id)
            is_beneath = event.event_id in named or not named.isdisjoint(event.evidence_refs)
            if state in ("retracted", "expired") and (
                event is check or (is_beneath and event.event_id != check.supersedes)
            ):
                beneath = f"{event.event_id}, on which the check rests,"
                what = "The check's event" if event is check else beneath
                cause = "was retracted" if state == "retracted" else "is past its valid_until"
                yield f"{what} {cause}."
