"""The ways in which a step can use the changes in a change set."""

import re
from collections.abc import Collection, Iterator
from posixpath import basename

from replay_tui.core.base.jsontext import compact
from replay_tui.core.base.paths import is_within
from replay_tui.core.base.text import split_lines
from replay_tui.core.effects.actions import Action
from replay_tui.core.effects.checks.coverage import coverage, is_manifest
from replay_tui.core.effects.effects import Effect
from replay_tui.core.model.edits import ChangedLines, Edit
from replay_tui.core.model.facts import call_facts
from replay_tui.impact.grading.change_set import ChangeSet, Trace
from replay_tui.impact.grading.grades import Grade, Reason
from replay_tui.impact.grading.symbols import definitions, introductions, is_compound_name

_GOES_THROUGH = {"test": "tests", "lint": "lints", "build": "builds", "format": "formats"}
_BINDING = re.compile(r"\s+(?:\w+ )?\w+(?:, \w+)? :?= ")
_IMPORTED = re.compile(r"(?:from|import) (\w+)")
_FILE_OPERATIONS = {
    "touch": "also touches",
    "delete": "deletes",
    "move": "moves",
    "copy": "copies",
    "restore": "reverts",
    "stash": "stashes",
}


def because(grade: Grade, code: str, detail: str, trace: Trace, later: str = "") -> Reason:
    """Make a reason that points to a trace. `later` quotes the step that depends on it."""
    return Reason(grade, code, detail, trace.source, trace.line, later)


def dependencies_on(change_set: ChangeSet, action: Action) -> Iterator[Reason]:
    """Give the ways in which an action uses the changes, lazily since there may be many."""
    yield from _of_created_files(action, change_set)
    for effect in action.attempts:
        if effect.edit:
            yield from _by_edit(effect.edit, change_set)
        elif effect.verb in _GOES_THROUGH:
            yield from _by_check(effect, action, change_set)
        elif effect.verb in ("read", "search"):
            yield from _by_read(effect, action, change_set)
        elif effect.verb in ("run", "unknown"):
            yield from _by_program(effect, action, change_set)
        else:
            yield from _by_file_operation(effect, action, change_set)
    yield from _by_words(action, change_set)


def _changes_within(places: tuple[str, ...], change_set: ChangeSet) -> Iterator[Trace]:
    for place in places:
        for path in change_set.paths_within(place):
            yield from change_set.changes[path]


def _of_created_files(action: Action, change_set: ChangeSet) -> Iterator[Reason]:
    for effect in action.effects:
        for path in effect.paths:
            if trace := change_set.created.get(path):
                detail = f"needs {basename(path)}, which it created"
                yield because("breaks", "created_file", detail, trace, action.node.label)


def _by_edit(edit: Edit, change_set: ChangeSet) -> Iterator[Reason]:
    changed, name = ChangedLines.of(edit), basename(edit.path)
    quoted = edit.old if edit.action == "replace" else "\n".join(changed.removed)
    for trace, line in change_set.lines_in(quoted or edit.new):
        if trace.path == edit.path:
            yield because("likely", "edits_its_lines", f"edits its lines in {name}", trace, line)
    # What the edit defines for itself is its own, even under a name that is defined elsewhere.
    bindings = [line for line in changed.added if _BINDING.match(line)]
    own = {*definitions(edit.path, changed.added), *introductions(edit.path, bindings, edit.old)}
    yield from _naming_symbols(changed.added + changed.removed, change_set, "uses", own)
    for symbol, trace, line in change_set.names_of_file_in(edit.path, changed.added):
        if symbol not in own:
            yield because("likely", "symbol", f"uses {symbol}", trace, line)
    if edit.action == "replace" and edit.path in change_set.written:
        yield because(
            "likely",
            "edits_its_lines",
            f"edits {name}, which it wrote",
            change_set.written[edit.path],
        )
    if edit.path in change_set.unrecorded:
        detail = f"edits {name}, and where that was changed is not recorded"
        yield because("unknown", "unrecorded_change", detail, change_set.unrecorded[edit.path])
    elif edit.action != "replace" and edit.before is None and edit.path in change_set.changes:
        verb = "deletes" if edit.action == "delete" else "overwrites"
        yield because("likely", "overwrites", f"{verb} {name}", change_set.changes[edit.path][0])


def _naming_symbols(
    lines: list[str], change_set: ChangeSet, verb: str, own: Collection[str] = ()
) -> Iterator[Reason]:
    named = sorted(change_set.symbols_in(lines), key=lambda found: not is_compound_name(found[0]))
    for name, (trace, was_removed), line in named:
        detail = f"{verb} {name}" + (", which it removed" if was_removed else "")
        if was_removed or name not in own:
            yield because("likely", "symbol", detail, trace, line)


def _by_check(effect: Effect, action: Action, change_set: ChangeSet) -> Iterator[Reason]:
    verb, command = _GOES_THROUGH[effect.verb], action.detail.command
    for path, line in change_set.paths_in(action.output):
        for trace in change_set.changes[path]:
            yield because("likely", "checks", f"{verb} {basename(path)}", trace, line)
    for path, traces in change_set.changes.items():
        grade = coverage(effect, path)
        detail = f"{verb} {basename(path)}"
        if grade == "unknown":
            detail = f"{verb} other files, which may use {basename(path)}"
        yield from (because(grade, "checks", detail, trace, command) for trace in traces if grade)


def _by_read(effect: Effect, action: Action, change_set: ChangeSet) -> Iterator[Reason]:
    may_show = any(next(change_set.paths_within(place), None) for place in effect.paths)
    for trace, line in change_set.lines_in(action.output, as_shown=True) if may_show else ():
        # Another file may have the same line, so the output of a search must name this one.
        is_shown = trace.path in effect.paths or basename(trace.path) in action.output
        if is_shown and any(is_within(trace.path, place) for place in effect.paths):
            yield because("likely", "reads_back", f"reads back {basename(trace.path)}", trace, line)
    for path in effect.paths if not action.node.failed else ():
        cannot_compare = path in change_set.unrecorded or action.detail.output is None
        if cannot_compare and path in change_set.changes:
            trace = change_set.unrecorded.get(path, change_set.changes[path][0])
            yield because("likely", "reads_back", f"reads {basename(path)} after the change", trace)
    if effect.program == "git diff":
        for path, line in change_set.paths_in(action.output):
            if line.startswith("diff --git") and path in change_set.unrecorded:
                detail = f"reads the diff of {basename(path)}"
                yield because("likely", "reads_back", detail, change_set.changes[path][0], line)


def _by_program(effect: Effect, action: Action, change_set: ChangeSet) -> Iterator[Reason]:
    command = action.detail.command or compact(action.detail.arguments or "")
    for trace in _changes_within(effect.paths if effect.verb == "run" else (), change_set):
        yield because("likely", "runs", f"runs {basename(trace.path)}", trace, command)
    for module in dict.fromkeys(_IMPORTED.findall(command)):
        for trace in _changes_within((module, f"{module}.py", f"src/{module}"), change_set):
            yield because("likely", "runs", f"runs code that imports {module}", trace, command)
    for text, verb in ((command, "names"), (action.output, "its output names")):
        for path, line in change_set.paths_in(text):
            yield because(
                "likely",
                "names_file",
                f"{verb} {basename(path)}",
                change_set.changes[path][0],
                line,
            )


def _by_file_operation(effect: Effect, action: Action, change_set: ChangeSet) -> Iterator[Reason]:
    command = action.detail.command
    if effect.verb in _FILE_OPERATIONS:
        for trace in _changes_within(effect.paths, change_set):
            detail = f"{_FILE_OPERATIONS[effect.verb]} {basename(trace.path)}"
            yield because("likely", "same_file", detail, trace, command)
    elif effect.verb == "write":
        for trace in _changes_within(effect.paths, change_set):
            detail = f"changes {basename(trace.path)} in a way that is not recorded"
            yield because("unknown", "unrecorded_change", detail, trace, command)
    elif effect.verb == "install":
        for path in filter(is_manifest, change_set.changes):
            detail = f"installs from {basename(path)}"
            yield because("likely", "installs", detail, change_set.changes[path][0], command)


def _by_words(action: Action, change_set: ChangeSet) -> Iterator[Reason]:
    """Find a changed name in a search, a script or a brief. A to-do list does not count."""
    if action.node.kind == "agent":
        yield from _naming_symbols(split_lines(action.detail.text), change_set, "its brief names")
        for path, line in change_set.paths_in(action.detail.text):
            detail = f"its brief names {basename(path)}"
            yield because("likely", "names_file", detail, change_set.changes[path][0], line)
    elif action.does("search", "run", "test", "write", "unknown") and not action.edits:
        words = action.detail.command or call_facts(action.node).subject
        yield from _naming_symbols(split_lines(words), change_set, "names")
