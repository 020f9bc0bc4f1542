"""What a replay of blocks has done."""

from replay_tui.blocks.engine import Replayed

__all__ = ["Replayed"]
