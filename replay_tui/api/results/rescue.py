"""How a rescue has ended."""

from replay_tui.rescue.outcome import Rescued

__all__ = ["Rescued"]
