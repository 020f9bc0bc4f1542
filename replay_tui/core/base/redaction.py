"""Replacing secrets before they are written.

A secret is known by its own shape (a vendor's prefix, a key block) or by its place (after
`password=`, in a URL). Code such as `token = read_token()` is left alone: recorded edits
must stay readable.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

MARK = "[REDACTED]"

# A pattern runs only on text that holds one of its lower-case hints: most text holds none.
_SHAPES = (
    (("akia", "asia"), r"((?:AKIA|ASIA)[0-9A-Z]{16})(?![0-9A-Za-z])"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"(gh[pousr]_[0-9A-Za-z]{20,})"),
    (("github_pat_",), r"(github_pat_\w{20,})"),
    (("glpat-",), r"(glpat-[\w-]{20,})"),
    (("sk-",), r"(?:(?<![A-Za-z])|(?<=\dm)|(?<=\\n))(sk-(?=[\w-]{0,60}[0-9A-Z])[\w-]{20,})"),
    (("k_live_", "k_test_"), r"([rs]k_(?:live|test)_[0-9A-Za-z]{16,})"),
    (("xox", "xapp-"), r"((?:xox[abeprs]|xapp)-[0-9A-Za-z-]{10,})"),
    (("hooks.slack.com",), r"hooks\.slack\.com/services/([\w/]{20,})"),
    (("aiza",), r"(AIza[\w-]{35})"),
    (("ya29.",), r"(ya29\.[\w-]{20,})"),
    (("hf_", "npm_"), r"\b((?:hf|npm)_[0-9A-Za-z]{30,})"),
    (("pypi-",), r"(pypi-AgE[\w-]{40,})"),
    ((".eyj",), r"(?<![0-9A-Z_-])(eyJ[\w-]{8,4000}\.eyJ[\w-]{8,}\.[\w-]{8,})"),
    (
        ("private key",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----(?:\s|\\[nr])*+"
        r"((?:[^-]|-(?!----)){20,8000}?)(?:\s|\\[nr]){0,4}(?:-----END|\Z)",
    ),
    (("://",), r"://[^\s:/@\"'\\]{0,100}:(?![$%{<])([^\s/\"'\\]{1,200})@[\w\[]"),
    (("bearer ",), r"(?i)bearer (?=[\w.~+/-]{0,40}\d)([\w.~+/=-]{8,})"),
    (
        ("authorization",),
        r"(?i)authorization\\?[\"']?\s?[:=]\s?\\?[\"']?(?:basic|bearer|token) ([\w.~+/=-]{8,})",
    ),
    (("curl ",), r"curl [^\n]{0,300}?(?:-u|--user)[ =][\"']?[\w.@-]+:(?!\$)([^\s\"']+)"),
    (("mysql",), r"mysql\w{0,8} (?:[^\n|;&]{0,200}? )?-p[\"']?(?!\$)([^\s\"']{4,})"),
)
_NAME_HINTS = ("passw", "passphrase", "_pass", "_pwd", "secret", "token", "key", "credential")
_SECRET_NAME = (
    r"(?:passw(?:or)?d|passphrase|_pass|_pwd|secret|token|credentials?"
    r"|api[_-]?key|access[_-]?key|secret[_-]?key|private[_-]?key|signing[_-]?key"
    r"|encryption[_-]?key|master[_-]?key|auth[_-]?key|account[_-]?key)"
    r"(?:_base|_\d+)?"
)
_ASSIGNMENT = (
    rf"(?i){_SECRET_NAME}(?:\\?[\"']\]?)?(?:: ?(?:str|string))?"
    r"(?P<sign>[ \t]{0,20}(?::=|=>|[:=])[ \t]{0,20}| )"
    r"(?:\\?(?P<quote>[\"'])(?P<quoted>[^\n]{1,500}?)\\?(?P=quote)|(?P<bare>[^\s\"'\\&;,`]{1,4000}))"
)
_NOT_A_VALUE = (
    r"(?i)[$%{<\[(*=~]|\.{0,2}/[a-z._-]+(?:/|$)|https?://"
    r"|(?:true|false|null|none|nil|undefined|str|string|int|bool|required|optional|include)\W*$"
)
_CODE = r"[A-Za-z_.]+[)}\]:]*$|[\w.]+[(\[<{]|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+\W*$"
_REMEMBERED_LENGTH = 12
_MOST_REMEMBERED = 200
_TEXTS_CACHED, _LONGEST_CACHED = 128, 100_000


class Redactor:
    """Replaces secrets with `[REDACTED]`.

    Use one for a whole transcript: a secret seen once is then replaced wherever it recurs.
    """

    def __init__(self) -> None:
        self._seen: list[str] = []
        # A transcript holds most texts twice in a row, and the same few keys throughout.
        self._spans_in = lru_cache(_TEXTS_CACHED)(_sorted_spans)

    def value(self, value: Any) -> Any:
        """Copy a JSON value with every string redacted."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list | tuple):
            return [self.value(item) for item in value]
        if isinstance(value, dict):
            return {self.text(key): self._field(key, item) for key, item in value.items()}
        return value

    def _field(self, name: str, value: Any) -> Any:
        is_secret = (
            isinstance(value, str) and _names_a_secret(name) and _is_literal_secret(name, value)
        )
        return MARK if is_secret else self.value(value)

    def text(self, text: str) -> str:
        """Replace the secrets in a text."""
        if len(text) < 8:
            return text
        pieces, done = [], 0
        spans_in = self._spans_in if len(text) < _LONGEST_CACHED else _sorted_spans
        for start, end in spans_in(text):
            if start >= done:
                pieces += [text[done:start], MARK]
                self._remember(text[start:end])
            done = max(done, end)
        text = "".join([*pieces, text[done:]])
        for secret in self._seen:
            text = text.replace(secret, MARK)
        return text

    def _remember(self, secret: str) -> None:
        is_distinctive = len(secret) >= _REMEMBERED_LENGTH and re.search(r"\d", secret)
        if is_distinctive and secret not in self._seen and len(self._seen) < _MOST_REMEMBERED:
            self._seen.append(secret)


@lru_cache(1000)
def _names_a_secret(name: str) -> bool:
    return bool(re.search(f"(?i){_SECRET_NAME}$", name))


def _sorted_spans(text: str) -> list[tuple[int, int]]:
    return sorted(_secret_spans(text))


def _secret_spans(text: str) -> Iterator[tuple[int, int]]:
    # This is the one letter whose lower case is longer, which would shift the offsets.
    lower = text.replace("İ", "i").lower()
    for hints, pattern in _SHAPES:
        for hint in hints:
            if hint in lower:
                yield from (match.span(1) for match in re.finditer(pattern, text))
                break
    if any(hint in lower for hint in _NAME_HINTS):
        for match in filter(_assigns_secret, _assignments(text, lower)):
            yield match.span("quoted" if match["quoted"] else "bare")


def _assignments(text: str, lower: str) -> Iterator[re.Match[str]]:
    """Find the places where a name such as `password` is given a value.

    Names are looked for in the lower-case text, since a search that ignores case is far slower.
    """
    names, assignment, offset = re.compile(_SECRET_NAME), re.compile(_ASSIGNMENT), 0
    while name := names.search(lower, offset):
        match = assignment.match(text, name.start())
        offset = match.end() if match else name.start() + 1
        if match:
            yield match


def _assigns_secret(match: re.Match[str]) -> bool:
    """Tell whether an assignment's value is a secret, rather than code or a placeholder."""
    text, sign = match.string, match["sign"]
    lead = re.split(r"[^\w-]", text[max(match.start() - 40, 0) : match.start()])[-1]
    name = lead + text[match.start() : match.start("sign")]
    value = match["quoted"] or match["bare"]
    is_flag = name.startswith("--")
    if sign == " " and (not is_flag or value.startswith("-")):
        return False
    if not _is_literal_secret(name, value):
        return False
    if match["quoted"] or is_flag or (sign == "=" and name.isupper()):
        return True
    # What is left may be code: `token=token`, `password: Password`, `secret = load()`.
    is_alone = text[match.end() : match.end() + 1] in ("", "\n", "\r", "&", ";", '"', "'")
    is_plain_password = "pass" in name.lower() and value.isalpha() and "pass" not in value.lower()
    if is_plain_password and is_alone and sign in ("=", ": ") and value.islower():
        return True
    return not re.match(_CODE, value)


def _is_literal_secret(name: str, value: str) -> bool:
    if re.match(_NOT_A_VALUE, value):
        return False
    if re.search(r"(?i)passw|passphrase", name):
        return len(value) >= 4 and not value[0].isspace() and not value.isspace()
    return len(value) >= 6 and not value.isdigit() and not re.search(r"\s", value)
