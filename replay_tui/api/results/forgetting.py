"""What forgetting a run has done, or would do."""

from replay_tui.history.forgetting.removal import Forgotten

__all__ = ["Forgotten"]
