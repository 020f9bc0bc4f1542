"""What an agent may ask of a project's history. All of it only reads."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from replay_tui.api.errors import InputError
from replay_tui.api.project import Project
from replay_tui.api.results.blame import BlamedLine
from replay_tui.api.results.impact import Row
from replay_tui.api.results.loop import Finding, Remedy
from replay_tui.api.results.nodes import Node
from replay_tui.api.snapshot import Snapshot
from replay_tui.api.text import Json, count_of, one_line
from replay_tui.server.answers import MOST_ITEMS, Answer

_LINES_AROUND = 10
_NEIGHBOURS = 3
_STEPS_LISTED = 6
_FAILURES_FIRST = 2
_NOT_SOURCE = {".nooa", ".git"}
_EMPTY = "Nothing is imported in this project yet. `replay-tui import` reads its transcripts."


def search_history(project: Project, query: str, offset: int) -> Answer:
    snapshot = project.snapshot()
    found = snapshot.search(query, limit=offset + MOST_ITEMS + 1, sort="relevance")
    if not found.matches:
        advice = found.hint or "A step must have every word, so try fewer."
        return Answer(f"No step matches. {advice}" if snapshot.counts.nodes else _EMPTY)

    def items() -> Iterator[Json]:
        for match in found.matches:
            step = snapshot[match.id]
            text = "" if step.is_action else one_line(snapshot.detail(step.id).text, 500)
            excerpt = "" if match.where == "label" or match.excerpt in text else match.excerpt
            label = {"label": ""} if text else {}
            yield _step(snapshot, step) | label | {"text": text, "excerpt": excerpt}

    return Answer("Matching steps: what people asked and agents answered comes first.", items())


def why(project: Project, path: str, line: int) -> Answer:
    snapshot, file = project.snapshot(), _source_file(project.root, path)
    lines = _lines_around(snapshot, file, line)
    asked = lines[line]
    # A line that is not committed may be a secret in an ignored file.
    about = {"path": file, "line": line, "commit": (asked.commit or "")[:12]}
    about["text"] = asked.text if asked.commit else ""
    if asked.step:
        summary, steps = "A recorded step wrote this line.", {asked.step: "wrote it"}
        steps |= {asked.rearranged_by: "moved or reindented it"} if asked.rearranged_by else {}
    elif asked.candidates:
        summary = "One of these steps wrote this line, and the record cannot tell which."
        steps = dict.fromkeys(asked.candidates, "may have written it")
    else:
        summary = "No recorded step wrote this line. `git show` of its commit may explain it."
        steps = _neighbours(lines.values(), line)
    explained = (
        {"role": role} | _explained(snapshot, step, asked.text) for step, role in steps.items()
    )
    return Answer(summary, chain([about], explained))


def _lines_around(snapshot: Snapshot, file: str, line: int) -> dict[int, BlamedLine]:
    with suppress(InputError):
        span = f"{max(line - _LINES_AROUND, 1)}-{line + _LINES_AROUND}"
        lines = {each.line: each for each in snapshot.blame_lines(f"{file}:{span}").lines}
        if line in lines:
            return lines
    # This gives the error that names the very line.
    return {line: snapshot.blame_lines(f"{file}:{line}").lines[0]}


def _source_file(root: Path, path: str) -> str:
    """Give a path from the project root, if it leads to a file of the project's own."""
    try:
        inside = (root / path).resolve().relative_to(root.resolve())
    except (ValueError, OSError, RuntimeError):
        raise InputError(f"{path!r} is outside the project. Give a path from its root.") from None
    if _NOT_SOURCE.intersection(map(str.lower, inside.parts)) or not (root / inside).is_file():
        raise InputError(f"{path!r} is no source file. Give a path from the project root.")
    return inside.as_posix()


def _neighbours(lines: Iterable[BlamedLine], number: int) -> dict[str, str]:
    nearest: dict[str, str] = {}
    for line in sorted(lines, key=lambda line: abs(line.line - number)):
        if line.step and len(nearest) < _NEIGHBOURS:
            nearest.setdefault(line.step, f"wrote line {line.line}, nearby")
    return nearest


def impact(project: Project, step: str) -> Answer:
    snapshot = project.snapshot()
    found = snapshot.impact(step)
    if not found.has_summary:
        items = (
            _step(snapshot, snapshot[each.id]) | {"grade": each.grade} for each in found.affected
        )
        return Answer(found.sentence(), items)
    summary = found.summary()
    sections = [
        {"about": each.title, "rows": [_row(snapshot, row) for row in each.rows], "and": each.more}
        for each in summary.sections()
    ]
    # Every use comes last, for whoever reads on: the sections give only the first few.
    uses = found.short_answer.uses if found.short_answer else ()
    every_use = (
        {"use": f"{u.path}:{u.line}", "of": u.name, "is_guess": u.is_guess or None} for u in uses
    )
    target = _step(snapshot, snapshot[found.target])
    return Answer(summary.sentence(), chain([target], sections, every_use))


def _row(snapshot: Snapshot, row: Row) -> str:
    step = f"{snapshot.short_name(row.step)} {snapshot[row.step].label}" if row.step else ""
    text = f"{row.path}:{row.text}" if row.path else row.text
    return one_line(" · ".join(filter(None, (row.lead, row.grade, step, text, row.note))), 400)


def seen_before(project: Project, text: str) -> Answer:
    snapshot = project.snapshot()
    remedies = snapshot.remedies(text)
    recalled = project.memory.recall(text=text)
    analogues = [each.to_json() for each in recalled if each.audit.status != "refuted"]
    if not (remedies or analogues):
        advice = "For an error, give its most telling line. search_history finds any other text."
        return Answer(f"No audit is like this, and no recorded call failed so. {advice}")
    ended = sum(remedy.has_passed_again for remedy in remedies)
    summary = (
        f"{count_of(len(analogues), 'audit')} like this, and "
        f"{count_of(len(remedies), 'earlier failure')}, "
        f"after {ended} of which the same command passed."
    )
    failures = (_remedy(snapshot, remedy) for remedy in remedies)
    return Answer(summary, chain(islice(failures, _FAILURES_FIRST), analogues, failures))


def _remedy(snapshot: Snapshot, remedy: Remedy) -> Json:
    item = _step(snapshot, remedy.failure) | {"error": one_line(remedy.excerpt, 300)}
    if remedy.passed is None:
        return item | {"then": "Nothing like it passed later in that run."}
    shown = remedy.between[-_STEPS_LISTED:]
    edits = [step for step in shown if step.kind == "edit"]
    reasons = (snapshot.detail(step.id).said for step in (*shown, remedy.passed))
    outcome = "passed" if remedy.has_passed_again else "then_a_different_call_worked"
    return item | {
        "between": [_line(snapshot, step) for step in shown],
        "more_between": len(remedy.between) - len(shown) or None,
        "agent_said": one_line(next(filter(None, reasons), ""), 400),
        "last_diff": snapshot.show(edits[-1].id).context.diff[:600] if edits else "",
        outcome: _line(snapshot, remedy.passed),
    }


def open_work(project: Project) -> Answer:
    snapshot = project.snapshot()
    lists = [each for each in reversed(project.triage.all()) if each.open and snapshot.holds(each)]
    findings = project.loop.queue()
    approved = [f for f in project.loop.decided() if f.review == "approved" and not f.outcome]
    regressed = [audit for audit in project.memory.audits() if audit.status == "regressed"]
    fixes = (
        {
            "fix": triage.fix.label,
            "id": triage.fix.short_id,
            "open_steps": triage.open,
            "first_open": [
                f"{item.verdict or 'undecided'}: {_line(snapshot, snapshot[item.step.id])}"
                for item in triage.items
                if item.is_open
            ][:_STEPS_LISTED],
            "brief": f"replay-tui triage {triage.fix.short_id} --brief",
        }
        for triage in lists
    )
    audits = ({"regressed": audit.title, "audit_id": audit.id} for audit in regressed)
    to_fix = (_finding(snapshot, finding, "approved") for finding in approved)
    waiting = (_finding(snapshot, finding, "not judged") for finding in findings)
    summary = (
        f"{count_of(len(lists), 'fix', 'fixes')} with steps still to look at, "
        f"{count_of(len(regressed), 'audit')} regressed, "
        f"{count_of(len(approved), 'approved finding')} not yet seen to have stopped, and "
        f"{count_of(len(findings), 'finding')} that no person has judged yet."
    )
    return Answer(summary, chain(fixes, audits, to_fix, waiting))


def _finding(snapshot: Snapshot, finding: Finding, review: str) -> Json:
    last = [snapshot.short_name(step) for step in finding.evidence[-1:] if step in snapshot]
    return {
        "finding": finding.summary,
        "id": finding.short_id,
        "severity": finding.severity,
        "review": review,
        "suggestion": finding.suggestion,
        "last_step": "".join(last),
    }


def _step(snapshot: Snapshot, step: Node) -> Json:
    return {
        "step": snapshot.short_name(step.id),
        "on": step.created_at.date().isoformat(),
        "kind": step.kind,
        "label": one_line(step.label, 300),
    }


def _line(snapshot: Snapshot, step: Node) -> str:
    return f"{snapshot.short_name(step.id)} {one_line(step.label, 160)}"


def _explained(snapshot: Snapshot, step_id: str, line: str) -> Json:
    step, context = snapshot[step_id], snapshot.show(step_id).context
    return _step(snapshot, step) | {
        "later_found_wrong": [one_line(fix.label) for fix in snapshot.fixes_of(step_id)[-3:]],
        "run": snapshot.summary(step.run).title if step.run else "",
        "asked": context.prompt,
        "agent_said": context.reason,
        "diff": _from_just_before(line, context.diff),
    }


def _from_just_before(line: str, diff: str) -> str:
    """Drop the start of a long diff, so that a line of it is not cut off with its end."""
    lines = diff.split("\n")
    added = (
        i for i, each in enumerate(lines) if each[:1] == "+" and each[1:].strip() == line.strip()
    )
    start = next(added, 0) - _LINES_AROUND
    return (
        "\n".join([f"[{count_of(start, 'line')} left out]", *lines[start:]]) if start > 0 else diff
    )
