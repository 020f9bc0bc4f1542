"""`search`."""

from collections.abc import Iterator

import click

from replay_tui.api.snapshot import SearchResult, Snapshot
from replay_tui.cli.invocation import Command, Invocation, limit_option
from replay_tui.cli.output import dim, node_line, warn, warn_if_evidence_is_lost


class _TakesDashes(Command):
    """A command that takes all but its own options as words, as in `search rm -rf`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = {
            name: option
            for option in self.get_params(ctx)
            if isinstance(option, click.Option)
            for name in option.opts
        }
        options: list[str] = []
        words: list[str] = []
        rest = iter(args)
        for argument in rest:
            option = known.get(argument.partition("=")[0])
            if argument == "--":
                words += rest
            elif option is None:
                words.append(argument)
            elif option.is_flag or "=" in argument:
                options.append(argument)
            else:
                options += [argument, next(rest, "")]
        return super().parse_args(ctx, [*options, "--", *words])


@click.command(cls=_TakesDashes)
@click.argument("query", nargs=-1, metavar="QUERY")
@limit_option(50)
@click.option(
    "--sort",
    type=click.Choice(["newest", "relevance"]),
    default="newest",
    help="newest is the default. relevance puts prompts and answers before file contents.",
)
@click.pass_obj
def search(invocation: Invocation, query: tuple[str, ...], limit: int, sort: str) -> None:
    """Find steps by their words.

    Words and "phrases in double quotes" are literal, and a step must have them all. These filter:
    kind:prompt, file:PATH, tool:NAME, status:error, check:failed, branch:NAME, agent:NAME,
    commit:HASH, run:RUN, tag:TAG, since:TIME and until:TIME.
    """
    project = invocation.project()
    snapshot = project.snapshot()
    found = snapshot.search(" ".join(query), limit=limit, sort=sort)
    warn_if_evidence_is_lost(project)
    if found.hint:
        warn(found.hint)
    matches = [match.to_json() for match in found.matches]
    invocation.respond(
        {"matches": matches, "more": found.has_more, "hint": found.hint or None},
        lambda: _lines(snapshot, found),
    )


def _lines(snapshot: Snapshot, found: SearchResult) -> Iterator[str]:
    if not found.matches:
        yield "No step matches."
    for match in found.matches:
        yield node_line(snapshot, snapshot[match.id])
        if match.where != "label":
            yield f"{'':15}{dim(match.excerpt)}"
    if found.has_more:
        yield dim("There are more: raise --limit, or add a filter.")
