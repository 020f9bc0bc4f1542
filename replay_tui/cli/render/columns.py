"""Two columns across the terminal."""

from rich.cells import cell_len, set_cell_size

from replay_tui.cli.output import terminal_width


class Columns:
    def __init__(self) -> None:
        self.width = max(min(terminal_width(), 180) // 2 - 2, 36)
        self.rule = "─" * (self.width + 1) + "┼" + "─" * (self.width + 1)

    def row(self, left: str, right: str, between: str = "│") -> str:
        return f"{fitted(left, self.width)} {between} {fitted(right, self.width)}".rstrip()


def fitted(text: str, width: int) -> str:
    """Pad or cut text to exactly `width` cells."""
    if cell_len(text) <= width:
        return set_cell_size(text, width)
    return set_cell_size(text, width - 1) + "…"
