"""The shapes that secrets have, and the places where people keep them, as RE2 patterns.

A pattern allows for the sign or the number that a diff or a listing puts before a line, and for
the escapes of JSON inside JSON.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from replay_tui.core.base.redaction import values
from replay_tui.core.base.redaction.assignments import assigns_secret, name_around, value_at

Span = tuple[int, int]
Match = re.Match[bytes]


class Rule(NamedTuple):
    pattern: str
    secrets_at: Callable[[Match], Iterator[Span]]


def _token(match: Match) -> Iterator[Span]:
    """Take the first group."""
    yield match.span(1)


def _generated_token(match: Match) -> Iterator[Span]:
    """Take the first group unless it is made of words, since its prefix is common in names."""
    if values.holds_random(match[1].decode("latin-1")):
        yield match.span(1)


def _token_with_a_digit(match: Match) -> Iterator[Span]:
    if re.search(rb"\d", match[1]) or values.holds_random(match[1].decode("latin-1")):
        yield match.span(1)


def _generated_parts(match: Match) -> Iterator[Span]:
    """Take each generated value in the first group."""
    parts = re.compile(rb"\\[nrt]|(\w[\w+/.%~-]{15,}=*)").finditer(match.string, *match.span(1))
    for part in parts:
        if part[1] and values.holds_random(part[1].decode()):
            yield part.span(1)


def _argument(match: Match) -> Iterator[Span]:
    """Take the value at the first group, which is a password unless it is a placeholder."""
    value = value_at(match.string, match.start(1))
    if value and not value.text.startswith("-") and values.is_secret("password", value.text):
        yield value.span


def _assigned(match: Match) -> Iterator[Span]:
    """Judge the value after a name and a sign, which are the two groups."""
    value = value_at(match.string, match.end(2))
    name = name_around(match.string, *match.span(1))
    if value and assigns_secret(name, match[2].decode("latin-1"), value):
        yield value.span


def _setting(match: Match) -> Iterator[Span]:
    """Like `_assigned`, for a place where no code can stand."""
    value = value_at(match.string, match.end(2))
    name = name_around(match.string, *match.span(1))
    if value and not value.text.startswith("-") and values.is_secret(name, value.text):
        yield value.span


def _generated_beside(match: Match) -> Iterator[Span]:
    """Like `_assigned`, for a place where anything may stand: the value must look generated."""
    value = value_at(match.string, match.end(2))
    name = name_around(match.string, *match.span(1))
    if value and values.holds_random(value.text) and values.is_secret(name, value.text):
        # `pass` and `auth` are words of prose, in which a commit's hash or a path may come next.
        is_prose = name.isalpha() and re.search(r"^[0-9a-f-]+\W*$|[/.]\w", value.text)
        if values.names_a_secret(name) or not is_prose:
            yield value.span


_QUOTE = r"""(?:\\*["'`])"""
_BREAK = r"(?:\r?\n|(?:\\+r)?\\+n)"
_NEXT_LINE = rf"{_BREAK} *(?:\d+(?:→|\t|\\+t|[:-]))?[-+]?[ \t]*"
# The rest of one command, over the lines on which it is continued.
_ARGUMENTS = r"(?:[^\n|;&]|\\\r?\n)*?"
_SIGN = r"[ \t]*(?::=|=>|\?=|[:=])[ \t]*"
_NAME_END = rf"(?:{_QUOTE}\]?)?(?:: ?(?:&?str|[sS]tring)| string)?"
_SECRET = rf"(?i:{values.SECRET_NAME})"
_SENSITIVE = rf"(?i:{values.SENSITIVE_WORD})(?:[A-Z0-9_-][\w-]*)?"
_VARIABLE = rf"{values.SENSITIVE_WORD.upper()}(?:[0-9_][A-Z0-9_]*)?"
# These two only spare the work of judging values that could not look generated.
_JUMBLED = rf"{_QUOTE}?(?:\w*:)?[\w+/-]*(?:\d|[a-z][A-Z][a-z]?[A-Z]|[A-Za-z]{32})[\w+/-]{{6}}"
_NOT_CODE = r"""(?:["'`\\]|[A-Za-z_.]*[^A-Za-z_.\s(\[{)},=]|[A-Za-z]{16}|[a-z]+(?:[\r\n]|$))"""

_VENDOR_TOKENS = (
    r"gh[pousr]_[0-9A-Za-z]{20,}",
    r"github_pat_\w{20,}",
    r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}",
    r"[rs]k_(?:live|test)_[0-9A-Za-z]{16,}",
    r"(?:xox[abeprs]|xapp)-[0-9A-Za-z-]{10,}",
    r"AIza[\w-]{35,}",
    r"ya29\.[\w-]{20,}",
    r"GOCSPX-[\w-]{20,}",
    r"pypi-AgE[\w-]{40,}",
    r"AGE-SECRET-KEY-1[0-9A-Z]{20,}",
    r"SG\.[\w-]{20,}\.[\w-]{20,}",
    r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}",
    # A private key's PEM file in base64, at each of the three alignments.
    r"LS0tLS1CRUdJTi[0-9A-Za-z]*(?:UFJJVkFURSBLRV|BSSVZBVEUgS0VZ|QUklWQVRFIEtFW)[\w+/]*=*",
)
_VENDOR_PREFIX = (
    r"sk[-_]|gsk_|xai-|pplx-|r8_|hf_|nvapi-|tvly-|lsv2_|pcsk_|npm_|rubygems_|dckr_pat_|whsec_"
    r"|lin_api_|ntn_|figd_|PMAK-|ATATT|sntry[su]_|gl(?:sa|c)_|NRAK-|sbp_|sb_secret_|do[opr]_v1_"
    r"|shp(?:at|ca|pa|ss)_|sq0(?:atp|csp)-|hv[sbr]\.|dp\.(?:pt|st)\.|pul-|pscale_(?:tkn|pw)_"
    r"|tskey-|nfp_|xkeysib-|dapi"
)
_WEBHOOKS = (
    r"hooks\.slack\.com/(?:services|workflows|triggers)/",
    r"discord(?:app)?\.com/api/webhooks/\d+/",
    r"webhook\.office\.com/webhookb2/",
    r"api\.telegram\.org/bot",
)
_PASSWORD_FLAGS = {
    r"(?:docker|podman|buildah|skopeo|oras|helm registry|az|oc|cf) login": "-p",
    r"sshpass|mongo(?:sh|dump|restore)?": "-p",
    r"(?:redis|valkey)-cli": "-a|--pass",
    r"sqlcmd": "-P",
    r"gh secret set": "-b|--body",
    r"keytool|jarsigner": "-storepass|-keypass",
}

RULES = (
    # Shapes
    Rule(f"({'|'.join(_VENDOR_TOKENS)})", _token),
    Rule(r"((?:AKIA|ASIA)[0-9A-Z]{16})(?:[^0-9A-Za-z]|$)", _token),
    Rule(
        rf"(?:^|[^A-Za-z0-9]|\dm|\\[nt])((?:{_VENDOR_PREFIX})[\w-]{{20,}})",
        _generated_token,
    ),
    # URLs and headers
    Rule(rf"(?:{'|'.join(_WEBHOOKS)})([\w/@:-]{{20,}})", _token),
    Rule(r"""://[^\s:/@"'\\]*:([^\s/"'\\$%{<\[][^\s/"'\\]*)@[\w\[]""", _token),
    Rule(r"""://(?:[^\s:/@"'\\]*:)?([\w%$.~-]{16,})(?::[\w-]*)?@[\w\[]""", _generated_token),
    Rule(r""":([^\s:/"'\\$%{<\[][^\s:"'\\]*)@(?:tcp|unix)\(""", _token),
    Rule(r"(?i)[?&](?:sig|signature|x-amz-signature|code|appid)=([\w%+/-]{16,})", _generated_token),
    Rule(r"(?i)bearer ([\w.~+/=-]{8,})", _token_with_a_digit),
    Rule(
        rf"(?i)authorization{_QUOTE}?\]?\s?[:=,]\s?{_QUOTE}?"
        r"(?:basic|bearer|token|bot|api-?key) ([\w.~+/=-]{8,})",
        _token,
    ),
    Rule(rf"(?i)cookie{_QUOTE}?: ?{_QUOTE}?([\w.-]+=[^\n'\"\\]+)", _generated_parts),
    # Command lines
    Rule(
        rf"""curl {_ARGUMENTS}(?:-u|--user)[ =]?{_QUOTE}?[\w.@-]+:([^\s"'\\$\[][^\s"'\\]*)""",
        _token,
    ),
    Rule(rf"curl {_ARGUMENTS}(?:-u|--user|-b|--cookie) {_QUOTE}?([^\s\"'\\]+)", _generated_parts),
    Rule(rf"(?:mysql|mariadb)\w* (?:{_ARGUMENTS} )?-p(\S)", _argument),
    *(
        Rule(rf"(?:{command}) (?:{_ARGUMENTS} )?(?:{flags})[ =](\S)", _argument)
        for command, flags in _PASSWORD_FLAGS.items()
    ),
    Rule(r"echo (?:-n )?(\S+) *\|[^\n|]*(?:--password-stdin|--with-token|secret set)", _argument),
    Rule(r"vault login ([\w.-]{16,})", _generated_token),
    Rule(rf"--([\w-]*{_SECRET})([ =])\S", _setting),
    Rule(rf"(?:ENV|setenv|setx|configure set|config set) +([\w.-]*{_SECRET})( +)\S", _setting),
    # Files of passwords: `.pgpass`, `.netrc` and Docker's, in a Kubernetes secret
    Rule(r"[A-Za-z\d*]:(?:543\d|6432|\*):[A-Za-z*][\w-]*:[\w.@-]+:(\S)", _argument),
    Rule(r"\.docker(?:configjson|cfg): +([\w+/=]{20,})", _token),
    Rule(rf"machine \S+(?:\s|{_NEXT_LINE})+login \S+(?:\s|{_NEXT_LINE})+password (\S)", _argument),
    # A name and its value
    Rule(rf"({_SECRET}){_NAME_END}({_SIGN}){_NOT_CODE}", _assigned),
    Rule(rf"({_SENSITIVE}){_NAME_END}({_SIGN}){_JUMBLED}", _assigned),
    Rule(rf"({_VARIABLE})(=)\S", _assigned),
    Rule(rf"({_VARIABLE}){_NAME_END}( = |: )\S*\d", _assigned),
    Rule(rf"({_SENSITIVE})(>)[^<\s]+</", _setting),
    Rule(rf"({_SENSITIVE})(</key>(?:{_NEXT_LINE})?<string>)[^<\s]", _setting),
    Rule(rf"({_SECRET})({_QUOTE} \{{(?:{_BREAK}[^\n}}]*?)*?default += ){_QUOTE}", _setting),
    Rule(rf"(?:#define |define\({_QUOTE})(\w*{_SECRET})(\s+|{_QUOTE}, ?){_QUOTE}", _setting),
    Rule(
        rf"({_SENSITIVE})(\(|{_SIGN}(?:[\w.\[\]]+\(|[brf@])){_QUOTE}{_JUMBLED}", _generated_beside
    ),
    Rule(r"(?:(?:WITH|ENCRYPTED|LOGIN) PASSWORD|IDENTIFIED (?:WITH \w+ )?BY) (')", _argument),
    Rule(rf"(?i)auth(?:=|\w*)\({_QUOTE}[\w.@-]+{_QUOTE}, ?({_QUOTE})", _argument),
    Rule(rf"({_SENSITIVE})(: *[>|][-+]?{_NEXT_LINE})\S", _assigned),
    Rule(rf"{_SECRET}: *[>|][-+]?((?:{_NEXT_LINE}[\w+/=-]{{16,}})+)", _generated_parts),
    Rule(
        rf"({_SENSITIVE})({_QUOTE}?,?(?: |{_NEXT_LINE})?{_QUOTE}?(?:Parameter)?[vV]alue"
        rf"{_QUOTE}? ?[:=] ?)\S",
        _setting,
    ),
    Rule(
        rf"({_SENSITIVE})({_QUOTE}?\)?\]?(?:, ?(?:default=)?| (?:or|is|\|\||\?\?) |:-|[ \t]+"
        rf"|:?{_NEXT_LINE})){_JUMBLED}",
        _generated_beside,
    ),
)
