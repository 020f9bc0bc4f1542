"""A call as a rule sees it: only what is known before it runs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from replay_tui.core.base.paths import without_nested_worktree
from replay_tui.core.effects.effects import Effect, effect_of_edit
from replay_tui.core.model.edits import ChangedLines, Edit


@dataclass(frozen=True)
class Part:
    """What a call does to one file, in one simple command or with a tool.

    A rule is matched against each part by itself. Otherwise an `unless` that holds for one file
    would let the call's changes to all the others through.
    """

    spellings: tuple[str, ...] = ()
    """The simple command, on one line: without its wrappers, and as it was written."""
    changed: str = ""
    read: str = ""
    edits: tuple[Edit, ...] = ()

    @cached_property
    def added(self) -> list[str]:
        return [line for edit in self.edits for line in ChangedLines.of(edit).added]

    @cached_property
    def removed(self) -> list[str]:
        return [line for edit in self.edits for line in ChangedLines.of(edit).removed]


@dataclass(frozen=True)
class Call:
    """A call of a tool. `folder`, `reads` and the edits' paths start at `project`."""

    kind: str
    tool: str
    command: str = ""
    project: str = ""
    folder: str = ""
    reads: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()
    error: str = ""
    """How it failed. Only a rule that is no guard may look at this."""

    @cached_property
    def tool_parts(self) -> list[Part]:
        # Only a result tells what a file held before, and a guard comes earlier than that.
        effects = [effect_of_edit(replace(edit, before=None)) for edit in self.edits]
        return list(_parts([*effects, Effect("read", self.reads)]))

    @cached_property
    def shell_parts(self) -> list[Part]:
        # Imported here, since a hook for any other tool should not wait for the shell's parser.
        from replay_tui.core.effects.shell.commands import plain_words, read_calls

        calls = read_calls(self.command, self.project, self.folder) if self.command else ()
        if calls is None:
            return [Part(spellings=(_on_one_line(self.command),))]
        parts: list[Part] = []
        for call, effects in calls:
            words = " ".join(plain_words(call))
            spellings = tuple(map(_on_one_line, (words, " ".join(call.words), call.text)))
            placed = [effect.renamed(without_nested_worktree) for effect in effects]
            parts += list(_parts(placed, spellings)) or [Part(spellings)]
        return parts


def _parts(effects: Iterable[Effect], spellings: tuple[str, ...] = ()) -> Iterator[Part]:
    edits: dict[str, list[Edit]] = defaultdict(list)
    for effect in effects:
        if effect.verb in ("read", "search"):
            yield from (Part(spellings, read=path) for path in effect.paths)
        for path in effect.changed_paths:
            edits[path] += [effect.edit] if effect.edit else []
    for path, of_file in edits.items():
        yield Part(spellings, changed=path, edits=tuple(of_file))


def _on_one_line(text: str) -> str:
    return " ".join(text.split())
