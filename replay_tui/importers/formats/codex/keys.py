"""Keys for records that have no id. They hash the content, since a fork changes positions."""

from collections import Counter
from dataclasses import dataclass, field

from replay_tui.core.base.jsontext import content_hash


@dataclass
class Keys:
    """Makes a key from a record's content, and from how often that content has occurred."""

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
