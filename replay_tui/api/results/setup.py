"""What `Project.setup` gives back."""

from replay_tui.hooks.setup import SettingsChange, Setup

__all__ = ["SettingsChange", "Setup"]
