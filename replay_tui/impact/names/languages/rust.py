"""Rust: a file is a module of its crate, and `use` brings in paths."""

import re
from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from replay_tui.impact.names.languages.language import (
    Address,
    Import,
    Language,
    ReadFile,
    address_from,
    declared_above,
    field_text,
    nodes_in,
    text_of,
)

_NAMED = (
    *("function_item", "function_signature_item", "struct_item", "enum_item", "union_item"),
    *("trait_item", "type_item", "const_item", "static_item", "macro_definition"),
    *("enum_variant", "field_declaration"),
)
_HOLD_ITEMS = ("mod_item", "declaration_list", "function_item", "impl_item", "block")


class Rust(Language):
    family = "rust"
    suffixes = (".rs",)
    grammar = "tree_sitter_rust", "language"
    declarations: ClassVar = {
        **dict.fromkeys(_NAMED, "name"),
        **dict.fromkeys(("let_declaration", "parameter", "for_expression"), "pattern"),
        "closure_parameters": "*",
    }
    patterns = ("tuple_pattern", "mut_pattern", "reference_pattern", "slice_pattern")
    functions = ("function_item", "function_signature_item", "closure_expression")
    blocks = ("block",)
    labels: ClassVar = {"mod_item": "name"}
    member_names = ("field_identifier",)
    index_names = ("mod.rs", "lib.rs")

    def module_of(self, path: str, root: Node) -> Address:
        return address_from(re.sub(r"(?:(?:^|/)(?:mod|lib|main))?\.rs$", "", path, count=1))

    def imports(self, path: str, root: Node, read: ReadFile) -> Iterator[Import]:
        module, crate = self.module_of(path, root), _crate_around(path, read)
        if crate:
            yield Import(*crate, None)
        for statement in nodes_in(root, ["use_declaration"], _HOLD_ITEMS):
            here = module + tuple(_inline_modules(statement))
            for local, parts, node in _used(statement.named_children[-1], ()):
                head = crate[1] if crate and parts[0] == crate[0] else None
                yield Import(local, _resolved(parts, here, head), node)

    def address_of(self, head: str, module: Address) -> Address | None:
        return _resolved((head,), module, None)

    def owner_of(self, declaration: Node) -> str:
        block = declaration.parent and declaration.parent.parent
        kind = field_text(block, "type") if block and block.type == "impl_item" else ""
        return kind.partition("<")[0].rpartition(":")[2].lstrip("&")


def _resolved(parts: Address, module: Address, crate: Address | None) -> Address:
    head, rest = parts[0], parts[1:]
    if crate:
        return crate + rest
    if head == "crate":
        has_source = "src" in module
        return module[: len(module) - module[::-1].index("src")] + rest if has_source else rest
    if head == "super":
        return _resolved(rest if rest[:1] == ("super",) else ("self", *rest), module[:-1], None)
    return module + (rest if head == "self" else parts)


def _used(node: Node, prefix: Address) -> Iterator[tuple[str, Address, Node]]:
    """Give each name that a part of a `use` binds, with its path as written."""
    if node.type == "use_list":
        for each in node.named_children:
            yield from _used(each, prefix)
    elif node.type == "scoped_use_list":
        yield from _used(node.named_children[-1], prefix + _parts(field_text(node, "path")))
    elif node.type == "use_wildcard":
        yield "*", prefix + _parts(text_of(node))[:-1] or ("self",), node
    elif node.type == "use_as_clause":
        yield field_text(node, "alias"), prefix + _parts(field_text(node, "path")), node
    elif parts := prefix if node.type == "self" else prefix + _parts(text_of(node)):
        yield parts[-1], parts, node


def _parts(path: str) -> Address:
    return tuple(re.findall(r"\w+|\*", path))


def _inline_modules(node: Node) -> Iterator[str]:
    if parent := node.parent:
        yield from _inline_modules(parent)
        if parent.type == "mod_item":
            yield field_text(parent, "name")


def _crate_around(path: str, read: ReadFile) -> tuple[str, Address] | None:
    """Give the name by which a crate's own tests and programs call it, and its source folder."""
    folder, name = declared_above(path, "Cargo.toml", r'(?m)^name\s*=\s*"([^"]+)"', read)
    return (name.replace("-", "_"), address_from(f"{folder}/src")) if name else None
