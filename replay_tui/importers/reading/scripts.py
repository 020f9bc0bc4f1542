"""Reading the input of an `exec` tool, which is JavaScript that calls the other tools.

Only string literals are read from it. What a script computes is not known without running it.
"""

import json
import re

from replay_tui.core.base.jsontext import Json

_LITERAL = r"""("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`)"""
_COMMAND = re.compile(rf"""(?s)[{{,]\s*["']?(?:cmd|command)["']?\s*:\s*{_LITERAL}\s*[,}}]""")
_PATCH = re.compile(rf"(?s)(?=.\*\*\* Begin Patch){_LITERAL}")
_LITERAL_OR_COMMENT = re.compile(rf"(?s){_LITERAL}|//[^\n]*|/\*.*?(?:\*/|\Z)")
_CALL = re.compile(r"\btools\.(\w+)\s*\(")
_FIELD = re.compile(
    rf"""(?s)[{{,]\s*["']?(\w+)["']?\s*:\s*(?:{_LITERAL}|(\d{{1,18}}))\s*(?=[,}}])"""
)
_PARENTHESIS = re.compile(r"[()]")
_BRANCH = re.compile(r"\b(?:if|switch)\b|\bexit\(|\s\?\s|(?:&&|\|\|)\s*\(?await\b")
_CATCH = re.compile(r"\b(?:catch|allSettled)\b")
_ESCAPE = re.compile(r"(?s)(?:\\u[0-9a-fA-F]{4})+|\\[bfnrt]|\\(.)")


def commands_in(script: str) -> list[str]:
    return [_unquoted(literal) for literal in _COMMAND.findall(script)]


def patches_in(script: str) -> list[str]:
    return [_unquoted(literal) for literal in _PATCH.findall(script)]


def calls_in(script: str) -> list[tuple[str, Json]]:
    """List the tools that a script names, in order, with the arguments that it spells out."""
    code, patches = _code_of(script), iter(patches_in(script))
    calls = []
    for call in _CALL.finditer(code):
        fields = _FIELD.findall(script, call.end(), _end_of_arguments(code, call.end()))
        arguments = {name: _unquoted(text) if text else int(n) for name, text, n in fields}
        # A patch is often put in a variable first.
        calls.append(
            (call[1], {"input": next(patches, "")} if call[1] == "apply_patch" else arguments)
        )
    return calls


def has_branches(script: str) -> bool:
    """Tell whether a script can come to its end without making every call that it names."""
    return bool(_BRANCH.search(_code_of(script)))


def catches_errors(script: str) -> bool:
    """Tell whether a script can come to its end though one of its calls throws."""
    return bool(_CATCH.search(_code_of(script)))


def _code_of(script: str) -> str:
    """Blank out the strings and comments, so that the rest stays where it is."""
    return _LITERAL_OR_COMMENT.sub(lambda found: " " * len(found[0]), script)


def _end_of_arguments(code: str, start: int) -> int:
    """Find where a call's arguments end, or where another call begins among them."""
    following = _CALL.search(code, start)
    end, depth = following.start() if following else len(code), 1
    for found in _PARENTHESIS.finditer(code, start, end):
        depth += 1 if found[0] == "(" else -1
        if not depth:
            return found.start()
    return end


def _unquoted(literal: str) -> str:
    return _ESCAPE.sub(lambda escape: escape[1] or json.loads(f'"{escape[0]}"'), literal[1:-1])
