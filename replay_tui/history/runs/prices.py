"""Responses with their costs, and sums of them."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from replay_tui.core.base.files import Signature, signature_of
from replay_tui.core.base.times import EPOCH
from replay_tui.core.model.records import Usage
from replay_tui.core.store.evidence import StoredResponse

# Costs are whole numbers, so that a sum is the same in any order.
_UNITS_IN_A_DOLLAR = 10**9


class Charge(NamedTuple):
    """One response with its cost. `cost` is 0 where no price is known."""

    id: str
    run: str
    prompt: str
    at_ms: int | None
    model: str
    branch: str
    is_repeat: int
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_write_1h: int
    cost: int

    @property
    def all_tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write


def charge_for(response: StoredResponse, default_time: datetime) -> Charge:
    """Price a response by itself, since prices change with its day and with its size."""
    # Importing the price table takes longer than all of a command that finds its costs cached.
    from replay_tui.history.runs.rates import list_price

    at = default_time if response.at_ms is None else EPOCH + timedelta(milliseconds=response.at_ms)
    dollars = list_price(response.usage, response.model, at) or 0
    return Charge(*response, round(dollars * _UNITS_IN_A_DOLLAR))


def each_once(charges: list[Charge]) -> list[Charge]:
    """Keep the fullest copy of each response that several runs hold, and drop the repeats."""
    kept: dict[str, Charge] = {}
    for charge in charges:
        if (other := kept.setdefault(charge.id, charge)) is not charge:
            # Between equal copies the runs' ids decide, as they do in evidence.
            is_fuller = (_completeness(charge), other.run) > (_completeness(other), charge.run)
            kept[charge.id] = charge if is_fuller else other
    return [charge for charge in kept.values() if not charge.is_repeat]


def usage_of(charges: list[Charge]) -> Usage | None:
    counts = zip(*(charge[-6:-1] for charge in charges), strict=True)
    return Usage(*map(sum, counts)) if charges else None


def cost_of(charges: Iterable[Charge]) -> float | None:
    """Add up the known costs in dollars. None if there is none."""
    return sum(charge.cost for charge in charges) / _UNITS_IN_A_DOLLAR or None


def unpriced_tokens_of(charges: Iterable[Charge]) -> int:
    return sum(charge.all_tokens for charge in charges if not charge.cost)


def price_list_version() -> Signature:
    """Give a value that changes when genai-prices is upgraded, without importing it."""
    package = find_spec("genai_prices")
    return signature_of(Path(package.origin)) if package and package.origin else None


def _completeness(charge: Charge) -> tuple[int, ...]:
    known = charge.at_ms is not None, bool(charge.prompt), bool(charge.model)
    return charge.is_repeat, charge.all_tokens, *known
