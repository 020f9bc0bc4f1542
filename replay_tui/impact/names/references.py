"""Deciding which mentions of a name are of one definition, by packages, imports and scopes."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from replay_tui.impact.names.codebase import Codebase
from replay_tui.impact.names.languages.language import TOP, Address
from replay_tui.impact.names.source_file import UNKNOWN_OBJECT, Definition, Mention, SourceFile

_SELF = ("self", "this", "Self", "cls")


class Reference(NamedTuple):
    path: str
    line: int
    is_guess: bool
    """Types are not inferred, so `x.name` is a guess if several types have such a member."""


class References:
    """Finds the uses of one definition in `home`, among the files that hold its name."""

    def __init__(
        self, codebase: Codebase, home: SourceFile, definition: Definition, paths: list[str]
    ) -> None:
        self._codebase, self._home, self._definition = codebase, home, definition
        self._files = [file for file in map(codebase.parsed, paths) if file]
        self._outermost = definition.owner or definition.name
        self._addresses = {(*home.module, self._outermost)}
        if is_default_export(home, self._outermost):
            self._addresses |= {(*home.module, "default"), home.module}
        self._follow_exports()
        self._is_ambiguous = bool(definition.owner) and any(
            other.owner and (other != definition or file.module != home.module)
            for file in self._files
            for other in file.definitions_of(definition.name)
        )

    def __iter__(self) -> Iterator[Reference]:
        for file in self._files:
            found = self._of_member(file) if self._definition.owner else self._of_top_level(file)
            yield from dict.fromkeys(found)

    def _follow_exports(self) -> None:
        """Add the addresses under which other modules re-export the name, until no more appear."""
        folders = posixpath.dirname(self._home.path).split("/")
        indexes = (
            self._codebase.parsed(posixpath.join(*folders[:depth], name))
            for depth in range(len(folders) + 1)
            for name in self._home.language.index_names
        )
        files, known = [*self._files, *filter(None, indexes)], 0
        while self._home.language.index_names and known < len(self._addresses):
            known = len(self._addresses)
            self._addresses |= {(*f.module, name) for f in files for name in self._local_names(f)}

    def _local_names(self, file: SourceFile) -> list[str]:
        """List the names by which a file can call the definition or its owner, unqualified."""
        name, imports = self._outermost, file.imports
        names = [
            each.local for each in imports if each.local != "*" and self._refers_to_it(each.address)
        ]
        is_own = file.module == self._home.module
        is_imported_by_wildcard = any(
            each.local == "*" and self._refers_to_it((*each.address, name)) for each in imports
        )
        is_shadowed = any(each.local == name for each in imports) or (
            not is_own and Definition(name) in file.definitions_of(name)
        )
        return [*names, name] if (is_own or is_imported_by_wildcard) and not is_shadowed else names

    def _of_top_level(self, file: SourceFile) -> Iterator[Reference]:
        local_names = self._local_names(file)
        for name in dict.fromkeys((self._definition.name, *local_names)):
            for mention in file.mentions(name):
                if mention.imported:
                    is_use = mention.imported.local != "*" and self._refers_to_it(
                        mention.imported.address
                    )
                elif mention.qualifier:
                    is_use = self._refers_to_it(self._address(file, (*mention.qualifier, name)))
                else:
                    is_use = name in local_names
                if is_use:
                    yield Reference(file.path, mention.line, is_guess=False)

    def _of_member(self, file: SourceFile) -> Iterator[Reference]:
        """Find the uses of a method or a field. Types are not inferred, so some are guesses."""
        name = self._definition.name
        owner_names = self._local_names(file)
        own = [each.owner for each in file.definitions_of(name) if each.owner]
        is_home = self._definition.owner in own and file.module == self._home.module
        is_near = bool(owner_names) or any(
            self._is_in_its_module(each.address) for each in file.imports
        )
        for mention in file.mentions(name):
            if self._names_owner(file, mention, owner_names):
                yield Reference(file.path, mention.line, False)
            elif mention.imported or self._names_another(file, mention):
                continue
            elif not mention.qualifier or mention.qualifier[-1] in _SELF:
                is_member = bool(mention.qualifier) or file.language.has_implicit_self
                if is_member and (is_home or (self._outermost in file.text and not own)):
                    yield Reference(file.path, mention.line, len(own) != 1)
            elif is_near or not self._is_ambiguous:
                yield Reference(file.path, mention.line, self._is_ambiguous or not is_near)

    def _names_owner(self, file: SourceFile, mention: Mention, owner_names: list[str]) -> bool:
        """Tell whether a member is reached through the name of its type, as in `Cart::new`."""
        name, qualifier = self._definition.name, mention.qualifier
        if mention.imported or not qualifier:
            imports = [mention.imported] if mention.imported else file.imports
            return any(
                self._refers_to_it(each.address if each.local == "*" else each.address[:-1])
                for each in imports
                if each.local in (name, "*") and file.language.family in ("java", "rust")
            )
        is_plain = len(qualifier) == 1 and qualifier[0] in owner_names
        return is_plain or self._refers_to_it(self._address(file, qualifier))

    def _names_another(self, file: SourceFile, mention: Mention) -> bool:
        """Tell whether the qualifier is another type, or a module from outside the project."""
        qualifier = mention.qualifier
        if len(qualifier) != 1 or qualifier == UNKNOWN_OBJECT or qualifier[0] in _SELF:
            return False
        head = qualifier[0]
        imported = [each.address for each in file.imports if each.local == head]
        is_type = head[0].isupper() and not head.isupper()
        # What is imported from the definition's own module may be an object of its type.
        return is_type or any(not self._is_in_its_module(address[:-1]) for address in imported)

    def _address(self, file: SourceFile, parts: tuple[str, ...]) -> Address:
        """Resolve a qualified name in a file, or give nothing if it does not start at a module."""
        heads = (each.address for each in file.imports if each.local == parts[0])
        head = next(heads, None) or file.language.address_of(parts[0], file.module)
        return head + parts[1:] if head else ()

    def _refers_to_it(self, address: Address) -> bool:
        return any(self._is_same(address, own) for own in self._addresses)

    def _is_in_its_module(self, address: Address) -> bool:
        """Tell whether an import is of the definition's module, or of something in it."""
        modules = {own[:-1] for own in self._addresses}
        return any(self._is_same(each, own) for own in modules for each in (address, address[:-1]))

    def _is_same(self, address: Address, own: Address) -> bool:
        """Compare two addresses. One that does not start at `TOP` may start at any import root."""
        if not address or address[0] == TOP:
            return address == own
        language, root = self._home.language, own[: -len(address)]
        return own[-len(address) :] == address and language.can_be_root(root, self._codebase.read)


def is_default_export(file: SourceFile, name: str) -> bool:
    """Tell whether JavaScript can import the name as the module itself, under any name."""
    export = r"export\s+default\s+(?:async\s+)?(?:function\*?\s+|class\s+)?|module\.exports\s*=\s*"
    return file.language.family == "javascript" and bool(
        re.search(rf"(?m)^(?:{export}){re.escape(name)}\b(?!\.)", file.text)
    )
