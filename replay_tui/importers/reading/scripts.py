"""Codex's `exec` tool takes JavaScript that calls the other tools.

Only string literals are read from it. What a script computes is not known without running it.
"""

import json
import re

_LITERAL = r"""("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`)"""
_COMMAND = re.compile(rf"""(?s)[{{,]\s*["']?(?:cmd|command)["']?\s*:\s*{_LITERAL}\s*[,}}]""")
_PATCH = re.compile(rf"(?s)(?=.\*\*\* Begin Patch){_LITERAL}")
_ESCAPE = re.compile(r"(?s)(?:\\u[0-9a-fA-F]{4})+|\\[bfnrt]|\\(.)")


def commands_in(script: str) -> list[str]:
    return [_unquoted(literal) for literal in _COMMAND.findall(script)]


def patches_in(script: str) -> list[str]:
    return [_unquoted(literal) for literal in _PATCH.findall(script)]


def _unquoted(literal: str) -> str:
    return _ESCAPE.sub(lambda escape: escape[1] or json.loads(f'"{escape[0]}"'), literal[1:-1])
