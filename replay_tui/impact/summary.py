"""The short answer in words: a few sections, each of a few rows, however much a step affects."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from replay_tui.core.base.text import count_of
from replay_tui.core.effects.checks.coverage import is_test
from replay_tui.impact.grading.grades import Grade, Graded
from replay_tui.impact.short_answer import Escape, ShortAnswer, Use

_MOST_ROWS = 6
_MOST_CHANGES = 10
_MOST_IN_A_ROW = 5
_MOST_FILES_OF_A_NAME = 3
_MOST_NAMES_OF_A_CHANGE = 2
_SHORT_HASH = 8


class Row(NamedTuple):
    """A row about a step, a file or neither. Its parts are in the order in which they are shown."""

    lead: str = ""
    grade: Grade | None = None
    step: str | None = None
    path: str = ""
    text: str = ""
    note: str = ""


class Section(NamedTuple):
    title: str
    rows: tuple[Row, ...] = ()
    more: str = ""
    """Says what was left out."""


class Summary:
    """Words an answer. `graded` are the later steps, and with `is_whole` nothing is left out."""

    def __init__(self, answer: ShortAnswer, graded: Iterable[Graded], is_whole: bool) -> None:
        self._answer, self._is_whole = answer, is_whole
        self._graded = {step.id: step for step in graded}

    def sections(self) -> list[Section]:
        return [*self.code_sections(), *self.follow_up_sections()]

    def code_sections(self) -> list[Section]:
        """Say what stands, what uses it, and which changes rest on it."""
        return [self._standing(), *self._worth_saying(self._uses(), self._changes())]

    def follow_up_sections(self) -> list[Section]:
        """Say which checks to run, and where the change has gone."""
        return self._worth_saying(self._checks(), self._escapes())

    def sentence(self) -> str:
        """Give the gist, as in `9 lines stand · 3 uses · 2 changes · merged`."""
        answer, parts = self._answer, []
        if answer.has_working_tree and answer.lines_added:
            count = answer.lines_standing
            verb = "stands" if count == 1 else "stand"
            parts.append(f"{count_of(count, 'line')} {verb}" if count else "nothing stands")
        lines = {(use.path, use.line) for use in answer.uses}
        parts += [count_of(len(lines), "use")] if answer.has_working_tree else []
        parts.append(count_of(len(answer.changes), "change"))
        return " · ".join(parts + _furthest(answer.escapes))

    def step_rows(self) -> list[Row]:
        """Give a row for each later step that the answer names, with why in its `note`."""
        escapes = (each for each in self._answer.escapes if each.step)
        rows = (Row(grade="escaped", step=e.step, note=" ".join(_worded(e))) for e in escapes)
        return [*self._change_rows(), *rows]

    def _worth_saying(self, *sections: Section) -> list[Section]:
        """Leave out the empty sections of a step of which nothing stands."""
        return [section for section in sections if section.rows or self._answer.standing]

    def _standing(self) -> Section:
        answer = self._answer
        if not answer.has_edits:
            return Section("It made no recorded edit")
        if not answer.has_working_tree:
            return Section("What of it stands is not known, since its code is not here")
        if not answer.lines_added:
            return Section("It added no lines")
        if not answer.standing:
            return Section("Nothing of it stands in the working tree")
        spans = defaultdict(list)
        for span in answer.standing:
            spans[span.path].append(span.numbers)
        count, added = answer.lines_standing, answer.lines_added
        title = f"{count:,} of its {added:,} lines" if count < added else count_of(count, "line")
        rows = [self._place(path, own) for path, own in spans.items()]
        return self._cut(f"{title} still stand{'s' if count == 1 else ''}", rows, "file")

    def _uses(self) -> Section:
        uses = self._answer.uses
        if not uses:
            return Section("No line of today's code uses a name that it defined or changed")
        by_name: dict[str, dict[str, list[Use]]] = defaultdict(lambda: defaultdict(list))
        for use in uses:
            by_name[use.name][use.path].append(use)
        # The names that are surely used in the most files come first.
        sure = Counter(name for name, _ in {(u.name, u.path) for u in uses if not u.is_guess})
        names = sorted(by_name, key=lambda name: (-sure[name], name))
        shown = names if self._is_whole else names[:_MOST_ROWS]
        rows = tuple(row for name in shown for row in self._rows_of_name(name, by_name[name]))
        lines, files = {(use.path, use.line) for use in uses}, {use.path for use in uses}
        start = "Used" if self._answer.standing else "Names that it changed are used"
        title = f"{start} on {count_of(len(lines), 'line')} in {count_of(len(files), 'file')}"
        title += " (? marks a guess)" if any("?" in row.text for row in rows) else ""
        return Section(title, rows, _more(len(names) - len(shown), "name"))

    def _rows_of_name(self, name: str, by_path: dict[str, list[Use]]) -> Iterator[Row]:
        paths = sorted(by_path, key=lambda path: (is_test(path), -len(by_path[path]), path))
        is_short = self._is_whole or len(paths) <= _MOST_FILES_OF_A_NAME
        shown = paths if is_short else paths[: _MOST_FILES_OF_A_NAME - 1]
        for path in shown:
            numbers = [f"{use.line}{'?' if use.is_guess else ''}" for use in by_path[path]]
            yield self._place(path, numbers)._replace(lead=name if path == shown[0] else "")
        if rest := paths[len(shown) :]:
            lines = count_of(sum(len(by_path[path]) for path in rest), "line")
            yield Row(note=f"and {lines} in {count_of(len(rest), 'more file')}")

    def _changes(self) -> Section:
        rows = self._change_rows()
        verb = "rests" if len(rows) == 1 else "rest"
        title = f"{count_of(len(rows), 'later change')} {verb} on it"
        title = title if rows else "No later change rests on it"
        return self._cut(title, rows, "change", _MOST_CHANGES)

    def _change_rows(self) -> list[Row]:
        """Give a row for each later change, in order of time, but with the guesses last."""
        names: dict[tuple[str | None, bool], dict[str, None]] = defaultdict(dict)
        for use in self._answer.uses:
            names[use.step, use.is_guess][use.name] = None
        sure, guessed = [], []
        for step_id in self._answer.changes:
            reasons = self._graded[step_id].reasons if step_id in self._graded else ()
            row = Row(grade="likely", step=step_id)
            if breaks := next((reason for reason in reasons if reason.grade == "breaks"), None):
                sure.append(row._replace(grade="breaks", note=breaks.detail))
            elif used := names[step_id, False]:
                sure.append(row._replace(note=f"uses {_listed(list(used))}"))
            elif used := names[step_id, True]:
                guessed.append(row._replace(note=f"may use {_listed(list(used))}"))
            else:
                sure.append(row._replace(note=reasons[0].detail))
        return sure + guessed

    def _checks(self) -> Section:
        rows = tuple(Row(text=command) for command in self._answer.checks)
        return Section("Checks to run again" if rows else "No recorded check went over it", rows)

    def _escapes(self) -> Section:
        rows = []
        for escape in self._answer.escapes:
            lead, text = _worded(escape)
            rows.append(Row(lead=lead, text=text, note=escape.subject))
        title = "Where it has gone" if rows else "No known commit holds it"
        return self._cut(title, rows, "place", _MOST_CHANGES)

    def _place(self, path: str, numbers: list[str]) -> Row:
        shown = numbers if self._is_whole else numbers[:_MOST_IN_A_ROW]
        rest = len(numbers) - len(shown)
        return Row(path=path, text=", ".join(shown), note=f"and {rest:,} more" if rest else "")

    def _cut(self, title: str, rows: list[Row], noun: str, most: int = _MOST_ROWS) -> Section:
        shown = rows if self._is_whole else rows[:most]
        return Section(title, tuple(shown), _more(len(rows) - len(shown), noun))


def _more(count: int, noun: str) -> str:
    return f"and {count_of(count, f'more {noun}')}" if count else ""


def _listed(names: list[str]) -> str:
    rest = len(names) - _MOST_NAMES_OF_A_CHANGE
    return ", ".join(names[:_MOST_NAMES_OF_A_CHANGE]) + (f" and {rest:,} more" if rest > 0 else "")


def _worded(escape: Escape) -> tuple[str, str]:
    """Give an escape's kind, and the rest, as in `commit` and `4be1a07f on main, merged`."""
    ref = escape.ref or "(not named in its output)"
    if escape.kind == "commit" and escape.ref:
        ref = ref[:_SHORT_HASH]
    link = {"commit": "on", "pull_request": "from"}.get(escape.kind)
    branch = f" {link} {escape.branch}" if link and escape.branch else ""
    state = {True: ", merged", False: ", not merged", None: ""}[escape.is_merged]
    return escape.kind.replace("_", " "), ref + branch + state


def _furthest(escapes: tuple[Escape, ...]) -> list[str]:
    """Name the furthest stage that the change has reached, if it has reached any."""
    kinds = {escape.kind for escape in escapes}
    stages = {
        "released": "release" in kinds,
        "merged": any(escape.is_merged for escape in escapes),
        "pushed": bool(kinds - {"commit"}),
        "committed": bool(kinds),
    }
    return [stage for stage, is_reached in stages.items() if is_reached][:1]
