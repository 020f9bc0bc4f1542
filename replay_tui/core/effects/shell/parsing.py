"""From a command line to the programs that it calls, with tree-sitter's Bash grammar."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import tree_sitter
import tree_sitter_bash

from replay_tui.core.effects.shell.exit_codes import Position, positions_in

_BASH = tree_sitter.Language(tree_sitter_bash.language())
_LONGEST_COMMAND = 200_000
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_SUBSHELLS = ("subshell", "command_substitution", "process_substitution")
_STATEMENTS = ("command", "redirected_statement", "pipeline", "list", "subshell")
_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|(\w+))")


class UnreadableCommand(ValueError):
    pass


@dataclass
class Call:
    """One program. A word whose value is not known keeps its `$`."""

    words: list[str]
    folder: str
    stdin: str | None = None
    is_piped_to: bool = False
    inputs: list[str] = field(default_factory=list)
    outputs: list[tuple[str, bool]] = field(default_factory=list)
    """Each file that is redirected to, and whether it is appended to."""
    redirections: list[str] = field(default_factory=list)
    """Each as it is written, such as `2>&1`."""
    position: Position = field(default_factory=Position)
    text: str = ""
    """As it is written, with its settings and wrappers, but without what redirects it."""

    @property
    def program(self) -> str:
        return posixpath.basename(self.words[0])


def parse_calls(command: str, folder: str = "") -> list[Call]:
    """List the calls as written. Branches and loops count as if each command in them ran once."""
    if len(command) > _LONGEST_COMMAND:
        raise UnreadableCommand
    source = command.replace("\r\n", "\n").encode("utf-8", "replace") + b"\n"
    root = tree_sitter.Parser(_BASH).parse(source).root_node
    if root.has_error:
        raise UnreadableCommand
    try:
        return list(_Shell(folder, positions_in(root, source)).calls(root))
    except RecursionError:
        raise UnreadableCommand from None


@dataclass
class _Shell:
    folder: str
    positions: dict[int, Position]
    variables: dict[str, str] = field(default_factory=dict)

    def _subshell(self) -> "_Shell":
        return _Shell(self.folder, self.positions, dict(self.variables))

    def calls(self, node: tree_sitter.Node) -> Iterator[Call]:
        if node.type == "command":
            yield from self._command(node)
        elif node.type == "redirected_statement":
            yield from self._redirected(node)
        elif node.type == "pipeline":
            yield from self._pipeline(node)
        else:
            shell = self._subshell() if node.type in _SUBSHELLS else self
            for child in node.named_children:
                yield from shell.calls(child)
            name, value = map(node.child_by_field_name, ("name", "value"))
            if node.type == "variable_assignment" and name and value:
                self.variables[_text(name)] = self._word(value)

    def _command(self, node: tree_sitter.Node) -> Iterator[Call]:
        parts = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
        for child in node.named_children:
            # A setting before the program, as in `CI=1 make`, holds for that program alone.
            if child.named_child_count:
                yield from self._subshell().calls(child)
        call = Call([self._word(part) for part in parts], self.folder, text=_text(node))
        call.position = self.positions.get(node.id, call.position)
        for redirect in node.children_by_field_name("redirect"):
            self._redirect(call, redirect)
        if call.words[:1] in (["cd"], ["pushd"]):
            self.folder = posixpath.join(self.folder, call.words[-1] if call.words[1:] else "~")
        else:
            yield call

    def _redirected(self, node: tree_sitter.Node) -> Iterator[Call]:
        body = node.child_by_field_name("body")
        calls = list(self.calls(body)) if body else []
        # The grammar hangs a redirection on a whole list. The shell gives it to the last command.
        last = calls[-1] if calls else Call([":"], self.folder)
        if body and body.type not in ("command", "list", "pipeline"):
            last = Call(["cat"], self.folder, is_piped_to=True)
        redirects = [child for child in node.named_children if child.type in _REDIRECTS]
        for redirect in redirects:
            self._redirect(last, redirect)
        yield from calls if calls and calls[-1] is last else [*calls, last]
        # What follows a here-document's opening on the same line is nested inside it.
        for rest in (child for redirect in redirects for child in redirect.named_children):
            if rest.type in _STATEMENTS:
                following = list(self.calls(rest))
                if _text(rest).startswith("|") and following:
                    _pipe(last, following[0])
                yield from following

    def _pipeline(self, node: tree_sitter.Node) -> Iterator[Call]:
        previous: list[Call] = []
        for stage in node.named_children:
            calls = list(self.calls(stage))
            if previous and calls:
                _pipe(previous[-1], calls[0])
            yield from calls
            previous = calls

    def _redirect(self, call: Call, node: tree_sitter.Node) -> None:
        if node.type == "herestring_redirect":
            call.stdin = "".join(map(self._word, node.named_children)) + "\n"
        elif node.type == "heredoc_redirect":
            call.stdin = "".join(_text(c) for c in node.children if c.type == "heredoc_body")
            for inner in node.children_by_field_name("redirect"):
                self._redirect(call, inner)
        elif destinations := list(map(self._word, node.children_by_field_name("destination"))):
            operator = next(child.type for child in node.children if not child.is_named)
            path, *more_words = destinations
            call.redirections.append(_text(node))
            call.words += more_words
            if operator == "<":
                call.inputs.append(path)
            elif not operator.endswith("&") and not path.startswith("/dev/"):
                call.outputs.append((path, operator.endswith(">>")))

    def _word(self, node: tree_sitter.Node) -> str:
        text = _text(node)
        if node.type in ("concatenation", "command_name"):
            return "".join(map(self._word, node.children))
        if node.type == "raw_string":
            return text[1:-1]
        if node.type == "ansi_c_string":
            return unescaped(text[2:-1])
        text = _VARIABLE.sub(lambda m: self.variables.get(m[1] or m[2], m[0]), text)
        if node.type == "string":
            return re.sub(r'\\(["\\$`])', r"\1", text[1:-1])
        return re.sub(r"\\(.)", r"\1", text)


def printed_by(call: Call) -> str | None:
    """Give what the call prints, where the command line itself says."""
    match call.words:
        case ["cat"] | ["cat", "-"] | ["tee", *_]:
            return call.stdin
        case ["echo", "-e", *words]:
            return unescaped(" ".join(words)) + "\n"
        case ["echo", "-n", *words]:
            return " ".join(words)
        case ["echo", *words]:
            return " ".join(words) + "\n"
        case ["printf", text] if "%" not in text:
            return unescaped(text)
        case [":"] | ["true"]:
            return ""
    return None


def unescaped(text: str) -> str:
    return re.sub(r"\\([nt'\\])", lambda m: {"n": "\n", "t": "\t"}.get(m[1], m[1]), text)


def _pipe(source: Call, target: Call) -> None:
    target.is_piped_to = True
    if target.stdin is None:
        target.stdin = printed_by(source)


def _text(node: tree_sitter.Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")
