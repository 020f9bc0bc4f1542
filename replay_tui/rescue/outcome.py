"""How a rescue ended."""

from dataclasses import dataclass
from typing import Literal

from replay_tui.core.base.jsontext import Json

RescueOutcome = Literal[
    "fixed", "already_green", "not_fixed", "limit_reached", "model_error", "environment_error"
]


@dataclass(frozen=True)
class Rescued:
    """The result of a rescue.

    Only a repair leaves a `branch`. After any other outcome, the same tests fail as before.
    """

    outcome: RescueOutcome
    reason: str
    run: str
    failing_before: tuple[str, ...]
    branch: str | None = None
    diff_summary: str = ""
    partial_patch: str = ""
    """Without a repair, the change that came nearest to one, as a patch for `git apply`."""
    partial_summary: str = ""

    @property
    def is_green(self) -> bool:
        return self.outcome in ("fixed", "already_green")

    @property
    def failing_after(self) -> tuple[str, ...]:
        return () if self.is_green else self.failing_before

    def to_json(self) -> Json:
        return vars(self) | {
            "failing_before": list(self.failing_before),
            "failing_after": list(self.failing_after),
        }


def how_to_apply(run: str) -> str:
    return f"Apply the partial repair with: replay-tui rescue --patch {run[:8]} | git apply"
