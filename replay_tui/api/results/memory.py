"""Events, audits, analogues and replayed checks, with their wording."""

from replay_tui.core.model.events import Event
from replay_tui.memory.audits import Audit, short_audit_id
from replay_tui.memory.checks import is_of_another_kind
from replay_tui.memory.preconditions import Against
from replay_tui.memory.recall import Analogue
from replay_tui.memory.replaying import Replay
from replay_tui.memory.wording import (
    NOT_PROOF,
    analogue_facts,
    command_line,
    event_facts,
    kind_of,
    words,
)

__all__ = [
    "NOT_PROOF",
    "Against",
    "Analogue",
    "Audit",
    "Event",
    "Replay",
    "analogue_facts",
    "command_line",
    "event_facts",
    "is_of_another_kind",
    "kind_of",
    "short_audit_id",
    "words",
]
