"""The line under the tree in which a search is typed."""

from replay_tui.api.results.history import FILTERS
from replay_tui.tui.widgets.input_bar import InputBar


class SearchBar(InputBar):
    def __init__(self) -> None:
        super().__init__("/", "words, and filters: " + " ".join(f"{name}:" for name in FILTERS))
