"""A run as a conversation, and its net change."""

from replay_tui.history.conversation import Conversation, Entry, Turn
from replay_tui.history.net_change import FileChange

__all__ = ["Conversation", "Entry", "FileChange", "Turn"]
