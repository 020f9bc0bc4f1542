"""Java: a file declares its package, and a class's members need no `this`."""

import re
from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from replay_tui.impact.names.languages.language import (
    TOP,
    Address,
    Import,
    Language,
    ReadFile,
    nodes_in,
    text_of,
)

_NAMED = (
    *("class_declaration", "interface_declaration", "enum_declaration", "record_declaration"),
    *("annotation_type_declaration", "method_declaration", "enum_constant"),
    *("variable_declarator", "formal_parameter", "catch_formal_parameter", "resource"),
    "enhanced_for_statement",
)


class Java(Language):
    family = "java"
    suffixes = (".java",)
    grammar = "tree_sitter_java", "language"
    declarations: ClassVar = {
        **dict.fromkeys(_NAMED, "name"),
        "lambda_expression": "parameters",
    }
    patterns = ("inferred_parameters",)
    functions = ("method_declaration", "constructor_declaration", "lambda_expression")
    blocks = ("block", "for_statement")
    labels: ClassVar = {"constructor_declaration": "name"}
    has_implicit_self = True

    def module_of(self, path: str, root: Node) -> Address:
        declaration = next(nodes_in(root, ["package_declaration"], ()), None)
        return TOP, *(_parts(declaration.named_children[-1]) if declaration else ())

    def imports(self, path: str, root: Node, read: ReadFile) -> Iterator[Import]:
        for statement in nodes_in(root, ["import_declaration"], ()):
            parts = _parts(statement.named_children[0])
            is_wildcard = statement.named_children[-1].type == "asterisk"
            yield Import("*" if is_wildcard else parts[-1], (TOP, *parts), statement)

    def address_of(self, head: str, module: Address) -> Address | None:
        return (TOP, head) if head.islower() else None


def _parts(name: Node) -> Address:
    return tuple(re.findall(r"[\w$]+", text_of(name))) or ("",)
