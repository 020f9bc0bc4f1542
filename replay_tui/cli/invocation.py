"""What commands share: the options that all of them take, how they answer, and kinds of option."""

import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NoReturn

import click

from replay_tui.api.errors import ReplayError
from replay_tui.api.project import Project
from replay_tui.api.text import Json
from replay_tui.cli.output import report_error

PATH = click.Path(readable=False)
"""A path that the shell completes. It is not checked here: whoever opens it reports an error."""

markdown_option = click.option(
    "--format", "layout", type=click.Choice(["markdown"]), help="Write it as Markdown."
)


@dataclass
class Invocation:
    """The shared options of one call of the command line."""

    json: bool = False
    root: str | None = None
    now: str | None = None

    @property
    def clock(self) -> str | None:
        return self.now if self.now is not None else os.environ.get("REPLAY_TUI_NOW") or None

    def project(self) -> Project:
        return Project(self.root, now=self.clock)

    def respond(
        self, fields: Json, lines: Callable[[], Iterable[str]], *, out: str | None = None
    ) -> None:
        """Print `fields` for a script or `lines` for a person.

        `out` is the file that the command wrote. If that is standard output, the lines go to
        standard error, since after the data they would make it invalid.
        """
        if self.json:
            click.echo(json.dumps({"ok": True} | fields))
        elif text := "\n".join(lines()):
            click.echo(text, err=out in ("/dev/stdout", "/dev/fd/1"))

    def fail(self, error: ReplayError, **fields: Any) -> NoReturn:
        """Exit with an error whose JSON also has `fields`, such as the part that was done."""
        report_error(error, as_json=self.json, **fields)
        raise click.exceptions.Exit(error.exit_code)


def _remember(context: click.Context, option: click.Parameter, value: Any) -> None:
    if value not in (None, False) and option.name:
        setattr(context.ensure_object(Invocation), option.name, value)


class Command(click.Command):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        shared: dict[str, Any] = {"expose_value": False, "callback": _remember}
        self.params += [
            click.Option(["--json"], is_flag=True, help="Print one JSON object.", **shared),
            click.Option(
                ["--root"], type=PATH, metavar="PATH", help="The project's folder.", **shared
            ),
            click.Option(["--now"], metavar="TIME", help="Use this time, not the clock.", **shared),
        ]


class Group(Command, click.Group):
    command_class = Command


def limit_option(default: int) -> Callable[[Callable[..., None]], Callable[..., None]]:
    about = f"List at most this many. [default: {default}]"
    return click.option(
        "--limit", default=default, type=click.IntRange(min=1), metavar="N", help=about
    )


def comma_separated(context: click.Context, option: click.Parameter, values: Any) -> list[str]:
    """Read an option that takes a list, comma-separated or repeated."""
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


def key_values(context: click.Context, option: click.Parameter, values: Any) -> dict[str, str]:
    """Read an option that takes `K=V`, repeated."""
    if invalid := [value for value in values if "=" not in value[1:]]:
        raise click.BadParameter(f"{invalid[0]!r} is not of the form K=V.")
    return dict(value.split("=", 1) for value in values)
