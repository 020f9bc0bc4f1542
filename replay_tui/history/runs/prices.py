"""Responses with their costs, and sums of them."""

from collections.abc import Iterable
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from replay_tui.core.base.files import Signature, signature_of
from replay_tui.core.base.times import from_epoch_ms
from replay_tui.core.model.records import Usage
from replay_tui.core.store.evidence import StoredResponse

# Costs are whole numbers, so that a sum is the same in any order.
_UNITS_IN_A_DOLLAR = 10**9


class Charge(NamedTuple):
    response: StoredResponse
    cost: int
    """In billionths of a dollar, or 0 where no price is known."""


def charge_for(response: StoredResponse, default_time: datetime) -> Charge:
    """Price a response by itself, since prices change with its day and with its size."""
    # Importing the price table takes longer than all of a command that finds its costs cached.
    from replay_tui.history.runs.rates import list_price

    at = default_time if response.at_ms is None else from_epoch_ms(response.at_ms)
    dollars = list_price(response.usage, response.model, at) or 0
    return Charge(response, round(dollars * _UNITS_IN_A_DOLLAR))


def each_once(charges: list[Charge]) -> list[Charge]:
    """Keep the fullest copy of each response that several runs hold, and drop the repeats."""
    kept: dict[str, Charge] = {}
    for charge in charges:
        other = kept.setdefault(charge.response.id, charge)
        if other is not charge and _is_fuller(charge.response, other.response):
            kept[charge.response.id] = charge
    return [charge for charge in kept.values() if not charge.response.is_repeat]


def usage_of(charges: list[Charge]) -> Usage | None:
    counts = zip(*(charge.response.counts for charge in charges), strict=True)
    return Usage(*map(sum, counts)) if charges else None


def cost_of(charges: Iterable[Charge]) -> float | None:
    """Add up the known costs in dollars. None if there is none."""
    return sum(charge.cost for charge in charges) / _UNITS_IN_A_DOLLAR or None


def unpriced_tokens_of(charges: Iterable[Charge]) -> int:
    return sum(charge.response.all_tokens for charge in charges if not charge.cost)


def price_list_version() -> Signature:
    """Give a value that changes when genai-prices is upgraded, without importing it."""
    package = find_spec("genai_prices")
    return signature_of(Path(package.origin)) if package and package.origin else None


def _is_fuller(one: StoredResponse, other: StoredResponse) -> bool:
    if one.completeness == other.completeness:
        # The order of the imports must not decide.
        return one.run < other.run
    return one.completeness > other.completeness
