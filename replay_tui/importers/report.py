"""What an import added."""

from dataclasses import dataclass, replace

from replay_tui.core.base.jsontext import Json
from replay_tui.core.base.text import count_of
from replay_tui.importers.reading.source import SourceWarning

_ADDED = ("runs", "sub_agents", "steps", "tool_calls", "failed", "restored", "corrected")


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
    warnings: tuple[SourceWarning, ...] = ()
    corrected: int = 0
    """Steps that were there, and are now read differently."""

    def then(self, later: "ImportReport") -> "ImportReport":
        """Add up this round and a later one over the same paths."""
        added = {name: getattr(self, name) + getattr(later, name) for name in _ADDED}
        return replace(later, **added, warnings=self.warnings + later.warnings)

    def to_json(self) -> Json:
        return vars(self) | {"warnings": [warning.to_json() for warning in self.warnings]}

    def sentence(self) -> str:
        restored = f" Restored the evidence of {count_of(self.restored, 'step')}."
        corrected = f" Corrected {count_of(self.corrected, 'step')}."
        notes = (restored if self.restored else "", corrected if self.corrected else "")
        return self._what_is_new() + "".join(notes)

    def _what_is_new(self) -> str:
        if not self.steps:
            return f"Nothing new in {count_of(self.files, 'transcript')}."
        runs = count_of(self.runs - self.sub_agents, "new run")
        if self.sub_agents:
            runs += f" and {count_of(self.sub_agents, 'sub-agent')}"
        calls = count_of(self.tool_calls, "tool call")
        return f"Imported {count_of(self.steps, 'step')} ({calls}, {self.failed:,} failed), {runs}."
