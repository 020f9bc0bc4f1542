"""The ways in which a step can use the changes on a trail."""

import posixpath
import re
from collections.abc import Collection, Iterator

from replay_tui.core.deeds import Deed
from replay_tui.core.edits import Edit, split_lines
from replay_tui.core.effects import Effect
from replay_tui.core.jsontext import compact
from replay_tui.core.paths import is_absolute, is_prose, is_within
from replay_tui.impact.grades import Grade, Reason
from replay_tui.impact.symbols import definitions, introductions, is_distinctive
from replay_tui.impact.trail import ChangedLines, Trace, Trail

_GOES_THROUGH = {"test": "tests", "lint": "lints", "build": "builds", "format": "formats"}
_TEST_FILE = re.compile(r"(?:^|/)test_[^/]*$|[._](?:test|spec)\.\w+$|Test\.\w+$")
_MANIFEST = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|requirements.*\.txt|package\.json|go\.mod"
    r"|Cargo\.toml|Gemfile)$"
)
_BINDING = re.compile(r"\s+(?:\w+ )?\w+(?:, \w+)? :?= ")
_IMPORTED = re.compile(r"(?:from|import) (\w+)")
_SETTINGS = (".toml", ".yml", ".yaml", ".json", ".cfg", ".ini", ".mod")


def because(grade: Grade, code: str, detail: str, trace: Trace, later: str = "") -> Reason:
    return Reason(grade, code, detail, trace.source, trace.line, later)


def name_of(path: str) -> str:
    return posixpath.basename(path)


def uses(deed: Deed, trail: Trail) -> Iterator[Reason]:
    """Lazily, so that a caller who wants one reason does not pay for them all."""
    yield from _of_created_files(deed, trail)
    for effect in deed.attempts:
        if effect.edit:
            yield from _by_edit(effect.edit, trail)
        elif effect.verb in _GOES_THROUGH:
            yield from _by_check(effect, deed, trail)
        elif effect.verb in ("read", "search"):
            yield from _by_look(effect, deed, trail)
        elif effect.verb in ("run", "unknown"):
            yield from _by_program(effect, deed, trail)
        else:
            yield from _by_file_operation(effect, deed, trail)
    yield from _by_words(deed, trail)


def _changes_within(places: tuple[str, ...], trail: Trail) -> Iterator[Trace]:
    for place in places:
        for path in trail.paths_within(place):
            yield from trail.changes[path]


def _of_created_files(deed: Deed, trail: Trail) -> Iterator[Reason]:
    for effect in deed.effects:
        for path in effect.paths:
            if trace := trail.created.get(path):
                detail = f"needs {name_of(path)}, which it created"
                yield because("breaks", "created_file", detail, trace, deed.node.label)


def _by_edit(edit: Edit, trail: Trail) -> Iterator[Reason]:
    changed, name = ChangedLines.of(edit), name_of(edit.path)
    quoted = edit.old if edit.action == "replace" else "\n".join(changed.removed)
    for trace, line in trail.lines_in(quoted or edit.new):
        if trace.path == edit.path:
            yield because("likely", "edits_its_lines", f"edits its lines in {name}", trace, line)
    # What the edit defines for itself is its own, even under a name that the trail has elsewhere.
    bindings = [line for line in changed.added if _BINDING.match(line)]
    own = {*definitions(edit.path, changed.added), *introductions(edit.path, bindings, edit.old)}
    yield from _naming_symbols(changed.added + changed.removed, trail, "uses", own)
    for symbol, trace, line in trail.names_of_file_in(edit.path, changed.added):
        if symbol not in own:
            yield because("likely", "symbol", f"uses {symbol}", trace, line)
    if edit.action == "replace" and edit.path in trail.written:
        yield because(
            "likely", "edits_its_lines", f"edits {name}, which it wrote", trail.written[edit.path]
        )
    if edit.path in trail.unrecorded:
        detail = f"edits {name}, and where that was changed is not recorded"
        yield because("unknown", "unrecorded_change", detail, trail.unrecorded[edit.path])
    elif edit.action != "replace" and edit.before is None and edit.path in trail.changes:
        verb = "deletes" if edit.action == "delete" else "overwrites"
        yield because("likely", "overwrites", f"{verb} {name}", trail.changes[edit.path][0])


def _naming_symbols(
    lines: list[str], trail: Trail, verb: str, own: Collection[str] = ()
) -> Iterator[Reason]:
    named = sorted(trail.symbols_in(lines), key=lambda found: not is_distinctive(found[0]))
    for name, (trace, was_removed), line in named:
        detail = f"{verb} {name}" + (", which it removed" if was_removed else "")
        if was_removed or name not in own:
            yield because("likely", "symbol", detail, trace, line)


def _by_check(effect: Effect, deed: Deed, trail: Trail) -> Iterator[Reason]:
    verb, command = _GOES_THROUGH[effect.verb], deed.detail.command
    for path, line in trail.paths_in(deed.output):
        for trace in trail.changes[path]:
            yield because("likely", "checks", f"{verb} {name_of(path)}", trace, line)
    for path, traces in trail.changes.items():
        grade = _reach(effect, path)
        detail = f"{verb} {name_of(path)}"
        if grade == "unknown":
            detail = f"{verb} other files, which may use {name_of(path)}"
        yield from (because(grade, "checks", detail, trace, command) for trace in traces if grade)


def _reach(effect: Effect, path: str) -> Grade | None:
    """Whether a check goes over a file. Tests and builds also reach what their files import."""
    if path in effect.paths:
        return "likely"
    is_its_kind = not effect.suffixes or path.endswith((*effect.suffixes, *_SETTINGS))
    if (
        not is_its_kind
        or is_absolute(path)
        or (is_prose(path) and effect.program != "prettier" and not _MANIFEST.search(path))
    ):
        return None
    if any(is_within(path, place) for place in effect.paths):
        return "likely"
    if effect.verb in ("lint", "format") or _TEST_FILE.search(path):
        return None
    stem = posixpath.splitext(name_of(path))[0].strip("_")
    is_its_test = any(
        place in ("test", "tests", "spec")
        or f"_{stem}_" in re.sub(r"\W", "_", f"_{name_of(place)}_")
        for place in effect.paths
    )
    return "likely" if is_its_test else "unknown"


def _by_look(effect: Effect, deed: Deed, trail: Trail) -> Iterator[Reason]:
    for trace, line in trail.lines_in(deed.output, as_shown=True):
        # A look at many files says which it shows. The same line may be in another.
        is_shown = trace.path in effect.paths or name_of(trace.path) in deed.output
        if is_shown and any(is_within(trace.path, place) for place in effect.paths):
            yield because("likely", "reads_back", f"reads back {name_of(trace.path)}", trace, line)
    for path in effect.paths if not deed.node.failed else ():
        cannot_compare = path in trail.unrecorded or deed.detail.output is None
        if cannot_compare and path in trail.changes:
            trace = trail.unrecorded.get(path, trail.changes[path][0])
            yield because("likely", "reads_back", f"reads {name_of(path)} after the change", trace)
    if effect.program == "git diff":
        for path, line in trail.paths_in(deed.output):
            if line.startswith("diff --git") and path in trail.unrecorded:
                detail = f"reads the diff of {name_of(path)}"
                yield because("likely", "reads_back", detail, trail.changes[path][0], line)


def _by_program(effect: Effect, deed: Deed, trail: Trail) -> Iterator[Reason]:
    command = deed.detail.command or compact(deed.detail.arguments or "")
    for trace in _changes_within(effect.paths if effect.verb == "run" else (), trail):
        yield because("likely", "runs", f"runs {name_of(trace.path)}", trace, command)
    for module in dict.fromkeys(_IMPORTED.findall(command)):
        for trace in _changes_within((module, f"{module}.py", f"src/{module}"), trail):
            yield because("likely", "runs", f"runs code that imports {module}", trace, command)
    for text, verb in ((command, "names"), (deed.output, "its output names")):
        for path, line in trail.paths_in(text):
            yield because(
                "likely", "names_file", f"{verb} {name_of(path)}", trail.changes[path][0], line
            )


def _by_file_operation(effect: Effect, deed: Deed, trail: Trail) -> Iterator[Reason]:
    command = deed.detail.command
    verbs = {
        "touch": "also touches",
        "delete": "deletes",
        "move": "moves",
        "copy": "copies",
        "restore": "reverts",
        "stash": "stashes",
    }
    if effect.verb in verbs:
        for trace in _changes_within(effect.paths, trail):
            detail = f"{verbs[effect.verb]} {name_of(trace.path)}"
            yield because("likely", "same_file", detail, trace, command)
    elif effect.verb == "write":
        for trace in _changes_within(effect.paths, trail):
            detail = f"changes {name_of(trace.path)} in a way that is not recorded"
            yield because("unknown", "unrecorded_change", detail, trace, command)
    elif effect.verb == "install":
        for path in filter(_MANIFEST.search, trail.changes):
            detail = f"installs from {name_of(path)}"
            yield because("likely", "installs", detail, trail.changes[path][0], command)


def _by_words(deed: Deed, trail: Trail) -> Iterator[Reason]:
    """A search for a symbol, a script that calls it, a brief that names it. Not a to-do list."""
    if deed.node.kind == "agent":
        yield from _naming_symbols(split_lines(deed.detail.text), trail, "its brief names")
        for path, line in trail.paths_in(deed.detail.text):
            detail = f"its brief names {name_of(path)}"
            yield because("likely", "names_file", detail, trail.changes[path][0], line)
    elif deed.does("search", "run", "test", "write", "unknown") and not deed.edits:
        words = deed.detail.command or deed.node.label
        yield from _naming_symbols(split_lines(words), trail, "names")
