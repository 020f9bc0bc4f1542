"""What an import added."""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import count_of
from replay_tui.importers.reading.source import SourceWarning

_ADDED = ("runs", "sub_agents", "steps", "tool_calls", "failed", "restored", "corrected")
_PARTICULARS = re.compile(r"""\(.*\)|(?<!\w)'[^']*'|"[^"]*"|\d[\d,]*""")
_MOST_WARNING_LINES = 5


@dataclass(frozen=True)
class WarningGroup(SourceWarning):
    """The warnings of one kind in one file: the first one's line and message, and their number."""

    count: int = 1

    @property
    def kind(self) -> str:
        """Give the message without the names, numbers and details that vary."""
        return _PARTICULARS.sub("…", self.message)


@dataclass(frozen=True)
class ImportReport:
    """What was newly added. `runs` includes the `sub_agents`."""

    runs: int = 0
    sub_agents: int = 0
    steps: int = 0
    tool_calls: int = 0
    failed: int = 0
    restored: int = 0
    """Steps that were there, and whose missing evidence is back."""
    files: int = 0
    passed_over: int = 0
    warnings: tuple[WarningGroup, ...] = ()
    corrected: int = 0
    """Steps that were there, and are now read differently."""

    def then(self, later: "ImportReport") -> "ImportReport":
        """Add up this round and a later one over the same paths."""
        added = {name: getattr(self, name) + getattr(later, name) for name in _ADDED}
        total = replace(later, **added, warnings=self.warnings + later.warnings)
        return total.with_warnings_grouped()

    def with_warnings_grouped(self) -> "ImportReport":
        """Leave one warning for each file and kind."""
        groups = _grouped(self.warnings, lambda warning: (warning.file, warning.kind))
        merged = (replace(group[0], count=sum(w.count for w in group)) for group in groups)
        return replace(self, warnings=tuple(merged))

    def warning_lines(self) -> list[str]:
        """Put the warnings in a few lines: one each or, if there are many, one for each kind."""
        if len(self.warnings) <= _MOST_WARNING_LINES:
            return [_warning_line([warning]) for warning in self.warnings]
        kinds = _grouped(self.warnings, lambda warning: warning.kind)
        hidden = len(kinds[_MOST_WARNING_LINES:])
        more = f"{count_of(hidden, 'more kind')} of warning. " if hidden else ""
        return [*map(_warning_line, kinds[:_MOST_WARNING_LINES]), f"{more}--json lists every file."]

    def to_json(self) -> Json:
        return vars(self) | {"warnings": [warning.to_json() for warning in self.warnings]}

    def sentence(self) -> str:
        """Say what was added, restored and corrected."""
        restored = f" Restored the evidence of {count_of(self.restored, 'step')}."
        corrected = f" Corrected {count_of(self.corrected, 'step')}."
        notes = (restored if self.restored else "", corrected if self.corrected else "")
        return self._what_is_new() + "".join(notes)

    def _what_is_new(self) -> str:
        if not self.steps:
            where = f" in {count_of(self.files, 'transcript')}"
            return f"Nothing new{where if self.files or not self.corrected else ''}."
        runs = count_of(self.runs - self.sub_agents, "new run")
        if self.sub_agents:
            runs += f" and {count_of(self.sub_agents, 'sub-agent')}"
        calls = count_of(self.tool_calls, "tool call")
        return f"Imported {count_of(self.steps, 'step')} ({calls}, {self.failed:,} failed), {runs}."


def _grouped(
    warnings: Iterable[WarningGroup], key: Callable[[WarningGroup], Hashable]
) -> list[list[WarningGroup]]:
    groups: dict[Hashable, list[WarningGroup]] = {}
    for warning in warnings:
        groups.setdefault(key(warning), []).append(warning)
    return list(groups.values())


def _warning_line(alike: list[WarningGroup]) -> str:
    """Show the first of some warnings, which are of one kind and each from another file."""
    first, count = alike[0], sum(warning.count for warning in alike)
    place = f"{first.file}:{first.line}" if first.line else first.file
    files = f" in {len(alike):,} files" if len(alike) > 1 else ""
    return f"{place}: {first.message}" + (f" ({count:,} times{files})" if count > 1 else "")
