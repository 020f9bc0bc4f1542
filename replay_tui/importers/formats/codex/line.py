"""A record of a rollout, with what its place in the file says about it."""

from datetime import datetime
from typing import NamedTuple

from replay_tui.core.base.jsontext import Json


class Line(NamedTuple):
    record: Json
    at: datetime | None
    """When what it tells of happened, which a copy may not know."""
    is_copy: bool
