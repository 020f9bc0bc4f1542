"""The grades that say how a step depends on another, and the reasons for them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

from replay_tui.core.base.jsontext import Json

if TYPE_CHECKING:
    from replay_tui.impact.short_answer import ShortAnswer
    from replay_tui.impact.summary import Summary

Grade = Literal["breaks", "escaped", "likely", "unknown", "order"]
GRADES: tuple[Grade, ...] = get_args(Grade)
"""Worst first."""


@dataclass(frozen=True)
class Reason:
    """Why a later step depends on an earlier one, its `source`.

    `earlier` and `later` quote the two steps, for a person to check it by.
    """

    grade: Grade
    code: str
    detail: str
    source: str | None = None
    earlier: str = ""
    later: str = ""

    @property
    def adds_to_grade(self) -> bool:
        """Tell whether `detail` says more than the grade `order` does by itself."""
        return self.code not in ("later", "bookkeeping", "not_run")


@dataclass(frozen=True)
class Graded:
    """A step with the reasons for its grade, worst first.

    `vias` has, for each reason, the step through which it is inherited, or None if it is direct.
    """

    id: str
    reasons: tuple[Reason, ...]
    vias: tuple[str | None, ...]

    @property
    def grade(self) -> Grade:
        return self.reasons[0].grade

    @property
    def is_affected(self) -> bool:
        """Tell whether the step may depend on the target, and did not merely come later."""
        return self.grade != "order"

    @property
    def has_escaped(self) -> bool:
        """Tell whether the step took the change out of the working tree."""
        return self.grade == "escaped"

    @property
    def node_ids(self) -> list[str]:
        """List the step itself, and those through which it inherits a reason."""
        return [self.id, *filter(None, self.vias)]

    def to_json(self) -> Json:
        reasons = [
            {"code": r.code, "via": via, "detail": r.detail, "earlier": r.earlier, "later": r.later}
            for r, via in zip(self.reasons, self.vias, strict=True)
        ]
        return {"id": self.id, "grade": self.grade, "reasons": reasons}


@dataclass(frozen=True)
class Impact:
    """The graded steps after a target or, upstream, before it."""

    target: str
    steps: tuple[Graded, ...]
    is_redacted: bool = False
    """Whether a secret in the target's edit was replaced, so that what uses it may be missed."""
    short_answer: "ShortAnswer | None" = None
    """None upstream, and where only the grades were asked for."""

    @property
    def affected(self) -> list[Graded]:
        """List the steps, without those that only came later."""
        return [step for step in self.steps if step.is_affected]

    @property
    def counts(self) -> dict[Grade, int]:
        return count_grades(step.grade for step in self.steps)

    def sentence(self) -> str:
        counted = [f"{count} {grade}" for grade, count in self.counts.items() if count]
        caveat = " (a secret in its edit was replaced on import)" if self.is_redacted else ""
        return (" · ".join(counted) or "no other step") + caveat

    @property
    def has_summary(self) -> bool:
        """Tell whether the short answer can stand in for the grades, as it can for an edit."""
        return bool(self.short_answer and self.short_answer.has_edits)

    def summary(self, *, is_whole: bool = False) -> "Summary":
        """Word the short answer, which it must have."""
        from replay_tui.impact.summary import Summary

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


def count_grades(grades: Iterable[Grade]) -> dict[Grade, int]:
    counts = Counter(grades)
    return {grade: counts[grade] for grade in GRADES}


def worst_first(reasons: Iterable[Reason]) -> list[Reason]:
    """Sort by grade, but with escapes first of all, since no edit will take those back."""
    return sorted(reasons, key=lambda r: (r.grade != "escaped", GRADES.index(r.grade)))
