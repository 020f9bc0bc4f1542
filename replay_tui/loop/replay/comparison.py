"""Setting two arms side by side: which findings they share, and what the rest amounts to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from replay_tui.core.base.jsontext import Json
from replay_tui.loop.findings import Topic
from replay_tui.loop.policy.policy import rule_defaults
from replay_tui.loop.replay.report import Delta, Guard, JudgedFinding, ReplayVerdict, Report, Tally
from replay_tui.loop.rules.rule import is_rule

ENOUGH_JUDGED = 5
# What a person most needs to see comes first.
_ORDER = (
    "lost_approved",
    "added_rejected",
    "gained_approved",
    "avoided_rejected",
    "new_unjudged",
    "dropped_unjudged",
    "shared",
)


class Pair(NamedTuple):
    """One finding as each arm has it. At least one of them does."""

    incumbent: JudgedFinding | None
    candidate: JudgedFinding | None

    @property
    def finding(self) -> JudgedFinding:
        finding = self.incumbent or self.candidate
        assert finding is not None
        return finding

    @property
    def difference(self) -> str:
        """Give the name of its list in a `Delta`, or `shared`."""
        if self.incumbent and self.candidate:
            return "shared"
        if self.incumbent:
            names = {"approved": "lost_approved", "rejected": "avoided_rejected"}
            return names.get(self.finding.review, "dropped_unjudged")
        names = {"approved": "gained_approved", "rejected": "added_rejected"}
        return names.get(self.finding.review, "new_unjudged")


class SettingChange(NamedTuple):
    analyzer: str
    setting: str
    incumbent: Any
    candidate: Any


class ArmGuard(NamedTuple):
    """A rule's guard, and the arm that has it. `arm` is empty if it is the same in both."""

    rule: str
    arm: str
    guard: Guard


def guards_by_arm(report: Report) -> Iterator[ArmGuard]:
    """List the guards of both arms. A guard that differs between them is listed for each."""
    old, new = report.incumbent.guards, report.candidate.guards
    for name in {**old, **new}:
        if old.get(name) == new.get(name):
            yield ArmGuard(name, "", new[name])
            continue
        for arm, guards in (("incumbent", old), ("candidate", new)):
            if name in guards:
                yield ArmGuard(name, arm, guards[name])


def pair_up(incumbent: Sequence[JudgedFinding], candidate: Sequence[JudgedFinding]) -> list[Pair]:
    """Match the arms' findings one to one, so that two merged into one count as a loss."""
    by_recorded = {finding.recorded: finding for finding in candidate if finding.recorded}
    twins = {f.id: by_recorded[f.recorded] for f in incumbent if f.recorded in by_recorded}
    taken = {twin.id for twin in twins.values()}
    free: dict[Topic, list[JudgedFinding]] = defaultdict(list)
    for finding in candidate:
        if finding.id not in taken:
            free[finding.topic].append(finding)
    pairs = []
    for finding in incumbent:
        twin = twins.get(finding.id)
        if twin is None and (twin := next(filter(finding.overlaps, free[finding.topic]), None)):
            free[finding.topic].remove(twin)
        pairs.append(Pair(finding, twin))
    pairs += [Pair(None, finding) for findings in free.values() for finding in findings]
    return sorted(pairs, key=lambda p: (_ORDER.index(p.difference), p.finding.at, p.finding.id))


def delta_of(pairs: Sequence[Pair]) -> Delta:
    lists = {n: tuple(p.finding for p in pairs if p.difference == n) for n in Delta.model_fields}
    return Delta(**lists)


def tally(findings: Iterable[JudgedFinding]) -> Tally:
    counts: Counter[str] = Counter()
    for finding in findings:
        counts.update(filter(None, ("findings", finding.review, finding.outcome)))
    return Tally(**counts)


def verdict_of(
    delta: Delta, changed: Collection[str], not_replayed: Collection[str]
) -> ReplayVerdict:
    if any(name in not_replayed for name in changed):
        return "not_enough_evidence"
    if not delta.judged and not delta.unjudged:
        return "same"
    if judgements_needed(delta):
        return "not_enough_evidence"
    if not delta.lost_approved and not delta.added_rejected:
        return "better"
    if not delta.gained_approved and not delta.avoided_rejected:
        return "worse"
    return "mixed"


def judgements_needed(delta: Delta) -> int:
    """Count the differing findings that must still be judged before there is a verdict.

    It takes all of them, or at least five and at least half.
    """
    differing = delta.judged + delta.unjudged
    enough = min(differing, max(ENOUGH_JUDGED, (differing + 1) // 2))
    return max(enough - delta.judged, 0)


def setting_changes(incumbent: Json, candidate: Json) -> list[SettingChange]:
    """List the settings that differ. Of a rule that only one side has, those that it sets."""
    changes = []
    for analyzer in {**incumbent, **candidate}:
        tables = incumbent.get(analyzer), candidate.get(analyzer)
        before, after = map(_flat, tables)
        unset = _flat(rule_defaults()) if None in tables and any(map(is_rule, tables)) else {}
        changes += [
            SettingChange(analyzer, name, before.get(name), after.get(name))
            for name, value in {**before, **after}.items()
            if before.get(name) != after.get(name) and (name, value) not in unset.items()
        ]
    return changes


def _flat(settings: Any) -> Json:
    flat: Json = {}
    for name, value in settings.items() if isinstance(settings, dict) else ():
        if not isinstance(value, dict):
            flat[name] = value
        else:
            prefix = "" if name == "params" else f"{name}."
            flat |= {prefix + key: item for key, item in value.items()}
    return flat
