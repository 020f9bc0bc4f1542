"""Python: a file is a module, and imports start in any folder that is not a package."""

import posixpath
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

_HOLD_STATEMENTS = (
    *("block", "function_definition", "class_definition", "decorated_definition"),
    *("if_statement", "elif_clause", "else_clause", "with_statement", "for_statement"),
    *("try_statement", "except_clause", "finally_clause", "while_statement"),
)


class Python(Language):
    family = "python"
    suffixes = (".py", ".pyi")
    grammar = "tree_sitter_python", "language"
    declarations: ClassVar = {
        **dict.fromkeys(("function_definition", "class_definition", "named_expression"), "name"),
        **dict.fromkeys(("default_parameter", "typed_default_parameter"), "name"),
        **dict.fromkeys(("assignment", "for_statement", "for_in_clause"), "left"),
        **dict.fromkeys(("parameters", "lambda_parameters", "as_pattern_target"), "*"),
    }
    patterns = (
        *("pattern_list", "tuple_pattern", "list_pattern", "typed_parameter"),
        *("list_splat_pattern", "dictionary_splat_pattern"),
    )
    functions = (
        *("function_definition", "lambda", "generator_expression"),
        *("list_comprehension", "set_comprehension", "dictionary_comprehension"),
    )
    labels: ClassVar = {"keyword_argument": "name"}
    constructors = ("__init__", "__new__", "__post_init__")
    index_names = ("__init__.py",)

    def module_of(self, path: str, root: Node) -> Address:
        return address_from(f"/{posixpath.splitext(path)[0]}".removesuffix("/__init__"))

    def imports(self, path: str, root: Node, read: ReadFile) -> Iterator[Import]:
        statements = ("import_statement", "import_from_statement")
        for statement in nodes_in(root, statements, _HOLD_STATEMENTS):
            source = _address(field_text(statement, "module_name"), path)
            if statement.named_children[-1].type == "wildcard_import":
                yield Import("*", source, statement)
            for each in statement.children_by_field_name("name"):
                parts = tuple((field_text(each, "name") or text_of(each)).split("."))
                if alias := field_text(each, "alias"):
                    yield Import(alias, source + parts, each)
                else:
                    yield Import(parts[0], source + parts[:1], each)

    def can_be_root(self, folder: Address, read: ReadFile) -> bool:
        return read("/".join((*folder[1:], "__init__.py"))) is None

    def declaration_in(self, node: Node) -> Node:
        is_decorated = node.type == "decorated_definition"
        return (is_decorated and node.child_by_field_name("definition")) or node


def _address(module: str, importer: str) -> Address:
    name = module.lstrip(".")
    parts, levels = tuple(filter(None, name.split("."))), len(module) - len(name)
    return address_from(importer)[:-levels] + parts if levels else parts
