"""A report in words, the same on every surface."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from replay_tui.core.base.text import count_of
from replay_tui.core.base.times import short_date
from replay_tui.loop.replay.comparison import (
    SettingChange,
    guards_by_arm,
    judgements_needed,
    setting_changes,
)
from replay_tui.loop.replay.report import Delta, Guard, JudgedFinding, Report

DIFFERENCES = {
    "lost_approved": "LOST",
    "added_rejected": "ADDED",
    "gained_approved": "gained",
    "avoided_rejected": "avoided",
    "new_unjudged": "new",
    "dropped_unjudged": "dropped",
    "shared": "",
}
FATES = {
    "refused": "refused by a person",
    "failed": "failed",
    "undone": "undone or fixed later",
    "kept": "kept",
}
GUARD_CAVEAT = "A replay cannot know what the agent would have done instead of a stopped call."
_GUARD_VERBS = {"off": "matched", "warn": "warned of", "ask": "asked about", "deny": "denied"}
_BLANK = re.compile(r"<\w+>")
_BARS = "▁▂▃▄▅▆▇█"


def verdict_word(report: Report) -> str:
    return report.verdict.replace("_", " ").capitalize()


def verdict_reason(report: Report) -> str:
    """Give the rest of the sentence that starts with the verdict."""
    delta = report.delta
    changed = {
        c.analyzer for c in setting_changes(report.incumbent.config, report.candidate.config)
    }
    if blind := [skipped.what for skipped in report.not_replayed if skipped.what in changed]:
        return f"the candidate changes {' and '.join(blind)}, which could not be replayed"
    if report.verdict == "same":
        if not changed:
            return "the candidate changes no setting"
        if not report.steps:
            return "the window holds no pass"
        return "both raise the same findings" + (
            ", under other guards" if any(guards_of(report)) else ""
        )
    if needed := judgements_needed(delta):
        differing = count_of(delta.judged + delta.unjudged, "finding")
        return f"the policies differ in {differing}, {delta.judged} judged. Judge {needed} more"
    return f"the candidate {_effects(delta)}"


def basis(report: Report) -> str:
    """Say how many judgements the verdict rests on."""
    delta = report.delta
    differing = delta.judged + delta.unjudged
    return f"{delta.judged} of {count_of(differing, 'difference')} judged" if differing else ""


def span(report: Report) -> str:
    names = {"per-pass": ("pass", "passes"), "1d": ("day", "days")}
    first, last = report.since, report.until
    end = last.day if (first.year, first.month) == (last.year, last.month) else short_date(last)
    dates = short_date(first) + ("" if first.date() == last.date() else f"–{end}")
    if first.year != last.year:
        dates = f"{short_date(first)}, {first.year}–{end}, {last.year}"
    unit = names.get(report.step, ("point in time", "points in time"))
    return f"{count_of(report.steps, *unit)}, {dates}"


def not_replayed(report: Report) -> str:
    listed = "; ".join(f"{skipped.what} ({skipped.reason})" for skipped in report.not_replayed)
    sentence = f"Not replayed: {listed}" if listed else "Every enabled analyzer was replayed."
    return f"{_outdated(report)} {sentence}" if report.outdated else sentence


def _outdated(report: Report) -> str:
    names = ", ".join(dict.fromkeys(each.analyzer for each in report.outdated))
    until = short_date(max(each.until for each in report.outdated))
    missing = sum(len(each.not_reproduced) for each in report.outdated)
    effect = (
        f"{count_of(missing, 'recorded finding')} cannot be reproduced"
        if missing
        else "what they recorded may differ"
    )
    return f"Passes up to {until} ran another version of {names}, so {effect}."


def guard_summary(guard: Guard) -> str:
    """Give the rest of the sentence that starts with a guard's name."""
    calls = f"{len(guard.steps):,} of {count_of(guard.of, 'call')}"
    fates = [f"{getattr(guard, f):,} {words}" for f, words in FATES.items() if getattr(guard, f)]
    return f"would have {_GUARD_VERBS[guard.action]} {calls}" + (
        f": {', '.join(fates)}" if fates else ""
    )


def guards_of(report: Report) -> Iterator[tuple[str, Guard]]:
    """List the guards that the candidate adds, changes or drops, each named with its arm."""
    return ((f"{rule} ({arm})", guard) for rule, arm, guard in guards_by_arm(report) if arm)


def adoption_warning(report: Report) -> str:
    """Say why a person may want to wait with this adoption, or nothing."""
    if report.verdict != "not_enough_evidence":
        return ""
    return f"There is not enough evidence for this change: {verdict_reason(report)}."


def title(finding: JudgedFinding) -> str:
    """Name a finding briefly: by its key, unless that is only a file's name, or has blanks."""
    is_telling = ": " in finding.key and not _BLANK.search(finding.key)
    return finding.key if is_telling else finding.summary


def standing(finding: JudgedFinding) -> str:
    return finding.outcome or (finding.review if finding.is_judged else "unjudged")


def setting_value(value: Any) -> str:
    return "–" if value is None else value if isinstance(value, str) else json.dumps(value)


def settings_sentence(changes: Sequence[SettingChange]) -> str:
    listed = (
        f"{analyzer}.{name} {_change(before, after)}" for analyzer, name, before, after in changes
    )
    return ", ".join(listed) or "no setting changes"


def _change(before: Any, after: Any) -> str:
    if before is None:
        return f"= {setting_value(after)}"
    return "removed" if after is None else f"{setting_value(before)} → {setting_value(after)}"


def sparkline(sizes: Sequence[int], top: int, width: int) -> str:
    """Draw sizes as a line of bars, in which a cell that covers several shows their peak.

    `top` is the end of the scale, so that two arms can share it.
    """
    cells = max(width, 1)
    bounds = [len(sizes) * index // cells for index in range(cells + 1)] if sizes else []
    peaks = (max(sizes[start : max(end, start + 1)]) for start, end in pairwise(bounds))
    return "".join(_BARS[-(-peak * (len(_BARS) - 1) // max(top, 1))] for peak in peaks)


def _effects(delta: Delta) -> str:
    effects = [
        (verb, len(findings), review)
        for verb, findings, review in (
            ("avoids", delta.avoided_rejected, "rejected"),
            ("gains", delta.gained_approved, "approved"),
            ("adds", delta.added_rejected, "rejected"),
            ("loses", delta.lost_approved, "approved"),
        )
        if findings
    ]
    phrases = [
        f"{verb} {count} that you {review}"
        if index
        else f"{verb} {count_of(count, review + ' finding')}"
        for index, (verb, count, review) in enumerate(effects)
    ]
    return " and ".join(filter(None, (", ".join(phrases[:-1]), *phrases[-1:])))
