"""What an analyzer raises, and what a person can say of it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from replay_tui.core.base.validation import Model, Time

Severity = Literal["low", "medium", "high"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
Decision = Literal["approved", "rejected"]
FindingOutcome = Literal["regressed", "held"]
_ADD_INSTRUCTION = "Add to the agent's instructions: "
_ANALYZERS_OF_DAMAGE = ("test_tampering", "risky_command")
_WORDING = ("severity", "summary", "suggestion", "examples")


@dataclass(frozen=True, kw_only=True)
class Signal:
    """What an analyzer reports. The loop makes it a finding, or adds it to one that waits.

    `key` says what it is about and stays the same over time. `evidence` holds step ids.
    """

    key: str
    summary: str
    evidence: tuple[str, ...]
    severity: Severity = "low"
    suggestion: str = ""
    examples: tuple[str, ...] = ()
    """Lines that quote what really happened: a command, a removed line, what somebody said."""

    def __post_init__(self) -> None:
        if self.severity not in SEVERITIES:
            raise ValueError(f"a severity is low, medium or high, not {self.severity!r}")


class Topic(NamedTuple):
    """What a finding is about. At most one finding waits for each topic."""

    analyzer: str
    key: str


class Finding(Model):
    """A signal that entered the queue, for a person to approve or reject."""

    id: str
    analyzer: str
    key: str
    severity: Severity
    summary: str
    suggestion: str
    evidence: tuple[str, ...]
    at: Time
    examples: tuple[str, ...] = ()

    @property
    def topic(self) -> Topic:
        return Topic(self.analyzer, self.key)

    @property
    def short_id(self) -> str:
        return self.id.removeprefix("finding_")[:8]

    def overlaps(self, other: "Finding") -> bool:
        """Tell whether the two findings have the same topic and a step in common."""
        return self.topic == other.topic and not set(self.evidence).isdisjoint(other.evidence)

    def new_evidence_in(self, later: "Finding | Signal") -> tuple[str, ...]:
        """List the later evidence that this finding does not have yet."""
        # A waiting finding's evidence grows long, so the set is made of the shorter side.
        new = set(later.evidence).difference(self.evidence)
        return tuple(step for step in dict.fromkeys(later.evidence) if step in new)

    def gathering(self, later: "Finding | Signal") -> "Finding":
        """Copy this finding with the later evidence added, and with the later wording."""
        return self.reworded(later, self.evidence + self.new_evidence_in(later))

    def reworded(self, later: "Finding | Signal", evidence: tuple[str, ...]) -> "Finding":
        """Copy this finding with the later wording, and with this evidence in place of its own."""
        words = {name: getattr(later, name) for name in _WORDING}
        return self.model_copy(update=words | {"evidence": evidence})

    def bare(self) -> "Finding":
        """Copy this as a plain `Finding`, without the fields that a subclass adds."""
        return Finding(**{name: getattr(self, name) for name in Finding.model_fields})


def suggest_instruction(line: str) -> str:
    """Write the `suggestion` to add a line to the agent's instructions."""
    return f'{_ADD_INSTRUCTION}"{line}"'


def suggested_instruction(finding: Finding) -> str | None:
    """Give the line that was passed to `suggest_instruction`, or None for any other suggestion.

    A stored finding has no field for the line, so the two functions must stay each other's inverse.
    """
    if not finding.suggestion.startswith(_ADD_INSTRUCTION):
        return None
    return finding.suggestion.removeprefix(_ADD_INSTRUCTION)[1:-1]


def worst_first(finding: Finding) -> tuple[int, bool, int, str]:
    """Give the key that sorts findings by harm. Lasting damage comes before wasted time."""
    is_damage = finding.severity == "high" and finding.analyzer in _ANALYZERS_OF_DAMAGE
    return -SEVERITIES.index(finding.severity), not is_damage, -len(finding.evidence), finding.id
