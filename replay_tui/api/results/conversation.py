"""A run as a conversation, and its net change."""

from replay_tui.history.conversation import Conversation, Turn, TurnEntry
from replay_tui.history.net_change import FileChange

__all__ = ["Conversation", "FileChange", "Turn", "TurnEntry"]
