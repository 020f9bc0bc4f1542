"""What joins a list that is made from `changes`.

The short answer changes with the working tree, and a list must not. So the steps are recorded with
their reasons when they join: in the fix, or in the verdict `redo` that brings them in.
"""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import Literal

from pydantic import Field, ValidationError

from replay_tui.core.base.validation import Model, Time
from replay_tui.core.model.facts import has_time
from replay_tui.core.model.nodes import Node
from replay_tui.impact.grading.grades import Grade, Graded, Reason
from replay_tui.impact.result import Impact

Dependence = Literal["breaks", "uses", "commit", "push", "pull_request", "release"]
_MEANINGS: dict[Dependence, tuple[Grade, str]] = {
    "breaks": ("breaks", "builds on its lines"),
    "uses": ("likely", "uses what it wrote"),
    "commit": ("escaped", "commits it"),
    "push": ("escaped", "pushes it"),
    "pull_request": ("escaped", "its pull request carries it"),
    "release": ("escaped", "releases it"),
}
_MOST_NAMES = 5


class Dependent(Model, extra="ignore"):
    """A step on a list, and why it is there. It quotes no transcript, which may be forgotten."""

    id: str
    tie: Dependence = "uses"
    names: tuple[str, ...] = ()
    """The names that its lines use, as today's code spelled them."""

    def graded(self, source: str, *, is_direct: bool, is_after_fix: bool = False) -> Graded:
        """Rebuild the step's grade and reason. `source` is the step that put it on the list."""
        grade, detail = _MEANINGS[self.tie]
        if self.names:
            uses = f"uses {', '.join(self.names)}"
            detail = uses if self.tie == "uses" else f"{detail}, and {uses}"
        if is_after_fix:
            detail = f"after the fix: {detail}"
        quote = self.names[0] if self.names else ""
        reason = Reason(grade, self.tie, detail, source, quote, quote)
        return Graded(self.id, (reason,), (None if is_direct else source,))


class FixOrigin(Model, extra="ignore"):
    """What a fix's node records of its commit and of its first list."""

    committed_at: Time | None = Field(default=None, alias="committedAt")
    commit_steps: tuple[str, ...] = Field(default=(), alias="commitSteps")
    """The steps behind the commit, which are never on the list."""
    dependents: tuple[Dependent, ...] = ()

    def precedes(self, step: Node) -> bool:
        """Tell whether the fix's commit came before a step, which may then have had the fix."""
        if self.committed_at is None or not has_time(step):
            return False
        return self.committed_at < step.created_at

    @classmethod
    def of(cls, fix: Node) -> "FixOrigin":
        with suppress(ValidationError):
            return cls.model_validate(fix.meta)
        return cls()


def is_from_changes(fix: Node) -> bool:
    return fix.text("impactFrom") == "changes"


def changes_of(impact: Impact, without: Collection[str] = ()) -> list[Dependent]:
    """Give the `changes` of an impact that has its short answer."""
    answer = impact.short_answer
    assert answer is not None
    names: dict[str | None, dict[str, None]] = defaultdict(dict)
    for use in answer.uses:
        names[use.step][use.name] = None
    own = {impact.target, *impact.asked_for}
    breaking = {step.id for step in impact.steps if step.has_reason_from(own, "breaks")}
    return [
        Dependent(id=i, tie="breaks" if i in breaking else "uses", names=(*names[i],)[:_MOST_NAMES])
        for i in answer.changes
        if i not in without
    ]


def first_list(impact: Impact, without: Collection[str] = ()) -> list[Dependent]:
    """Give an impact's `changes`, and then those of its `escapes` that are recorded steps."""
    assert impact.short_answer is not None
    listed = {each.id: each for each in changes_of(impact, without)}
    for escape in impact.short_answer.escapes:
        if escape.step and escape.step != impact.target and escape.step not in without:
            listed.setdefault(escape.step, Dependent(id=escape.step, tie=escape.kind))
    return list(listed.values())
