"""The grades that say how a step depends on another, and the reasons for them."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from replay_tui.core.base.jsontext import Json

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

    def has_reason_from(self, sources: Container[str], *grades_or_codes: str) -> bool:
        """Tell whether it has a reason of such a grade or code that leads straight to `sources`."""
        return any(
            reason.source in sources and not {reason.grade, reason.code}.isdisjoint(grades_or_codes)
            for reason in self.reasons
        )

    def to_json(self) -> Json:
        reasons = [
            {"code": r.code, "via": via, "detail": r.detail, "earlier": r.earlier, "later": r.later}
            for r, via in zip(self.reasons, self.vias, strict=True)
        ]
        return {"id": self.id, "grade": self.grade, "reasons": reasons}


def worst_first(reasons: Iterable[Reason]) -> list[Reason]:
    """Sort by grade, but with escapes first of all, since no edit can undo those."""
    return sorted(reasons, key=lambda r: (r.grade != "escaped", GRADES.index(r.grade)))
