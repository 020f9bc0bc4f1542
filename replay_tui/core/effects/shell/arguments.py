"""A call's words, sorted into options and operands, and its paths as the project knows them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from replay_tui.core.base.paths import relative_to
from replay_tui.core.effects.effects import Effect, Verb, effect_of_edit
from replay_tui.core.effects.shell.parsing import Call
from replay_tui.core.model.edits import Edit


@dataclass(frozen=True)
class Arguments:
    call: Call
    project: str

    @property
    def program(self) -> str:
        return self.call.program

    @property
    def words(self) -> list[str]:
        return self.call.words[1:]

    def has(self, *options: str) -> bool:
        """Tell whether any of the options is given. A short one also counts inside `-rf`."""
        short = {option[1] for option in options if len(option) == 2}
        return any(
            word.partition("=")[0] in options
            or (word[:1] == "-" and word[1:].isalpha() and not short.isdisjoint(word))
            for word in self.words
        )

    def values(self, *options: str) -> list[str]:
        pairs = zip(self.words, self.words[1:], strict=False)
        joined = (word.partition("=") for word in self.words)
        return [value for name, value in pairs if name in options] + [
            value for name, sign, value in joined if sign and name in options
        ]

    def operands(self, with_value: Collection[str] = ()) -> list[str]:
        """List the words that are no options, nor values of the options in `with_value`."""
        found: list[str] = []
        rest = iter(self.words)
        for word in rest:
            if word == "--":
                found += rest
            elif word in with_value:
                next(rest, None)
            elif word and not word.startswith("-"):
                found.append(word)
        return found

    def path(self, word: str) -> str:
        """Give the path that a word names, even as `./...` in Go or `test.py::case` in pytest."""
        word = word.partition("::")[0].removesuffix("...") or "."
        return relative_to(word, self.project, self.call.folder)

    def effect(self, verb: Verb, words: Iterable[str] = (), suffixes: str = "") -> Effect:
        paths = tuple(map(self.path, words))
        return Effect(verb, paths, self.program, suffixes=tuple(suffixes.split()))

    def editing(self, edit: Edit) -> Effect:
        moved_to = edit.moved_to and self.path(edit.moved_to)
        return effect_of_edit(
            replace(edit, path=self.path(edit.path), moved_to=moved_to), self.program
        )
