"""What forgetting a run has done, or would do."""

from replay_tui.history.forget import Forgotten

__all__ = ["Forgotten"]
