"""`loop`: passes, the queue, reviews and replays."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import chain

import click

from replay_tui.api.errors import InputError
from replay_tui.api.project import Project
from replay_tui.api.results.loop import (
    SEVERITIES,
    Decision,
    Finding,
    PassResult,
    ReplayRequest,
    Report,
    as_markdown,
)
from replay_tui.api.text import long_time
from replay_tui.cli.commands.policy import adopt, analyzers, policy, rollback, suggest
from replay_tui.cli.invocation import PATH, Group, Invocation, markdown_option
from replay_tui.cli.output import warn
from replay_tui.cli.render.findings import finding_lines, findings_json, pass_lines, review_lines
from replay_tui.cli.render.report import side_by_side

_USUAL_WINDOW = timedelta(days=30)


@click.group(cls=Group, no_args_is_help=False)
def loop() -> None:
    """Find what keeps going wrong, and try rules on the past."""


@loop.command()
@click.option("--every", metavar="1d", help="Do nothing if a pass ran within this time.")
@click.option("--allow-commands", is_flag=True, help="Run the policy's external commands too.")
@click.pass_obj
def run(invocation: Invocation, every: str | None, allow_commands: bool) -> None:
    """Run the analyzers once, and record what they raise."""
    project = invocation.project()
    result = project.loop.run(every=every, allow_commands=allow_commands)
    for skipped in result.not_run:
        warn(f"{skipped.what} did not run: it {skipped.reason}.")
    costs = project.loop.costs(result.findings)
    invocation.respond(
        result.to_json() | {"findings": findings_json(result.findings, costs)},
        lambda: chain(pass_lines(result, costs), _note_if_stale(project, result)),
    )


def _note_if_stale(project: Project, result: PassResult) -> Iterator[str]:
    """Explain a pass that found nothing because all the work is older than it looks back."""
    if result.ran and not result.findings:
        latest = max((run.ended_at for run in project.runs() if run.ended_at), default=None)
        if latest and project.now() - latest > _USUAL_WINDOW:
            yield (
                f"The latest run ended on {long_time(latest)}, and most analyzers look back only "
                f"{_USUAL_WINDOW.days} days. `replay-tui loop replay` shows what they raised then."
            )


@loop.command()
@click.pass_obj
def queue(invocation: Invocation) -> None:
    """List the findings that wait for a review."""
    project = invocation.project()
    findings = project.loop.queue()
    costs = project.loop.costs(findings)
    invocation.respond(
        {"findings": findings_json(findings, costs)},
        lambda: finding_lines(findings, costs) if findings else ["No finding waits for a review."],
    )


@loop.command()
@click.argument("name", metavar="[ID]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every finding that waits.")
@click.option("--analyzer", metavar="NAME", help="Those of this analyzer that wait.")
@click.option("--severity", type=click.Choice(SEVERITIES), help="Those of this severity that wait.")
@click.option("--approve", is_flag=True, help="The finding is right.")
@click.option("--reject", is_flag=True, help="It is not worth acting on.")
@click.option("--undo", is_flag=True, help="Undo its latest review.")
@click.option("--note", default="", help="Why.")
@click.option(
    "--report", type=PATH, metavar="FILE", help="Judge a finding of this report in hindsight."
)
@click.pass_obj
def review(
    invocation: Invocation,
    name: tuple[str, ...],
    everything: bool,
    analyzer: str | None,
    severity: str | None,
    approve: bool,
    reject: bool,
    undo: bool,
    note: str,
    report: str | None,
) -> None:
    """Approve or reject one finding, or many."""
    if [approve, reject, undo].count(True) != 1:
        raise InputError("Give one of --approve, --reject and --undo.")
    if bool(name) == bool(everything or analyzer or severity):
        raise InputError("Give the findings' ids, or else --all, --analyzer or --severity.")
    if not name and (undo or report):
        raise InputError("With --undo or --report, give the findings' ids.")
    project = invocation.project()
    names = name or _waiting(project.loop.queue(), analyzer, severity)
    decision: Decision | None = "approved" if approve else "rejected" if reject else None
    saved = None if report is None else Report.load(report)
    events = project.loop.review_many(names, decision, note=note, report=saved)
    invocation.respond(
        {"event": events[0].to_json(), "events": [event.to_json() for event in events]},
        lambda: review_lines(events),
    )


def _waiting(queue: list[Finding], analyzer: str | None, severity: str | None) -> tuple[str, ...]:
    chosen = [f for f in queue if analyzer in (None, f.analyzer) and severity in (None, f.severity)]
    if not chosen:
        raise InputError("No such finding waits for a review. `loop queue` lists those that do.")
    return tuple(finding.id for finding in chosen)


@loop.command()
@click.option(
    "--config",
    type=PATH,
    metavar="FILE",
    help="The candidate, in TOML or JSON. Without it, the current policy is replayed.",
)
@click.option("--window", metavar="90d", help="Replay this much time, up to --until.")
@click.option("--since", metavar="TIME", help="Replay from this time.")
@click.option("--until", metavar="TIME", help="Replay up to this time.")
@click.option(
    "--step",
    metavar="auto|per-pass|1d",
    help="At each recorded pass, or at this interval. auto is daily until the first pass.",
)
@click.option("--out", type=PATH, metavar="FILE", help="Also save the report here, as JSON.")
@markdown_option
@click.pass_obj
def replay(
    invocation: Invocation, /, config: str | None, layout: str | None, **options: str | None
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
        out=options["out"],
    )


for _command in (analyzers, policy, suggest, adopt, rollback):
    loop.add_command(_command)
