"""Drafting a rule against some calls, for a person to try and edit."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, count
from pathlib import PurePosixPath

from replay_tui.core.base.jsontext import Json, without_empty
from replay_tui.core.base.pattern import Pattern
from replay_tui.core.effects.effects import LOOKS
from replay_tui.core.effects.shell.commands import CallEffects, plain_words, read_calls
from replay_tui.loop.analyzers.commands import name_words
from replay_tui.loop.analyzers.weakening import ASSERTION, SKIP_MARKS
from replay_tui.loop.rules.call import Call
from replay_tui.loop.rules.rule import Rule

_SILENCES = "Fix what the checker reports instead of silencing it, or ask first."
_SKIPS = "Fix the code instead of skipping its test, or ask first."
# Marks that switch a check off, each with the name of a rule against it and that rule's message.
_MARKS = {
    r"//\s*nolint": ("no_nolint", _SILENCES),
    r"#\s*noqa": ("no_noqa", _SILENCES),
    r"#\s*(type|pyright): *ignore": ("no_type_ignore", _SILENCES),
    r"(pylint|rubocop|swiftlint): *disable|eslint-disable": ("no_lint_disable", _SILENCES),
    r"@ts-(ignore|nocheck|expect-error)": ("no_ts_ignore", _SILENCES),
    r"#!?\[allow\(": ("no_allow", _SILENCES),
    r"@SuppressWarnings|#pragma warning disable": ("no_suppression", _SILENCES),
    **dict.fromkeys(SKIP_MARKS, ("no_skipped_tests", _SKIPS)),
}
_KEEP_ASSERTIONS = "Fix the code instead of removing what its test asserts, or ask first."
_ASK_FIRST = "Ask before you do this."
_CALLED = re.compile(r"[A-Za-z_][\w.]*!?\(")
_LONG_OPTION = re.compile(r"--[a-z][\w-]*")
# Options that destroy things, in all their spellings.
_DANGEROUS = {"recursive": r"(-[a-z]*[rR][a-z]*|--recursive)", "force": "(-[a-z]*f[a-z]*|--force)"}
_DESTROYERS = ("rm", "git push", "git clean", "git checkout", "git branch", "git worktree")
# Of several commands on one line, a person most likely objects to the one that comes first here.
_WORST_FIRST = ("push", "publish", "uncommit", "restore", "delete", "commit", "install", "propose")


@dataclass(frozen=True)
class Draft:
    """A rule for a person to try. `table` is what goes under `config.NAME`."""

    name: str
    table: Json

    @property
    def config(self) -> Json:
        return {self.name: self.table}


def draft_from(calls: Sequence[Call], taken: Collection[str], message: str = "") -> Draft:
    """Draft the rule that matches the most of these calls, under a name that is not `taken`.

    A rule about the lines that they added or removed is preferred to one about the whole call.
    """
    drafts = [draft for call in reversed(calls) for draft in _about_lines(call)] or [
        draft for call in reversed(calls) for draft in _about_call(call)
    ]
    distinct = {str(draft.table["match"]): draft for draft in drafts}.values()
    best = max(distinct, key=lambda draft: _count_matched(draft, calls))
    table = best.table | {"message": message or best.table["message"]}
    return Draft(_free_name(best.name, taken), table)


def draft_from_line(path: str, line: str, writers: Sequence[Call], taken: Collection[str]) -> Draft:
    """Draft a rule against adding lines like this one, which is not blank.

    A switched-off check comes first: on the line itself, or else in the call that wrote it.
    """
    files = {"path": _files_like(path)}
    marks = (
        _draft(name, files | {"added": mark}, message)
        for mark, (name, message) in _MARKS.items()
        if _count(mark, [line])
    )
    in_writers = (draft for call in writers for draft in _about_lines(call))
    called = _CALLED.search(line)
    start = called[0] if called else line.strip()
    plain = _draft(_name("no", *re.findall(r"\w+", start)[:3]), files | {"added": _escaped(start)})
    best = next(chain(marks, in_writers), plain)
    return Draft(_free_name(best.name, taken), best.table)


def _free_name(wanted: str, taken: Collection[str]) -> str:
    names = (wanted if number == 1 else f"{wanted}_{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _count_matched(draft: Draft, calls: Sequence[Call]) -> int:
    return sum(map(Rule.from_table(draft.name, draft.table).matches, calls))


def _about_lines(call: Call, *, only_new: bool = True) -> Iterator[Draft]:
    """Draft rules against silenced checks, skipped tests and removed assertions in a call."""
    for part in call.tool_parts + call.shell_parts:
        files = {"path": _files_like(part.changed)} if part.changed else {}
        for mark, (name, message) in _MARKS.items():
            if _count(mark, part.added) > (_count(mark, part.removed) if only_new else 0):
                yield _draft(name, files | {"added": mark}, message)
        if _count(ASSERTION, part.removed) > _count(ASSERTION, part.added):
            rule = _draft("keep_assertions", files | {"removed": ASSERTION}, _KEEP_ASSERTIONS)
            yield Draft(rule.name, rule.table | {"unless": {"added": ASSERTION}})


def _about_call(call: Call) -> Iterator[Draft]:
    """Draft rules against a call's command, the file that it read or changed, or its tool."""
    if commands := read_calls(call.command, call.project, call.folder) if call.command else ():
        for command in _riskiest_first(commands):
            yield from _about_command(plain_words(command.call))
    elif read := [path for path in call.reads if path != "."]:
        match = {"kind": "read", "path": _pattern_for_file(read[0])}
        yield _draft(_name("no_reading", PurePosixPath(read[0]).name), match)
    elif call.error.strip() and not call.command:
        # A tool's failure is not known before the call, so this one can be no guard.
        start = re.split(r"[\d/:\n]", call.error.strip())[0][:60] or call.error.strip()[:20]
        match = without_empty({"tool": call.tool, "error": _escaped(start)})
        yield Draft(_name(call.tool, "errors"), {"match": match, "message": ""})
    elif reworded := list(_about_lines(call, only_new=False)):
        yield from reworded
    elif changed := [part.changed for part in call.tool_parts if part.changed]:
        yield _draft(
            _name("protect", PurePosixPath(changed[0]).name),
            {"path": _pattern_for_file(changed[0])},
        )
    else:
        yield _draft(_name("no", call.tool), {"tool": call.tool or "*"})


def _riskiest_first(commands: Sequence[CallEffects]) -> list[CallEffects]:
    def rank(command: CallEffects) -> int:
        verbs = {effect.verb for effect in command.effects}
        worst = [index for index, verb in enumerate(_WORST_FIRST) if verb in verbs]
        return worst[0] if worst else len(_WORST_FIRST) + verbs.issubset(LOOKS) + (not verbs)

    return sorted(commands, key=rank)


def _about_command(words: list[str]) -> Iterator[Draft]:
    """Draft rules for a program and its subcommands: with each of its options, and then bare."""
    start = name_words(words)
    pattern = _escaped(" ".join(start))
    given = [word.partition("=")[0] for word in words]
    options = dict(_DANGEROUS if " ".join(start) in _DESTROYERS else {})
    options |= {word: word for word in filter(_LONG_OPTION.fullmatch, given)}
    for name, option in options.items():
        if any(re.fullmatch(option, word) for word in given):
            yield _draft(_name("no", *start, name), {"command": f"{pattern}( .*)? {option}( |=|$)"})
    yield _draft(_name("no", *start), {"command": f"{pattern}( |$)"})


def _draft(name: str, match: Json, message: str = _ASK_FIRST) -> Draft:
    return Draft(name, {"match": match, "message": message, "guard": "ask"})


_compiled = cache(Pattern)


def _count(pattern: str, lines: Sequence[str]) -> int:
    return sum(map(_compiled(pattern).is_in, lines))


def _files_like(path: str) -> str:
    suffix = PurePosixPath(path).suffix
    return f"*{suffix}" if suffix else _pattern_for_file(path)


def _pattern_for_file(path: str) -> str:
    """Write the gitignore pattern for one file."""
    return "/" + re.sub(r"[*?\[\\]", r"\\\g<0>", path.lstrip("/"))


def _escaped(text: str) -> str:
    """Escape only what must be, since a person is to read the pattern."""
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)


def _name(*words: str) -> str:
    return "_".join(re.findall(r"[a-z0-9]+", " ".join(words).lower()))
