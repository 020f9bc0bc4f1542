"""What the ledger keeps of a forgotten run, so that nothing brings it back."""

from dataclasses import dataclass
from datetime import datetime

from replay_tui.core.base.errors import ReplayError
from replay_tui.core.base.jsontext import content_hash
from replay_tui.core.base.times import format_time
from replay_tui.core.store.store import Store


@dataclass(frozen=True)
class Tombstones:
    """The forgotten runs and steps, which no import may bring back."""

    runs: frozenset[str]
    fingerprints: frozenset[str]

    @classmethod
    def of(cls, store: Store) -> "Tombstones":
        if not store.ledger_path.exists():
            return cls(frozenset(), frozenset())
        # Loading pydantic takes longer than importing one more step does.
        from replay_tui.core.model.events import ForgetData

        ledger = store.ledger()
        for line in ledger.invalid_lines:
            if '"audit_id":"forget"' in line.text.replace(" ", ""):
                raise ReplayError(
                    f"Line {line.number} of {ledger.path} is damaged, and is about a forgotten run "
                    "that this might bring back. Repair or delete that line first."
                )
        logged = [data for _, data in ledger.about("forget", ForgetData)]
        return cls(
            frozenset(run for data in logged for run in data.runs),
            frozenset(each for data in logged for each in data.fingerprints),
        )


def fingerprint(node_id: str, at: datetime, kind: str) -> str:
    """Identify a forgotten step by its id, time and kind.

    Its text is left out, since the hash of a short secret could be guessed.
    """
    return content_hash(node_id, format_time(at), kind)[:16]
