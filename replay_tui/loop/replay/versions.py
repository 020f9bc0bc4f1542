"""Where a replay cannot reproduce what a pass recorded, because an analyzer has changed since."""

from collections import defaultdict
from collections.abc import Iterator

from replay_tui.loop.history import LoopHistory, RecordedPass
from replay_tui.loop.policy.policy import Policy
from replay_tui.loop.replay.report import Arm, Outdated
from replay_tui.loop.replay.schedule import Schedule


def outdated_passes(
    policy: Policy, incumbent: Arm, history: LoopHistory, schedule: Schedule
) -> Iterator[Outdated]:
    """Find the passes within the replay that ran another version of a replayed analyzer."""
    reproduced = {finding.recorded for finding in incumbent.findings}
    within = [each for each in history.passes if schedule.since <= each.tick.at <= schedule.until]
    for name, configured in policy.analyzers.items():
        version = configured.analyzer.version
        by_version: dict[int, list[RecordedPass]] = defaultdict(list)
        for recorded in within if name in incumbent.per_analyzer else ():
            if (then := recorded.data.version_of(name)) is not None and then != version:
                by_version[then].append(recorded)
        for then, passes in by_version.items():
            raised = (f.id for each in passes for f in each.change.raised if f.analyzer == name)
            yield Outdated(
                analyzer=name,
                recorded_version=then,
                version=version,
                passes=len(passes),
                until=passes[-1].tick.at,
                not_reproduced=tuple(each for each in raised if each not in reproduced),
            )
