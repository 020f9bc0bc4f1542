"""What `impact` answers: the graded steps, and the short answer."""

from collections import Counter
from dataclasses import dataclass

from replay_tui.core.base.jsontext import Json
from replay_tui.impact.grading.grades import GRADES, Grade, Graded
from replay_tui.impact.short_answer import ShortAnswer
from replay_tui.impact.summary import Summary


@dataclass(frozen=True)
class Impact:
    """The graded steps after a target or, upstream, before it."""

    target: str
    steps: tuple[Graded, ...]
    is_redacted: bool = False
    """Whether a secret in the target's edit was replaced, so that what uses it may be missed."""
    short_answer: ShortAnswer | None = None
    """None upstream, and where only the grades were asked for."""

    @property
    def affected(self) -> list[Graded]:
        """List the steps, without those that only came later."""
        return [step for step in self.steps if step.is_affected]

    @property
    def asked_for(self) -> list[str]:
        """List the calls made for the target, if it is a prompt or starts a sub-agent."""
        return [s.id for s in self.steps if any(r.code == "asked_for" for r in s.reasons)]

    @property
    def counts(self) -> dict[Grade, int]:
        counts = Counter(step.grade for step in self.steps)
        return {grade: counts[grade] for grade in GRADES}

    def sentence(self) -> str:
        counted = [f"{count} {grade}" for grade, count in self.counts.items() if count]
        caveat = " (a secret in its edit was replaced on import)" if self.is_redacted else ""
        return (" · ".join(counted) or "no other step") + caveat

    @property
    def has_summary(self) -> bool:
        """Tell whether the short answer can stand in for the grades, as it can for an edit."""
        return bool(self.short_answer and self.short_answer.has_edits)

    def summary(self, *, is_whole: bool = False) -> Summary:
        """Put the short answer into words. With `is_whole`, nothing is left out."""
        assert self.short_answer is not None
        return Summary(self.short_answer, self.steps, is_whole)

    def to_json(self) -> Json:
        graded = [step.to_json() for step in self.steps]
        return {
            "target": self.target,
            **(self.short_answer.to_json() if self.short_answer else {}),
            "counts": self.counts,
            "impact": graded,
            "is_redacted": self.is_redacted,
        }
