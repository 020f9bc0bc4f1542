"""The subcommands of `loop` that show the policy or change it."""

from collections.abc import Iterator, Sequence

import click

from replay_tui.api.results.loop import (
    AnalyzerInfo,
    PolicyState,
    Report,
    Suggestion,
    as_toml,
    setting_value,
    wording,
)
from replay_tui.api.text import Json, long_time, one_line, printable
from replay_tui.cli.invocation import PATH, Command, Invocation
from replay_tui.cli.output import dim, styled, warn

_by = click.option("--by", required=True, metavar="NAME", help="Who decides this.")


@click.command(cls=Command)
@click.pass_obj
def analyzers(invocation: Invocation) -> None:
    """List the analyzers and their parameters."""
    listed = invocation.project().loop.analyzers()
    invocation.respond(
        {"analyzers": [info.to_json() for info in listed]}, lambda: _analyzer_lines(listed)
    )


def _analyzer_lines(listed: Sequence[AnalyzerInfo]) -> Iterator[str]:
    for info in listed:
        state = "" if info.enabled else " (off)"
        yield f"{styled(one_line(info.name) + state, bold=True)}  {one_line(info.about)}"
        written = _rule_settings(info.rule or {}) | ({"ignore": info.ignore} if info.ignore else {})
        yield from (
            f"  {name} = {one_line(setting_value(value))}" for name, value in written.items()
        )
        for param in info.params:
            setting = one_line(f"{param.name} = {setting_value(param.value)}")
            default = "" if param.value == param.default else f"; by default {param.default}"
            yield f"  {setting:24} {dim(one_line(param.description + default))}"


def _rule_settings(table: Json) -> Json:
    """Pick what a rule looks for and what it does then. Any other analyzer has neither."""
    conditions = ((name, table.get(name, {})) for name in ("match", "unless"))
    keys = {f"{name}.{key}": value for name, each in conditions for key, value in each.items()}
    return keys | {name: table[name] for name in ("severity", "guard")} if keys else {}


@click.command(cls=Command)
@click.pass_obj
def policy(invocation: Invocation) -> None:
    """Show the current policy and its history."""
    state = invocation.project().loop.policy()
    invocation.respond({"policy": state.to_json()}, lambda: _policy_lines(state))


def _policy_lines(state: PolicyState) -> Iterator[str]:
    for name, settings in state.config.items():
        values = _rule_settings(settings) or {"severity_floor": settings["severity_floor"]}
        values |= settings["params"] | {key: settings[key] for key in settings.keys() & {"ignore"}}
        listed = "  ".join(f"{key} {setting_value(value)}" for key, value in values.items())
        yield f"{one_line(name):18} {one_line(listed) if settings['enabled'] else dim('off')}"
    if state.history:
        yield styled("\nHistory", bold=True)
    for event, _ in state.history:
        who = f" ({one_line(event.actor)})" if event.actor else ""
        yield f"{dim(long_time(event.valid_time))}  {one_line(event.summary, 600)}{who}"
    if not state.is_as_recorded:
        yield "\nThe file is not as last recorded. The next pass will note the change."


@click.command(cls=Command)
@click.pass_obj
def suggest(invocation: Invocation) -> None:
    """Suggest candidates from your reviews, and replay each."""
    found = invocation.project().loop.suggest()
    invocation.respond(
        {"suggestions": [each.to_json() for each in found]}, lambda: _suggestion_lines(found)
    )


def _suggestion_lines(found: Sequence[Suggestion]) -> Iterator[str]:
    for each in found:
        yield f"{styled(wording.verdict_word(each.report), bold=True)}: {one_line(each.why, 600)}"
        yield from (f"  {printable(line)}" for line in as_toml(each.config).splitlines())
        yield ""
    if found:
        yield dim("Nothing was changed. Save one to a file for `loop replay --config FILE`.")
    else:
        yield "Nothing to suggest. Suggestions come from the findings that you approve and reject."


@click.command(cls=Command)
@click.argument("report", type=PATH, metavar="REPORT")
@_by
@click.pass_obj
def adopt(invocation: Invocation, report: str, by: str) -> None:
    """Make a saved report's candidate the policy."""
    loaded = Report.load(report)
    event = invocation.project().loop.adopt(loaded, by=by)
    if warning := wording.adoption_warning(loaded):
        warn(f"{warning} `loop rollback --by NAME` rolls it back.")
    invocation.respond({"event": event.to_json()}, lambda: [one_line(event.summary, 600)])


@click.command(cls=Command)
@_by
@click.pass_obj
def rollback(invocation: Invocation, by: str) -> None:
    """Restore the policy from before the latest adoption."""
    event = invocation.project().loop.rollback(by=by)
    invocation.respond({"event": event.to_json()}, lambda: [one_line(event.summary, 600)])
