"""`review`."""

from collections.abc import Iterator

import click

from replay_tui.api.results.review import (
    Item,
    Review,
    as_markdown,
    headline,
    sections,
    traced_hunks,
)
from replay_tui.api.text import one_line
from replay_tui.cli.invocation import Command, Invocation, markdown_option
from replay_tui.cli.output import dim, styled, terminal_width, warn, warn_if_evidence_is_lost

_MOST_ITEMS = 8
_COLOURS = {"✗": "red", "✓": "green", "▲": "yellow", "?": "yellow", "○": "yellow"}


@click.command(cls=Command)
@click.argument("range_text", metavar="[RANGE]", required=False)
@click.option("--all", "is_whole", is_flag=True, help="List everything, with every hunk's steps.")
@markdown_option
@click.pass_obj
def review(
    invocation: Invocation, range_text: str | None, is_whole: bool, layout: str | None
) -> None:
    """Show the steps, prompts and checks behind a diff.

    RANGE is A..B, A...B or one commit. By default, it runs from the merge base with the default
    branch to the working tree.
    """
    project = invocation.project()
    warn_if_evidence_is_lost(project)
    made = project.review(range_text)
    for note in made.notes:
        warn(note)
    invocation.respond(
        made.to_json(), lambda: [as_markdown(made).rstrip()] if layout else _lines(made, is_whole)
    )


def _lines(made: Review, is_whole: bool) -> Iterator[str]:
    width = terminal_width()
    yield styled(f"Review of {one_line(made.range)}", bold=True)
    yield from headline(made)
    parts, hunks = sections(made), traced_hunks(made)
    is_cut = not is_whole and any(len(items) > _MOST_ITEMS for _, items in (*parts, hunks))
    if hunks.items and (is_whole or len(hunks.items) <= _MOST_ITEMS):
        parts.append(hunks)
    for title, items in parts:
        shown = items if is_whole else items[:_MOST_ITEMS]
        yield styled(f"\n{title}", bold=True)
        for item in shown:
            yield from _item_lines(item, width)
        if len(shown) < len(items):
            yield dim(f"  and {len(items) - len(shown):,} more")
    if is_cut:
        yield dim("\n`--all` lists everything, with every hunk's steps.")


def _item_lines(item: Item, width: int) -> Iterator[str]:
    """Cut the text to the terminal's width. A place and a step stay whole, to be copied."""
    place, steps = one_line(item.place, 600), one_line(" ".join(item.steps))
    text = one_line(item.text, max(width - len(place) - len(steps) - 8, 48))
    parts = (place and styled(place, fg="cyan"), text, steps and dim(steps))
    yield f"  {styled(item.sign, fg=_COLOURS.get(item.sign))} {'  '.join(filter(None, parts))}"
    yield from (dim(f"      {one_line(quote, max(width - 6, 48))}") for quote in item.quotes)
