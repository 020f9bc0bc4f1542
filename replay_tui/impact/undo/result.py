"""What `impact --patch` answers."""

from dataclasses import dataclass, field

from replay_tui.core.base.jsontext import Json
from replay_tui.core.model.facts import Check
from replay_tui.impact.short_answer import Use


@dataclass(frozen=True)
class PatchCheck:
    """How a command went on the patched tree. `exit_code` is None if it did not end, or start."""

    command: str
    outcome: Check
    exit_code: int | None
    output: str
    is_sandboxed: bool

    def to_json(self) -> Json:
        return dict(vars(self))


@dataclass(frozen=True)
class Undo:
    """A patch, and the steps that it undoes. A file with a conflict is left out of it."""

    patch: str
    steps: tuple[str, ...]
    conflicts: dict[str, str]
    dependents: tuple[str, ...] = ()
    """Those of `steps` that were not asked for: later edits of the same lines."""
    still_used: tuple[Use, ...] = ()
    """The lines that the patch leaves, and that use a name which it removes."""
    skipped: dict[str, str] = field(default_factory=dict)
    """The files in which something was not there to undo, each with the reason."""
    check: PatchCheck | None = None

    def to_json(self) -> Json:
        return {
            "patch": self.patch,
            "steps": list(self.steps),
            "conflicts": _reasons(self.conflicts),
            "dependents": list(self.dependents),
            "still_used": [use.to_json() for use in self.still_used],
            "skipped": _reasons(self.skipped),
            "check": self.check.to_json() if self.check else None,
        }


def _reasons(by_path: dict[str, str]) -> list[Json]:
    return [{"path": path, "reason": why} for path, why in by_path.items()]
