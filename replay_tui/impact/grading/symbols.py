"""Guessing, in any language, which names some lines define and mention.

Edits often record only fragments, which cannot be parsed. `impact/names` parses whole files.
"""

import keyword
import re
from collections.abc import Container, Iterable, Iterator

from replay_tui.core.base.paths import is_prose

_DEFINITIONS = re.compile(
    r"""(?x)^(?:
      \s*(?:(?:export|default|pub(?:\(\w+\))?|async|public|private|protected|static|abstract|final)\s+)*
        (?:def|class|function\*?|func|fn|fun|type|interface|struct|enum|trait|module)\s+
        (?:\([^)]{0,80}\)\s*)?(?:self\.)?(\w+)(?=\s*(?:[(:{<\[=]|$)|\s+(?:struct|interface|extends|implements|\w+$))
    | (?:export\s+|pub\s+)?(?:const|let|var|static|\#define)\s+(\w+)
    | (\w+)\s*(?::[^=]{1,80})?=(?!=)
    | \s+(?:const\s+)?([A-Z][A-Z0-9]*_\w+)\s*(?::[^=]{1,80})?=(?!=)
    | \s+(?:self|this)\.(\w+)\s*(?::[^=]{1,80})?=(?!=)
    | \t([A-Z]\w+)\s+(?:=|[\w.*\[\]]+\s*(?:`|//|=|$))
    | \s*(?:(?:public|private|protected|static)\s+)+[\w<>\[\],. ]{1,80}\s(\w+)\(
    | (?!assert |await |return |raise |del |if |while |for |with |new |else )
      (?:[A-Za-z_][\w:<>]*[ *&]+){1,4}(\w+)\([^;]*(?:\)\s*\{?|,)$
    )"""
)
# A field, a member of an enumeration, a local variable: or else a use of something that exists.
_MAYBE_DEFINED = re.compile(
    r"\s+(?:(?:const|let|var)\s+)?(\w+)(?:,?$|\s*(?::|=(?!=))|,\s*\w+\s*:?=|\s+[\w.*\[\]]+\s*(?:`|//|=|$))"
)
_IMPORT = re.compile(
    r'\s*(?:from \S+ )?(?:import|use) (.*?)(?: from .*)?$|\s*(?:\w+ )?"(?:.*/)?(\w+)"$'
)
_NAME = re.compile(r"[A-Za-z_]\w{2,}")
_WORD = re.compile(r"[A-Za-z_]\w+")
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]|^[A-Z]{4,}$")
# Defined in so many places that a mention says nothing.
_EVERYWHERE = frozenset(
    """main init new run get set add test setup close open read write string str error name len
    print update start stop next default value data result setUp tearDown toString""".split()  # noqa: SIM905
)
_LONGEST_LINE = 300


def definitions(path: str, lines: Iterable[str]) -> dict[str, str]:
    """Map each name that the lines define to the line that defines it."""
    found: dict[str, str] = {}
    for line in () if is_prose(path) else lines:
        if len(line) < _LONGEST_LINE and (match := _DEFINITIONS.match(line.rstrip())):
            name = match[match.lastindex or 0]
            if _NAME.fullmatch(name) and name not in _EVERYWHERE and not name.startswith("__"):
                found.setdefault(name, line)
    return found


def introductions(path: str, lines: Iterable[str], before: str) -> dict[str, str]:
    """Map each name that the lines seem to bind or import, and that `before` lacks, to its line."""
    found: dict[str, str] = {}
    for line in () if is_prose(path) else lines:
        match = len(line) < _LONGEST_LINE and (_IMPORT.match(line) or _MAYBE_DEFINED.match(line))
        for name in names_in(match[match.lastindex or 0]) if match else ():
            if not keyword.iskeyword(name) and name not in _EVERYWHERE:
                found.setdefault(name, line)
    known = set(names_in(before)) if found else set()
    return {name: line for name, line in found.items() if name not in known}


def names_in(text: str) -> list[str]:
    return _WORD.findall(text)


def is_compound_name(name: str) -> bool:
    """Tell whether a name cannot be a plain word: `coupon_rate` cannot, and `total` can."""
    return bool(_COMPOUND.search(name))


def mentions(line: str, among: Container[str]) -> Iterator[str]:
    """Find which names of `among` a line uses. A plain word counts only if called or imported."""
    is_import = "import " in line
    for match in (match for match in _NAME.finditer(line) if match[0] in among):
        name, after = match[0], line[match.end() : match.end() + 1]
        is_member = line[match.start() - 1 : match.start()] == "." and name[0].isupper()
        if is_import or is_member or after in ("(", "{") or is_compound_name(name):
            yield name
