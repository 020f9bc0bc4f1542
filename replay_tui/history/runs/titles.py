"""Titles that tell runs apart: the agent's own, else a plan's heading, else the first request."""

import re
from collections.abc import Iterable

from replay_tui.core.base.text import one_line

_WIDTH = 120
_HEADING = re.compile(r"(?m)^#{1,3} +(\S.*)$")
_PLAN_PREFIX = re.compile(r"(?i)^(?:implementation )?plan ?[:—–-] +")
_MARKS = re.compile(r"(?m)^#+ |\*\*")
# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\s\u2e80-\u9fff]+")
_FEWEST_WORDS = 3
# A pasted shell prompt or bullet, and the courtesies that many requests begin with.
_PREAMBLE = re.compile(
    r"(?i)^[❯›»•$>%] +|^(?:(?:ok|okay|so|hey|hi|hello)[,!]? +(?:- +)?)*"
    r"(?:(?:please,?|(?:can|could|would) (?:you|we)|let['’]s) +)+"
)


def title_from(prompts: Iterable[str]) -> str:
    """Make a title of the first prompt that asks for something, or else of the very first."""
    first = ""
    for prompt in prompts:
        title = _plan_heading(prompt) or one_line(_MARKS.sub("", prompt[: _WIDTH * 8]), _WIDTH)
        if _is_request(title):
            return _without_preamble(title)
        first = first or title
    return first


def _plan_heading(prompt: str) -> str:
    """Give the heading of a document that is pasted after one line such as "Do this:"."""
    opening, _, rest = prompt.strip().partition("\n")
    heading = _HEADING.match(rest.lstrip() if opening.rstrip().endswith(":") else opening)
    return one_line(_PLAN_PREFIX.sub("", _MARKS.sub("", heading[1])), _WIDTH) if heading else ""


def _without_preamble(title: str) -> str:
    """Begin with the words that tell a request from others, since a list shows only the first."""
    rest = _PREAMBLE.sub("", title)
    if rest == title or not rest:
        return title
    # A pasted command keeps its case, and so does a name such as `iOS` or `main.py`.
    is_sentence = title[0].isalpha() and re.match(r"[a-z]+\b(?![./])", rest)
    return rest[0].upper() + rest[1:] if is_sentence else rest


def _is_request(title: str) -> bool:
    """Tell a request, or a command such as `/review 167`, from a greeting or a "go on"."""
    words = len(_WORD.findall(title))
    return words >= _FEWEST_WORDS or (title.startswith("/") and words > 1)
