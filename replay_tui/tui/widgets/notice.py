"""What a screen shows instead of its panes: nothing here yet, or something is wrong."""

from textual.content import Content
from textual.widgets import Static

from replay_tui.api.text import printable


class Notice(Static):
    def show_notice(
        self, title: str, body: str, *keys: tuple[str, str], is_error: bool = False
    ) -> None:
        parts: list[str | tuple[str, str]] = [
            (title, "b $text-error" if is_error else "b $primary"),
            f"\n\n{printable(body)}" + ("\n" if keys else ""),
        ]
        for key, meaning in keys:
            parts += ["\n", (f" {key} ", "b $primary on $panel"), f"  {printable(meaning)}"]
        self.set_class(is_error, "-error")
        self.update(Content.assemble(*parts))
