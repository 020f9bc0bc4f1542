"""List prices for each kind of token, from the table that comes with genai-prices.

The library needs a quarter of a millisecond to price a response, which is seconds for a month.
So it is asked once for each model's price and tier what one more token of each kind would cost.
"""

from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import cache
from operator import mul

import genai_prices
from genai_prices.types import ModelInfo, ModelPrice, TieredPrices

from replay_tui.core.model.records import Usage

_ONE_OF_EACH = (
    Usage(input=1),
    Usage(output=1),
    Usage(cache_read=1),
    Usage(cache_write=1),
    Usage(cache_write=1, cache_write_1h=1),
)


def list_price(usage: Usage, model: str, at: datetime) -> Decimal | None:
    """Price one response in dollars, by its model, its time and its size."""
    if (known := _model_named(model)) is None:
        return None
    price = known.get_prices(at)
    if id(price) not in _tariffs:
        _tariffs[id(price)] = _Tariff(price)
    return _tariffs[id(price)].apply(usage)


class _Tariff:
    """One of a model's prices. The size of a response's whole input decides its tier."""

    def __init__(self, price: ModelPrice) -> None:
        self._price = price
        tiered = (each for each in vars(price).values() if isinstance(each, TieredPrices))
        self._tier_starts = {tier.start for each in tiered for tier in each.tiers}
        self._rates = cache(self._rates_above)

    def apply(self, usage: Usage) -> Decimal:
        size = _whole_input(usage)
        fee, rates = self._rates(max((at for at in self._tier_starts if at < size), default=0))
        for_an_hour = min(usage.cache_write_1h, usage.cache_write)
        writes = usage.cache_write - for_an_hour, for_an_hour
        return sum(map(mul, rates, (usage.input, usage.output, usage.cache_read, *writes)), fee)

    def _rates_above(self, tier_start: int) -> tuple[Decimal, list[Decimal]]:
        """Give a tier's fee for each request, and its rate for each kind of token."""
        smallest = Usage(input=tier_start + 1)
        base = self._ask_library(smallest)
        rates = [self._ask_library(smallest + one) - base for one in _ONE_OF_EACH]
        return base - smallest.input * rates[0], rates

    def _ask_library(self, usage: Usage) -> Decimal:
        counts = genai_prices.Usage(
            input_tokens=_whole_input(usage),
            output_tokens=usage.output,
            cache_read_tokens=usage.cache_read,
            cache_write_tokens=usage.cache_write,
            cache_write_1h_tokens=usage.cache_write_1h,
        )
        return self._price.calc_price(counts)["total_price"]


# By identity, since a price cannot be hashed. Its tariff keeps it alive.
_tariffs: dict[int, _Tariff] = {}


@cache
def _model_named(model: str) -> ModelInfo | None:
    # Frameworks put the provider first, as in `anthropic/claude-sonnet-4-5`.
    for name in (model, model.rpartition("/")[2]):
        with suppress(LookupError):
            return genai_prices.calc_price(genai_prices.Usage(), name).model
    return None


def _whole_input(usage: Usage) -> int:
    return usage.input + usage.cache_read + usage.cache_write
