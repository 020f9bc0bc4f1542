"""Our two themes, and the colours that any theme gives to drawn text."""

from dataclasses import dataclass
from typing import Any

from rich.style import Style
from rich.terminal_theme import TerminalTheme
from textual.app import App
from textual.color import Color
from textual.theme import Theme

DARK = Theme(
    name="replay-dark",
    primary="#7aa2f7",
    secondary="#73c7d6",
    accent="#c49bf5",
    success="#8fce7a",
    warning="#e6b566",
    error="#f7768e",
    foreground="#d3d8e6",
    background="#15171f",
    surface="#1c1f2a",
    panel="#262a38",
    variables={"footer-background": "#15171f", "footer-key-foreground": "#7aa2f7"},
)
LIGHT = Theme(
    name="replay-light",
    primary="#2a5fc9",
    secondary="#0f7485",
    accent="#7d3fc4",
    success="#2b7a35",
    warning="#9a6200",
    error="#c4283f",
    foreground="#232733",
    background="#fbfbf8",
    surface="#f1f1ec",
    panel="#e3e4e0",
    dark=False,
    variables={"footer-background": "#fbfbf8", "footer-key-foreground": "#2a5fc9"},
)


def terminal_colours(theme: Theme) -> TerminalTheme:
    """Choose the sixteen colours of tool output and highlighted code to suit a theme."""
    variables = theme.to_color_system().generate()
    roles = ("background", "error", "success", "warning", "primary", "accent", "secondary")
    back, *hues, fore = (Color.parse(variables[role]) for role in (*roles, "foreground"))
    # Black and white are both kept readable, whichever of them the background is.
    colours = [colour.rgb for colour in (back.blend(fore, 0.55), *hues, fore)]
    return TerminalTheme(back.rgb, fore.rgb, colours, colours)


@dataclass(frozen=True)
class Palette:
    is_dark: bool
    muted: Style
    faint: Style
    primary: Style
    secondary: Style
    accent: Style
    success: Style
    warning: Style
    error: Style
    added: Style
    removed: Style
    match: Style


BOLD = Style(bold=True)
_palettes: dict[str, Palette] = {}


def palette_of(app: App[Any]) -> Palette:
    theme = app.current_theme
    if theme.name not in _palettes:
        _palettes[theme.name] = _build(theme)
    return _palettes[theme.name]


def _build(theme: Theme) -> Palette:
    variables = theme.to_color_system().generate()
    roles = ("primary", "secondary", "accent", "success", "warning", "error")
    colour = {name: Color.parse(variables[name]) for name in (*roles, "background", "foreground")}
    back, fore = colour["background"], colour["foreground"]
    # The terminal's own colours cannot be blended, since we do not know what they are.
    can_blend = back.ansi is None and fore.ansi is None

    def text_in(role: str) -> Style:
        is_ours = theme in (DARK, LIGHT)
        shade = colour[role] if is_ours or not can_blend else colour[role].blend(fore, 0.3)
        return Style(color=shade.rich_color)

    def grey(strength: float) -> Style:
        return Style(color=back.blend(fore, strength).rich_color) if can_blend else Style(dim=True)

    def background_in(role: str, strength: float) -> Style:
        return (
            Style(bgcolor=back.blend(colour[role], strength).rich_color) if can_blend else Style()
        )

    return Palette(
        is_dark=theme.dark,
        muted=grey(0.62),
        faint=grey(0.38),
        added=background_in("success", 0.15),
        removed=background_in("error", 0.15),
        match=background_in("warning", 0.3) + Style(underline=True),
        **{role: text_in(role) for role in roles},
    )
