"""Keys for what has no id. They come from content: a position would differ in a fork."""

from collections import Counter
from dataclasses import dataclass, field

from replay_tui.core.base.jsontext import content_hash


@dataclass
class Keys:
    counts: Counter[str] = field(default_factory=Counter)
    earlier: Counter[str] = field(default_factory=Counter)
    """The counts in the thread's earlier files, whose keys are taken."""
    part: str = ""
    """What tells this file from those, if it goes on from them."""

    def next(self, *content: object) -> str:
        name = content_hash(*content)
        self.counts[name] += 1
        key = f"{name}#{self.counts[name]}"
        return f"{key}@{self.part}" if self.counts[name] <= self.earlier[name] else key
