"""One parsed file: the definitions that its lines belong to, and where it mentions a name."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from replay_tui.impact.names.languages.language import Import, Language, ReadFile, text_of

_WORD = re.compile(rb"[\w$\x80-\xff]+")
_DOTTED = re.compile(r"[\w$]+(?:\s*(?:\??\.|::)\s*[\w$]+)*")
_SEPARATORS = (".", "::", "?.", "optional_chain")
# The fields of a declaration that are evaluated before its name is bound.
_COMPUTED_FIRST = ("right", "value", "type")

UNKNOWN_OBJECT = ("",)
"""The qualifier of a member whose object is no plain name, as in `find().name`."""


class Definition(NamedTuple):
    """A name that other code can use. A method or a field has the type that it is of as `owner`."""

    name: str
    owner: str = ""


class Mention(NamedTuple):
    """A name in code, where it is not being declared. `a.b.name` has the qualifier `(a, b)`."""

    line: int
    qualifier: tuple[str, ...]
    imported: Import | None
    """The import that it is a part of."""


class SourceFile:
    """A file, parsed with tree-sitter. `read` gives the other files that its imports need."""

    def __init__(self, path: str, text: str, language: Language, read: ReadFile) -> None:
        self.path, self.text, self.language, self._read = path, text, language, read
        self._source = text.encode("utf-8", "replace")
        self._root = language.parse(self._source)
        self.module = language.module_of(path, self._root)

    @cached_property
    def imports(self) -> list[Import]:
        return list(self.language.imports(self.path, self._root, self._read))

    def definitions_at(self, numbers: Iterable[int]) -> list[Definition]:
        """List the innermost definitions, other than locals, that these lines are code of."""
        lines, found = self._source.split(b"\n"), dict[Definition, None]()
        known_until = 0
        for row in sorted(number - 1 for number in numbers):
            for declaration in self._declarations_on(row, lines[row]) if row >= known_until else ():
                found |= dict.fromkeys(self._defined_by(declaration))
                if declaration.type in self.language.functions:
                    known_until = declaration.end_point.row
        return list(found)

    def definitions_of(self, name: str) -> list[Definition]:
        declarations = (self._declaration_of(node) for node in self._identifiers(name))
        return [
            Definition(name, self._owner_of(each))
            for each in declarations
            if each and not self._is_local(each) and not self._import_around(each)
        ]

    def mentions(self, name: str) -> Iterator[Mention]:
        """Find a name wherever it is used, unless a local of that name hides it there."""
        nodes = {node: self._declaration_of(node) for node in self._identifiers(name)}
        locals_ = [each for each in nodes.values() if each and self._is_local(each)]
        for node, declaration in nodes.items():
            line = node.start_point.row + 1
            if imported := self._import_around(node):
                yield Mention(line, (), imported)
            elif declaration is None and not _is_in(node, self.language.labels):
                qualifier = self._qualifier_of(node)
                if qualifier or not any(self._shadows(each, node) for each in locals_):
                    yield Mention(line, qualifier, None)

    def _identifiers(self, name: str) -> Iterator[Node]:
        wanted = re.escape(name.encode())
        for found in re.finditer(rb"%b(?![\w$])" % wanted, self._source):
            node = self._root.descendant_for_byte_range(*found.span())
            if node and "identifier" in node.type and node.byte_range == found.span():
                yield node

    def _declarations_on(self, row: int, line: bytes) -> list[Node]:
        found: dict[Node, None] = {}
        for word in _WORD.finditer(line):
            node = self._root.descendant_for_point_range((row, word.start()), (row, word.end()))
            around = self._ancestors(node) if node else []
            if node and not any("comment" in each.type for each in around):
                found |= dict.fromkeys(self._innermost_declaration(around))
        # A modifier or a type before a member's name lies in the class, but belongs to the member.
        begin_here = [each for each in found if each.start_point.row == row]
        return begin_here or list(found)

    def _innermost_declaration(self, ancestors: list[Node]) -> list[Node]:
        """Find the declaration around a node that is not local, if there is one."""
        outside = []
        for node in ancestors:
            outside.append(self.language.declaration_in(node))
            if node.type in self.language.functions:
                break
        named = (node for node in reversed(outside) if any(self._names_of(node)))
        return [
            node
            for node in named
            if node.type not in self.language.functions or self._is_named(node)
        ][:1]

    def _is_named(self, function: Node) -> bool:
        return self.language.declarations[function.type] == "name"

    def _defined_by(self, declaration: Node) -> Iterator[Definition]:
        owner = self._owner_of(declaration)
        for node in self._names_of(declaration):
            name = text_of(node)
            if owner and name in self.language.constructors:
                yield Definition(owner)
            elif name != "_" and not self._import_around(node):
                yield Definition(name, owner)

    def _names_of(self, declaration: Node) -> Iterator[Node]:
        field = self.language.declarations.get(declaration.type)
        waiting = _children(declaration, field) if field else []
        for node in waiting:
            if node.type in self.language.patterns:
                waiting += node.named_children
            elif "identifier" in node.type and node.child_count == 0:
                yield node

    def _declaration_of(self, name: Node) -> Node | None:
        """Give the declaration that binds a name here, or None if the name is being used."""
        node = name
        while node.parent and node.parent.type in self.language.patterns:
            node = node.parent
        return node.parent if _is_in(node, self.language.declarations) else None

    def _owner_of(self, declaration: Node) -> str:
        around = reversed(self._ancestors(declaration)[:-1])
        holders = (node for node in around if self._holds_members(node))
        outer = next((name for node in holders for name in self._names_of(node)), None)
        return self.language.owner_of(declaration) or text_of(outer)

    def _holds_members(self, node: Node) -> bool:
        return self.language.declarations.get(node.type) == "name" and node.type != "enum_body"

    def _is_local(self, declaration: Node) -> bool:
        around = self._ancestors(declaration)
        is_parameter = declaration.type in self.language.functions and not self._is_named(
            declaration
        )
        return is_parameter or any(node.type in self.language.functions for node in around[:-1])

    def _shadows(self, declaration: Node, use: Node) -> bool:
        """Tell whether a local declaration shadows a use. In `x := x()`, it does not."""
        scopes = (*self.language.functions, *self.language.blocks)
        around = self._ancestors(declaration)
        if declaration.type in self.language.functions and self._is_named(declaration):
            around.pop()
        scope = next(node for node in reversed(around) if node.type in scopes)
        earlier = filter(None, map(declaration.child_by_field_name, _COMPUTED_FIRST))
        is_after = (
            use.start_byte >= declaration.start_byte or scope.type not in self.language.blocks
        )
        return _holds(scope, use) and is_after and not any(_holds(part, use) for part in earlier)

    def _qualifier_of(self, name: Node) -> tuple[str, ...]:
        separator = name.prev_sibling
        if separator is None or separator.type not in _SEPARATORS:
            is_member = name.type in self.language.member_names or self.language.is_member_key(name)
            return UNKNOWN_OBJECT if is_member else ()
        before = separator.prev_sibling
        text = text_of(before)
        # The arguments of a macro are not parsed, so there a path is a row of tokens.
        is_token = before and before.parent and before.parent.type == "token_tree"
        head = self._qualifier_of(before) if before and is_token else ()
        return (
            head + tuple(re.findall(r"[\w$]+", text)) if _DOTTED.fullmatch(text) else UNKNOWN_OBJECT
        )

    def _import_around(self, node: Node) -> Import | None:
        return next((each for each in self.imports if each.node and _holds(each.node, node)), None)

    def _ancestors(self, node: Node) -> list[Node]:
        """List the nodes from the root down to this one."""
        path = [self._root]
        while path[-1] != node and (child := path[-1].child_with_descendant(node)):
            path.append(child)
        return path


def _children(node: Node, field: str) -> list[Node]:
    return list(node.named_children if field == "*" else node.children_by_field_name(field))


def _is_in(node: Node, fields: Mapping[str, str]) -> bool:
    """Tell whether a node fills the field that a table gives for the type of its parent."""
    parent = node.parent
    return bool(parent and parent.type in fields and node in _children(parent, fields[parent.type]))


def _holds(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte
