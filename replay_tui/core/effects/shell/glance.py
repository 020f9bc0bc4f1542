"""A quick test of a command line, which needs no parser."""

import re

_MAY_CHANGE = re.compile(r"(?<![2&=-])>(?!&| ?/dev/)| -\w*i|patch|apply|\b(?:rm|mv|cp|tee|touch) ")


def looks_like_a_change(command: str) -> bool:
    """Tell whether a command may change files. Most cannot, and then need not be parsed."""
    return bool(_MAY_CHANGE.search(command))
