"""How a rescue has ended."""

from replay_tui.rescue.outcome import Rescued, how_to_apply

__all__ = ["Rescued", "how_to_apply"]
