"""The line of keys at the bottom of a screen."""

from textual.screen import Screen
from textual.widgets import Footer


class KeyBar(Footer):
    """A footer that is built anew only when its keys change, since each key is a widget."""

    def __init__(self) -> None:
        super().__init__(show_command_palette=False, compact=True)
        self._keys: object = None

    def bindings_changed(self, screen: Screen[object]) -> None:
        active = screen.active_bindings.values()
        keys = [(each.binding, each.enabled) for each in active if each.binding.show]
        # Textual builds nothing while the terminal lacks the focus.
        if screen.app.app_focus and keys != self._keys:
            self._keys = keys
            super().bindings_changed(screen)
