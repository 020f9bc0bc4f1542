"""`loop`: passes, the queue, reviews and replays."""

from collections.abc import Iterable, Iterator

import click

from replay_tui.api.errors import InputError
from replay_tui.api.results.loop import (
    Decision,
    Finding,
    PassResult,
    ReplayRequest,
    Report,
    as_markdown,
)
from replay_tui.api.text import count_of, one_line
from replay_tui.cli.commands.policy import adopt, analyzers, policy, rollback, suggest
from replay_tui.cli.invocation import PATH, Group, Invocation
from replay_tui.cli.output import dim, styled, warn
from replay_tui.cli.render.report import side_by_side

_SEVERITY_COLOURS = {"high": "red", "medium": "yellow", "low": "blue"}


@click.group(cls=Group, no_args_is_help=False)
def loop() -> None:
    """Flag what keeps going wrong, and try other rules on the past."""


@loop.command()
@click.option("--every", metavar="1d", help="Do nothing if a pass ran within this time.")
@click.option("--allow-commands", is_flag=True, help="Run the policy's external commands too.")
@click.pass_obj
def run(invocation: Invocation, every: str | None, allow_commands: bool) -> None:
    """Run the analyzers once, and record what they raise."""
    result = invocation.project().loop.run(every=every, allow_commands=allow_commands)
    for skipped in result.not_run:
        warn(f"{skipped.what} did not run: it {skipped.reason}.")
    invocation.respond(result.to_json(), lambda: _pass_lines(result))


def _pass_lines(result: PassResult) -> Iterator[str]:
    if not result.ran:
        yield "A pass ran recently, so nothing was done."
        return
    yield from [one_line(result.policy_change, 600)] if result.policy_change else []
    yield f"{count_of(len(result.findings), 'new finding')}."
    yield from _finding_lines(result.findings)
    for outcome, findings in (("Regressed", result.regressed), ("Held", result.held)):
        yield from (f"{outcome}: {one_line(finding.summary)}" for finding in findings)


def _finding_lines(findings: Iterable[Finding]) -> Iterator[str]:
    for finding in findings:
        severity = styled(finding.severity.ljust(6), fg=_SEVERITY_COLOURS[finding.severity])
        yield f"{dim(finding.short_id)}  {severity}  {one_line(finding.summary)}"
        if finding.suggestion:
            yield f"{'':18}{dim(one_line(finding.suggestion, 300))}"


@loop.command()
@click.pass_obj
def queue(invocation: Invocation) -> None:
    """List the findings that wait for a decision."""
    findings = invocation.project().loop.queue()
    invocation.respond(
        {"findings": [finding.to_json() for finding in findings]},
        lambda: _finding_lines(findings) if findings else ["No finding waits for a decision."],
    )


@loop.command()
@click.argument("name", metavar="ID")
@click.option("--approve", is_flag=True, help="The finding is right.")
@click.option("--reject", is_flag=True, help="It is not worth acting on.")
@click.option("--undo", is_flag=True, help="Take the last decision back.")
@click.option("--note", default="", help="Why.")
@click.option(
    "--report", type=PATH, metavar="FILE", help="Judge a finding of this report in hindsight."
)
@click.pass_obj
def review(
    invocation: Invocation,
    name: str,
    approve: bool,
    reject: bool,
    undo: bool,
    note: str,
    report: str | None,
) -> None:
    """Approve or reject a finding."""
    if approve + reject + undo != 1:
        raise InputError("Give one of --approve, --reject and --undo.")
    decision: Decision | None = "approved" if approve else "rejected" if reject else None
    saved = None if report is None else Report.load(report)
    event = invocation.project().loop.review(name, decision, note=note, report=saved)
    invocation.respond({"event": event.to_json()}, lambda: [one_line(event.summary)])


@loop.command()
@click.option(
    "--config", required=True, type=PATH, metavar="FILE", help="The candidate, in TOML or JSON."
)
@click.option("--window", metavar="90d", help="Replay this long a time, back from --until.")
@click.option("--since", metavar="TIME", help="Replay from this time.")
@click.option("--until", metavar="TIME", help="Replay up to this time.")
@click.option(
    "--step",
    metavar="auto|per-pass|1d",
    help="At each recorded pass, or at this interval. auto is daily until the first pass.",
)
@click.option("--out", type=PATH, metavar="FILE", help="Also write the bare report here.")
@click.option("--format", "layout", type=click.Choice(["markdown"]), help="For a pull request.")
@click.pass_obj
def replay(
    invocation: Invocation, /, config: str, layout: str | None, **options: str | None
) -> None:
    """Score a candidate beside the current policy, on the past."""
    request = ReplayRequest.load(config, **options)
    project = invocation.project()
    out = None
    if request.out:
        out = project.loop.report_path(request.out, is_from_candidate=not options["out"])
    report = project.loop.replay(request)
    if out:
        report.save(out)
    invocation.respond(
        {"report": report.to_json()},
        lambda: [as_markdown(report)] if layout else side_by_side(report),
    )


for _command in (analyzers, policy, suggest, adopt, rollback):
    loop.add_command(_command)
