"""What must be known of a language to tell where its names are defined and used."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from importlib import import_module
from typing import ClassVar, NamedTuple

import tree_sitter
from tree_sitter import Node

Address = tuple[str, ...]
"""A module, or a name in one, as the parts of a path. It starts with `TOP` if it is known whole."""
TOP = "/"
ReadFile = Callable[[str], str | None]
"""Reads a file of the project, or gives None."""


class Import(NamedTuple):
    local: str
    """The name that it binds in the file, or `*` if it brings in all the names of a module."""
    address: Address
    node: Node | None
    """None for a name that the file has without importing it."""


class Language:
    """A language's grammar, scopes and imports. A subclass fills in the tables.

    Node types are those of its tree-sitter grammar. A field of `*` stands for any child.
    """

    family: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]]
    grammar: ClassVar[tuple[str, str]]
    """The module that holds it, and the function that gives it."""
    declarations: ClassVar[Mapping[str, str]]
    """The nodes that bind names, each with the field that holds those names."""
    patterns: ClassVar[Collection[str]] = ()
    """The nodes that may stand between a declaration and its names."""
    functions: ClassVar[Collection[str]]
    """The nodes inside which a declaration is local."""
    blocks: ClassVar[Collection[str]] = ()
    """The other nodes at whose end a local name ends."""
    labels: ClassVar[Mapping[str, str]] = {}
    """The nodes and fields in which a word names no definition, as in a keyword argument."""
    member_names: ClassVar[Collection[str]] = ()
    """The kinds of identifier that always name a field or a method."""
    constructors: ClassVar[Collection[str]] = ()
    """The methods that are used by naming their class."""
    has_implicit_self: ClassVar[bool] = False
    index_names: ClassVar[Collection[str]] = ()
    """The files that stand for their folder, and may pass on the names in it."""

    def parse(self, source: bytes) -> Node:
        return tree_sitter.Parser(self._grammar).parse(source).root_node

    def module_of(self, path: str, root: Node) -> Address:
        """Give the address of the module in which a file's top-level names lie."""
        raise NotImplementedError

    def imports(self, path: str, root: Node, read: ReadFile) -> Iterator[Import]:
        raise NotImplementedError

    def address_of(self, head: str, module: Address) -> Address | None:
        """Give the address of the first word of a qualified name, where no import binds it."""
        return None

    def can_be_root(self, folder: Address, read: ReadFile) -> bool:
        """Tell whether imports that are not from the project root may start in this folder."""
        return True

    def owner_of(self, declaration: Node) -> str:
        """Name the type of a method that is not written inside that type, or give ""."""
        return ""

    def is_member_key(self, name: Node) -> bool:
        """Tell whether a plain identifier names a field, as in some literals."""
        return False

    def declaration_in(self, node: Node) -> Node:
        """Give the declaration that a node only decorates, or else the node."""
        return node

    @cached_property
    def _grammar(self) -> tree_sitter.Language:
        module, function = self.grammar
        return tree_sitter.Language(getattr(import_module(module), function)())


def text_of(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def field_text(node: Node, field: str) -> str:
    return text_of(node.child_by_field_name(field))


def nodes_in(node: Node, wanted: Collection[str], through: Collection[str]) -> Iterator[Node]:
    """Find the nodes of some types, looking only inside those of other types."""
    for child in node.named_children:
        if child.type in wanted:
            yield child
        elif child.type in through:
            yield from nodes_in(child, wanted, through)


def address_from(path: str) -> Address:
    return TOP, *filter(None, path.split("/"))


def declared_above(path: str, manifest: str, pattern: str, read: ReadFile) -> tuple[str, str]:
    """Give the folder of the nearest manifest that declares a name, and that name, or two ""."""
    folder = path
    while folder:
        folder = posixpath.dirname(folder)
        if found := re.search(pattern, read(posixpath.join(folder, manifest)) or ""):
            return folder, found[1]
    return "", ""
