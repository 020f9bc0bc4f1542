"""Grades, and the reasons for them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from replay_tui.core.base.jsontext import Json

Grade = Literal["breaks", "escaped", "likely", "unknown", "order"]
GRADES: tuple[Grade, ...] = get_args(Grade)
"""Worst first."""
GLYPHS: dict[Grade, str] = {
    "breaks": "■",
    "escaped": "▲",
    "likely": "◆",
    "unknown": "?",
    "order": "·",
}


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


@dataclass(frozen=True)
class Graded:
    """`via` is the step through which the first reason is inherited, or None if it is direct."""

    id: str
    reasons: tuple[Reason, ...]
    vias: tuple[str | None, ...]

    @property
    def grade(self) -> Grade:
        return self.reasons[0].grade

    def to_json(self) -> Json:
        reasons = [
            {"code": r.code, "via": via, "detail": r.detail, "earlier": r.earlier, "later": r.later}
            for r, via in zip(self.reasons, self.vias, strict=True)
        ]
        return {"id": self.id, "grade": self.grade, "reasons": reasons}


@dataclass(frozen=True)
class Impact:
    target: str
    steps: tuple[Graded, ...]

    @property
    def counts(self) -> dict[Grade, int]:
        return count_grades(step.grade for step in self.steps)

    def sentence(self) -> str:
        counted = [f"{count} {grade}" for grade, count in self.counts.items() if count]
        return " · ".join(counted) or "no other step"

    def to_json(self) -> Json:
        graded = [step.to_json() for step in self.steps]
        return {"target": self.target, "counts": self.counts, "impact": graded}


def count_grades(grades: Iterable[Grade]) -> dict[Grade, int]:
    counts = Counter(grades)
    return {grade: counts[grade] for grade in GRADES}


def worst_first(reasons: Iterable[Reason]) -> list[Reason]:
    """What left the working tree comes first of all, since no edit will take that back."""
    return sorted(reasons, key=lambda r: (r.grade != "escaped", GRADES.index(r.grade)))
