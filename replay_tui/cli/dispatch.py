"""Running a command. Whatever goes wrong below ends here as a message and an exit code."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from replay_tui.api import __version__
from replay_tui.api.errors import InputError, ReplayError, describe_os_error
from replay_tui.cli.invocation import Group, Invocation
from replay_tui.cli.output import interrupted, report_error

_MODULE_OF = {
    "ui": "explorer",
    "demo": "explorer",
    "import": "transcripts",
    "digest": "digest",
    "runs": "runs",
    "diff": "runs",
    "conversation": "conversation",
    "search": "search",
    "show": "show",
    "add": "graph",
    "link": "graph",
    "fix": "graph",
    "blame": "blame",
    "review": "review",
    "impact": "impact",
    "triage": "triage",
    "loop": "loop",
    "setup": "hooks",
    "hook": "hooks",
    "mcp": "servers",
    "serve": "servers",
    "memory": "memory",
    "block": "blocks",
    "rescue": "rescue",
    "check": "graph",
    "forget": "transcripts",
}


class _LazyGroup(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULE_OF)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULE_OF:
            return None
        members = vars(import_module(f"replay_tui.cli.commands.{_MODULE_OF[cmd_name]}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)


@click.group(
    "replay-tui",
    cls=_LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="replay-tui")
@click.pass_context
def cli(context: click.Context) -> None:
    """Explore what coding agents did in this project. With no command, opens the explorer."""
    if context.invoked_subcommand is None:
        from replay_tui.cli.commands.explorer import ui

        context.invoke(ui)


def dispatch(arguments: Sequence[str], name: str) -> int:
    # A usage error can come before `--json` is parsed, and must still be JSON.
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    invocation = Invocation()
    try:
        code = cli.main(list(arguments), name, standalone_mode=False, obj=invocation)
        sys.stdout.flush()
        return code if isinstance(code, int) else 0
    except ReplayError as error:
        failure = error
    except click.ClickException as error:
        context = error.ctx if isinstance(error, click.UsageError) else None
        path = context.command_path if context else name
        failure = InputError(f"{error.format_message()} See `{path} --help`.")
    except (click.Abort, KeyboardInterrupt):
        failure = interrupted("Interrupted.")
    except BrokenPipeError:
        # The reader has gone, as with `| head`. Python must not flush into the pipe at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        failure = ReplayError(describe_os_error(error))
    except MemoryError:
        failure = ReplayError("There is not enough memory for this.")
    except Exception as error:
        if os.environ.get("REPLAY_TUI_DEBUG"):
            raise
        failure = ReplayError(
            f"Unexpected {type(error).__name__}: {error}. This is a bug in replay-tui: "
            "REPLAY_TUI_DEBUG=1 shows the traceback."
        )
    report_error(failure, as_json="--json" in options)
    return failure.exit_code
