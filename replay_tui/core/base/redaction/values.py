"""Telling a secret from code and placeholders, by a value and the name that it is given."""

import re
from functools import lru_cache

# Any literal value under such a name is a secret.
SECRET_NAME = (
    r"(?:passw(?:or)?d|passphrase|_pass|_pwd|psk|secret|token|credentials?"
    r"|(?:api|access|secret|private|signing|encryption|master|auth|account)[_-]?key)"
    r"(?:_base|_\d+)?"
)
# A name with one of these words may be anything, so the value has to look like a secret too.
SENSITIVE_WORD = (
    r"(?:keys?|secrets?|token|pass(?:w(?:or)?d|phrase)?|pwd"
    r"|auth(?:orization)?|cred(?:ential)?s?|salt|psk)"
)

_SENSITIVE_WORDS = (
    r"\b(?:\w*(?:secrets?|token|password|passwd|passphrase|apikey)"
    r"|keys?|(?:require|store)?pass|pwd|auth|authorization|creds?|credentials?|salt|psk)\b"
)
_HARMLESS_WORDS = (
    r"\b(?:public|pub|publishable|cache|foreign|idempotency|partition|sort|page)\b"
    r"|\b(?:id|ids|name|file|path|dir|url|uri|arn|type|fingerprint|hash|sha|version)$"
)
_PATH_OR_URL = r"[.~]{0,2}/[a-z._-]+(?:/|$)|https?://|/(?:Users|Library)/"
_PLACEHOLDER = (
    r"(?i)[$%{<\[(*=~+),]"
    r"|(?:true|false|null|none|nil|undefined|str|string|int|bool|required|optional|include|redacted)\W*$"
)
_CODE = r"[A-Za-z_.]+[)}\]:]*$|[&*!]?[\w.]+[(\[<{]|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+\W*$|[&*!]\w+$"
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_SYLLABLE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_SHORTEST_RANDOM, _LONGER_THAN_MOST_NAMES = 16, 32


@lru_cache(1000)
def is_sensitive(name: str) -> bool:
    """Tell whether a name is one under which people keep secrets."""
    words = " ".join(re.findall(_SYLLABLE, name)).lower()
    may_be = re.search(_SENSITIVE_WORDS, words) and not re.search(_HARMLESS_WORDS, words)
    return bool(may_be) or names_a_secret(name)


def names_a_secret(name: str) -> bool:
    return bool(re.search(rf"(?i){SECRET_NAME}$", name))


def is_secret(name: str, value: str) -> bool:
    """Tell whether a literal value under this name is a secret."""
    if not is_sensitive(name) or re.match(_PATH_OR_URL, value):
        return False
    if re.fullmatch(_UUID, value):
        # Under a name such as `key`, it is far more often an id.
        return names_a_secret(name) or name.isupper()
    if holds_random(value) and " " not in value:
        return True
    if re.match(_PLACEHOLDER, value):
        return _is_password(name) and _is_password_with_a_sign(value)
    if not names_a_secret(name):
        return name.isupper() and len(value) >= 8 and _is_jumbled(value)
    if _is_password(name):
        return len(value) >= 4 and not value[0].isspace()
    return len(value) >= 6 and not value.isdigit() and not re.search(r"\s", value)


def is_code(value: str) -> bool:
    """Tell whether a value without quotes reads as a variable, a type or a call."""
    return bool(re.match(_CODE, value)) and not holds_random(value)


def holds_random(value: str) -> bool:
    if re.fullmatch(_UUID, value):
        return True
    runs = re.findall(r"[A-Za-z0-9]{16,}", value)
    is_base64 = re.fullmatch(r"[\w+/-]{20,}=*", value) and not value.islower()
    return any(map(looks_random, runs)) or bool(is_base64 and _syllable_length(value) < 2.7)


def looks_random(run: str) -> bool:
    """Tell whether letters and digits were generated, rather than made of words."""
    if len(run) < _SHORTEST_RANDOM or run.isdigit():
        return False
    longest_syllable = 3.7 if len(run) >= _LONGER_THAN_MOST_NAMES else 2.7
    return len(re.findall(r"\d[A-Za-z]", run)) >= 2 or _syllable_length(run) < longest_syllable


def _syllable_length(text: str) -> float:
    """Measure the mean run of one case or of digits: about 2 in base64, 4 or more in a name."""
    syllables = re.findall(_SYLLABLE, text)
    return sum(map(len, syllables)) / len(syllables) if syllables else len(text)


def _is_password(name: str) -> bool:
    return bool(re.search(r"(?i)passw|passphrase", name))


def _is_password_with_a_sign(value: str) -> bool:
    """Tell `$ecr3tW0rd` from `$DB_PASSWORD`, `${password}` and `<password>`."""
    return len(value) >= 8 and value[0] in "$%*~" and _is_jumbled(value[1:])


def _is_jumbled(value: str) -> bool:
    has_digit_inside = re.search(r"\d[A-Za-z]", value) and not value.isupper()
    return bool(has_digit_inside) and not re.search(r"[\s{}()/]|[a-z]{3}[_.-]", value)
