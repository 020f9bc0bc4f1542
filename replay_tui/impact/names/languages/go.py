"""Go: a folder is a package, and an import names it by its module's path."""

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
    declared_above,
    field_text,
    nodes_in,
    text_of,
)

_MODULE_PATH = r'(?m)^module\s+"?([^\s"]+)'
_KEYED_BY_VALUE = ("map_type", "slice_type", "array_type", "implicit_length_array_type")


class Go(Language):
    family = "go"
    suffixes = (".go",)
    grammar = "tree_sitter_go", "language"
    declarations: ClassVar = {
        **dict.fromkeys(("function_declaration", "method_declaration", "method_elem"), "name"),
        **dict.fromkeys(("type_spec", "type_alias", "const_spec", "var_spec"), "name"),
        **dict.fromkeys(("parameter_declaration", "variadic_parameter_declaration"), "name"),
        "field_declaration": "name",
        "short_var_declaration": "left",
        "range_clause": "left",
        "type_switch_statement": "alias",
    }
    patterns = ("expression_list",)
    functions = (
        *("function_declaration", "method_declaration", "func_literal"),
        *("function_type", "method_elem"),
    )
    blocks = ("block", "if_statement", "for_statement", "expression_case", "type_case")
    labels: ClassVar = {"package_clause": "*", "qualified_type": "package", "import_spec": "name"}
    member_names = ("field_identifier",)

    def module_of(self, path: str, root: Node) -> Address:
        folder = address_from(posixpath.dirname(path))
        clause = next(nodes_in(root, ["package_clause"], ()), None)
        # Tests in a package of their own lie in the same folder, and import the other.
        return (*folder, "_test") if text_of(clause).endswith("_test") else folder

    def imports(self, path: str, root: Node, read: ReadFile) -> Iterator[Import]:
        folder, module = declared_above(path, "go.mod", _MODULE_PATH, read)
        for spec in nodes_in(root, ["import_spec"], ["import_declaration", "import_spec_list"]):
            imported, alias = field_text(spec, "path")[1:-1], field_text(spec, "name")
            name = re.sub(r"/v\d+$", "", imported).rpartition("/")[2]
            if module and f"{imported}/".startswith(f"{module}/"):
                address = address_from(folder + imported.removeprefix(module))
            else:
                address = tuple(imported.split("/"))
            yield Import("*" if alias == "." else alias or name, address, spec)

    def can_be_root(self, folder: Address, read: ReadFile) -> bool:
        return False

    def owner_of(self, declaration: Node) -> str:
        receiver = re.search(r"(\w+)(?:\[.*\])?\s*\)$", field_text(declaration, "receiver"))
        return receiver[1] if receiver else ""

    def is_member_key(self, name: Node) -> bool:
        key = name.parent
        element = key and key.parent
        if not (element and element.type == "keyed_element" and element.named_children[0] == key):
            return False
        literal = element.parent and element.parent.parent
        kind = literal and literal.child_by_field_name("type")
        return kind is None or kind.type not in _KEYED_BY_VALUE
