"""What forgetting a run has done, or would do."""

from replay_tui.history.forgetting.forget import Forgotten

__all__ = ["Forgotten"]
