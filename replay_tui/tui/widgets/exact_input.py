"""A one-line field for text that must come back exactly, such as a pattern."""

from textual.widgets import Input

from replay_tui.api.text import printable

_NEW_LINE, _TAB = "↵", "⇥"


class ExactInput(Input):
    """Shows any text safely. Unless it is edited, `text` is what it was given."""

    def __init__(self, text: str, placeholder: str = "", *, id: str | None = None) -> None:
        self._given = text
        self._as_shown = printable(text.replace("\n", _NEW_LINE).replace("\t", _TAB))
        super().__init__(self._as_shown, placeholder, compact=True, select_on_focus=False, id=id)

    @property
    def text(self) -> str:
        if self.value == self._as_shown:
            return self._given
        return self.value.replace(_NEW_LINE, "\n").replace(_TAB, "\t")
