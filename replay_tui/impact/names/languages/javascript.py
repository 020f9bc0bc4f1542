"""JavaScript and TypeScript: a file is a module, imported by `import` or by `require`."""

import posixpath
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
    field_text,
    nodes_in,
    text_of,
)

_ENDING = re.compile(r"(?:(?:^|/)index)?(?:\.d)?(?:\.[cm]?[jt]sx?)?$")
_LOADED = re.compile(r"""(?:await\s+import|require)\(\s*["'`]([^"'`]+)["'`]\s*\)""")
_BINDERS = ("identifier", "namespace_import", "import_specifier", "export_specifier")
_CLAUSES = ("import_clause", "named_imports", "export_clause")
_NAMED = (
    *("function_declaration", "generator_function_declaration", "variable_declarator"),
    *("class_declaration", "abstract_class_declaration", "method_definition", "enum_declaration"),
    *("interface_declaration", "type_alias_declaration", "public_field_definition", "enum_body"),
    *("enum_assignment", "property_signature", "method_signature", "abstract_method_signature"),
    "function_signature",
)


class JavaScript(Language):
    family = "javascript"
    suffixes: ClassVar[tuple[str, ...]] = (".js", ".jsx", ".mjs", ".cjs")
    grammar: ClassVar[tuple[str, str]] = "tree_sitter_javascript", "language"
    declarations: ClassVar = {
        **dict.fromkeys(_NAMED, "name"),
        **dict.fromkeys(("required_parameter", "optional_parameter"), "pattern"),
        **dict.fromkeys(("arrow_function", "catch_clause"), "parameter"),
        **dict.fromkeys(("for_in_statement", "assignment_pattern"), "left"),
        "field_definition": "property",
        "formal_parameters": "*",
    }
    patterns = ("object_pattern", "array_pattern", "pair_pattern", "rest_pattern")
    functions = (
        *("function_declaration", "generator_function_declaration", "function_expression"),
        *("arrow_function", "method_definition", "method_signature", "function_type"),
    )
    blocks = ("statement_block", "for_statement")
    member_names = ("property_identifier", "private_property_identifier")
    constructors = ("constructor",)
    index_names = ("index.js", "index.ts")

    def module_of(self, path: str, root: Node) -> Address:
        return address_from(_ENDING.sub("", path, count=1))

    def imports(self, path: str, root: Node, read: ReadFile) -> Iterator[Import]:
        for statement in nodes_in(root, ("import_statement", "export_statement"), ()):
            if source := field_text(statement, "source")[1:-1]:
                yield from _imported(statement, _address(source, path))
        declarations = ("lexical_declaration", "variable_declaration")
        for declarator in nodes_in(root, ["variable_declarator"], declarations):
            if loaded := _LOADED.fullmatch(field_text(declarator, "value")):
                yield from _required(declarator.named_children[0], _address(loaded[1], path))


class TypeScript(JavaScript):
    suffixes = (".ts", ".mts", ".cts")
    grammar = "tree_sitter_typescript", "language_typescript"


class Tsx(JavaScript):
    suffixes = (".tsx",)
    grammar = "tree_sitter_typescript", "language_tsx"


def _address(source: str, importer: str) -> Address:
    if source.startswith("."):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), source))
        return address_from(_ENDING.sub("", "" if path == "." else path, count=1))
    # A prefix such as `@/`, `~/` or `@scope/` stands for some folder of the project.
    return tuple(re.sub(r"^[@~#$][^/]*/", "", _ENDING.sub("", source, count=1)).split("/"))


def _imported(statement: Node, module: Address) -> Iterator[Import]:
    if any(child.type == "*" for child in statement.children):
        yield Import("*", module, statement)
    for each in nodes_in(statement, _BINDERS, _CLAUSES):
        if each.type == "identifier":
            yield Import(text_of(each), (*module, "default"), each)
        elif each.type == "namespace_import":
            yield Import(text_of(each.named_children[0]), module, each)
        else:
            name = field_text(each, "name")
            yield Import(field_text(each, "alias") or name, (*module, name), each)


def _required(pattern: Node, module: Address) -> Iterator[Import]:
    if pattern.type == "identifier":
        yield Import(text_of(pattern), module, pattern)
    for each in pattern.named_children:
        name = field_text(each, "key") or text_of(each)
        yield Import(field_text(each, "value") or name, (*module, name), each)
