"""A record of the conversation, with what every part of the reader asks of it."""

from datetime import datetime
from itertools import islice
from typing import NamedTuple

from replay_tui.core.base.jsontext import Json


class Entry(NamedTuple):
    record: Json
    key: str
    """The key of the prompt or message that it becomes."""
    at: datetime | None
    folder: str = ""
    is_abridged: bool = False
    """Whether it comes from a progress record. Those leave out what a sub-agent said."""


def text_of(record: Json, name: str) -> str:
    """Give a field's text, or nothing. It runs for every record, and is faster than `text_at`."""
    value = record.get(name)
    return value if isinstance(value, str) else ""


def sub_run(agent: str, session: str) -> str:
    return f"{agent}.{session[:8]}"


def last_items(values: Json, count: int) -> Json:
    return dict(list(islice(reversed(values.items()), count))[::-1])
