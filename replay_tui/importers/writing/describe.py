"""From a step and its result to a label, `meta` and evidence. Secrets go before anything else."""

from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from replay_tui.core.base.jsontext import Json, content_hash, without_empty
from replay_tui.core.base.redaction import Redactor
from replay_tui.core.base.text import shorten
from replay_tui.core.effects.shell.commands import effects_of_command
from replay_tui.core.effects.shell.glance import looks_like_a_change
from replay_tui.core.model.edits import Edit
from replay_tui.core.model.facts import READER_VERSION, CallFacts
from replay_tui.core.model.nodes import Kind, Node
from replay_tui.core.model.records import Result, Step
from replay_tui.core.store.detail import Detail, bodies_of
from replay_tui.core.store.evidence import Body
from replay_tui.importers.writing.facts import facts_of
from replay_tui.importers.writing.labels import label_of
from replay_tui.importers.writing.outcomes import error_line
from replay_tui.importers.writing.relative_paths import from_worktree_top, with_relative_paths

# The whole command is in evidence. A here-document is a body, and bodies stay out of the graph.
_COMMAND_WIDTH = 400


@dataclass(frozen=True)
class Description:
    """All that is stored of a step, apart from its place and its time."""

    label: str
    meta: Json
    detail: Detail
    bodies: list[Body]


def describe(step: Step, result: Result | None, project: str, redactor: Redactor) -> Description:
    """Describe a step, with its paths relative to `project`."""
    raws = [record.raw for record in (step, result) if record and record.raw is not None]
    raw_bodies = [Body.of_record(redactor.value(raw)) for raw in reversed(raws)][::-1]
    step = _cleaned(step, result, project, redactor)
    if result and (output := redactor.text(result.output)) is not result.output:
        result = replace(result, output=output)
    detail = Detail(
        text=step.text,
        said=step.said,
        command=step.command,
        folder="" if step.folder == "." else step.folder,
        arguments=step.arguments,
        edits=step.edits,
        output=result.output if result else None,
        raw_refs=tuple(dict.fromkeys(body.reference for body in raw_bodies)),
    )
    references, bodies = bodies_of(detail)
    facts = facts_of(step, result, project)
    outcome = _outcome(step, result, facts) if step.tool else {}
    meta = {
        "run": step.run,
        "kind": step.kind,
        "tool": step.tool,
        "callId": step.call_id,
        "command": shorten(step.command, _COMMAND_WIDTH),
        "files": _files_of(step, facts, project),
        **outcome,
        **facts.to_meta(),
        "tokens": step.tokens or None,
        "brief": brief_of(step.text) if step.kind == "agent" else None,
        "abridged": step.is_abridged or None,
        "startedRuns": list(step.starts),
        **references,
        "reader": READER_VERSION,
    }
    label = label_of(step, result, facts, outcome.get("error", ""), project)
    return Description(label, without_empty(meta), detail, raw_bodies + bodies)


def with_todays_facts(node: Node, detail: Detail, project: str) -> tuple[str, Json] | None:
    """Give a stored call's label and `meta` anew, if its detail shows a check or a refusal."""
    if detail.is_missing or detail.output is None or not (detail.command or detail.edits):
        return None
    step = Step(
        run=node.run,
        key="",
        kind=cast(Kind, node.kind),
        tool=node.tool,
        command=detail.command,
        folder=detail.folder,
        edits=detail.edits,
    )
    result = Result(
        run=node.run,
        key="",
        failed={"error": True, "ok": False}.get(node.text("status")),
        output=detail.output,
        exit_code=node.number("exitCode"),
    )
    facts = facts_of(step, result, project)
    if not (facts.check or facts.did_nothing):
        return None
    error = _outcome(step, result, facts)["error"]
    files = node.meta.get("files") if step.edits or not facts.did_nothing else None
    meta = {**node.meta, **facts.to_meta(), "error": error, "files": files}
    meta["reader"] = READER_VERSION
    return label_of(step, result, facts, error, project), without_empty(meta)


def _files_of(step: Step, facts: CallFacts, project: str) -> list[str]:
    paths = [*(edit.path for edit in step.edits), *step.reads]
    if looks_like_a_change(step.command) and not facts.did_nothing:
        effects = effects_of_command(
            step.command, project, step.folder, partial(from_worktree_top, project)
        )
        paths += [path for effect in effects for path in effect.changed_paths]
    return list(dict.fromkeys(paths))


def brief_of(text: str) -> str:
    """Hash a sub-agent's prompt, which may be all that ties it to the call that started it."""
    return content_hash(text.strip())[:16] if text.strip() else ""


def _cleaned(step: Step, result: Result | None, project: str, redactor: Redactor) -> Step:
    clean = redactor.text
    step = with_relative_paths(step.changed(edits=_with_files_before(step, result)), project)
    edits = [
        replace(
            edit,
            path=clean(edit.path),
            moved_to=edit.moved_to and clean(edit.moved_to),
            old=clean(edit.old),
            new=clean(edit.new),
            before=edit.before and clean(edit.before),
        )
        for edit in step.edits
    ]
    return step.changed(
        text=clean(step.text).strip(),
        said=clean(step.said).strip(),
        subject=clean(step.subject),
        arguments=redactor.value(step.arguments),
        command=clean(step.command),
        folder=clean(step.folder),
        reads=tuple(map(clean, step.reads)),
        edits=tuple(edits),
    )


def _with_files_before(step: Step, result: Result | None) -> list[Edit]:
    """Give each edit its file as it was before: as recorded, or as the previous edit left it."""
    if result is None:
        return list(step.edits)
    contents = dict(result.before)
    edits = []
    for edit in result.edits or step.edits:
        if edit.path in contents:
            before = contents.pop(edit.path)
            is_new = before is None and (edit.action == "write" or not edit.old)
            edit = replace(edit, action="create") if is_new else replace(edit, before=before)
        if edit.before is not None and (after := edit.applied_to(edit.before)) is not None:
            contents[edit.path] = after
        edits.append(edit)
    return edits


def _outcome(step: Step, result: Result | None, facts: CallFacts) -> Json:
    if result is None:
        return {"status": "unknown"}
    duration = result.duration_ms
    if duration is None and step.at and result.at:
        duration = round((result.at - step.at).total_seconds() * 1000)
    is_command = step.kind == "command"
    return {
        "status": {True: "error", False: "ok", None: "unknown"}[result.failed],
        "error": error_line(result.output, result.exit_code, is_command=is_command)
        if result.failed or facts.check == "failed"
        else "",
        "exitCode": result.exit_code or None,
        "durationMs": None if duration is None else max(duration, 0),
        "startedRun": result.started_run,
        "running": result.is_running or None,
    }
