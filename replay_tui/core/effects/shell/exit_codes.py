"""Whose exit code a command line ends with. A pipe, `;` and `|| true` each hide one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import tree_sitter

# The grammar nests these by rules that are not the shell's, so they are read as one flat row.
_CHAINS = ("list", "pipeline", "redirected_statement", "heredoc_redirect")
_GROUPS = ("subshell", "compound_statement")
_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", "&": "&", ";": ";"}
_NO_STATEMENTS = ("comment", "file_", "heredoc_", "herestring_")
_PIPEFAIL = re.compile(rb"\bset [-\w ]*-\w*o pipefail")
_ERREXIT = re.compile(rb"\bset (?:-[a-z]*e|-o errexit)")
_GIVES_UP = re.compile(rb"exit(?! 0)\b|false\b")


@dataclass
class Position:
    """Where a statement stands among the others."""

    followed_by: str = ";"
    exit_code_counts: bool = False
    """Whether the whole line ends with 0 only if this statement ran, and ended with 0."""


def positions_in(root: tree_sitter.Node, source: bytes) -> dict[int, Position]:
    """Give statements' positions by their nodes' ids. Those in loops and branches have none."""
    pipefail, errexit = bool(_PIPEFAIL.search(source)), bool(_ERREXIT.search(source))
    positions: dict[int, Position] = {}

    def visit(group: tree_sitter.Node, group_counts: bool) -> None:
        row = _row(group)
        pipeline_counts = group_counts
        for index in reversed(range(len(row))):
            node, position = row[index]
            operator, is_last = position.followed_by, index == len(row) - 1
            if operator == "||":
                pipeline_counts = not is_last and bool(
                    _GIVES_UP.match(row[index + 1][0].text or b"")
                )
                pipeline_counts &= group_counts
            elif operator == ";":
                pipeline_counts = group_counts and (is_last or errexit)
            elif operator == "&":
                pipeline_counts = False
            is_hidden = _is_fallback(row, index) or (operator == "|" and not pipefail)
            position.exit_code_counts = pipeline_counts and not is_hidden
            positions[node.id] = position
            if node.type in _GROUPS:
                visit(node, position.exit_code_counts)

    visit(root, True)
    return positions


def _is_fallback(row: list[tuple[tree_sitter.Node, Position]], index: int) -> bool:
    """Tell whether a statement's pipeline comes after `||`, and so may not have run."""
    operators = (row[earlier][1].followed_by for earlier in reversed(range(index)))
    return next((operator for operator in operators if operator != "|"), None) == "||"


def _row(group: tree_sitter.Node) -> list[tuple[tree_sitter.Node, Position]]:
    row: list[tuple[tree_sitter.Node, Position]] = []
    for node in _flattened(group):
        if node.type in _OPERATORS and row:
            row[-1][1].followed_by = _OPERATORS[node.type]
        elif node.is_named and not node.type.startswith(_NO_STATEMENTS):
            row.append((node, Position()))
    return row


def _flattened(node: tree_sitter.Node) -> Iterator[tree_sitter.Node]:
    for child in node.children:
        if child.type in _CHAINS:
            yield from _flattened(child)
        else:
            yield child
