"""What responses cost at list prices, from the table that comes with genai-prices."""

from collections.abc import Iterable
from contextlib import suppress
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
    at = default_time if response.at_ms is None else EPOCH + timedelta(milliseconds=response.at_ms)
    return Charge(*response, _cost(response.usage, response.model, at))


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


def _cost(usage: Usage, model: str, at: datetime) -> int:
    # Importing it takes longer than all the rest of a command that finds its prices cached.
    import genai_prices

    counts = genai_prices.Usage(
        input_tokens=usage.input + usage.cache_read + usage.cache_write,
        output_tokens=usage.output,
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
        cache_write_1h_tokens=usage.cache_write_1h,
    )
    # Frameworks put the provider first, as in `anthropic/claude-sonnet-4-5`.
    for name in dict.fromkeys((model, model.rpartition("/")[2])):
        with suppress(LookupError, ValueError):
            price = genai_prices.calc_price(counts, name, genai_request_timestamp=at)
            return round(price.total_price * _UNITS_IN_A_DOLLAR)
    return 0
