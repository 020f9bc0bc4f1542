"""What can be told of a command line without the parser."""

import re

_MAY_CHANGE = re.compile(r"(?<![2&=-])>(?!&| ?/dev/)| -\w*i|patch|apply|\b(?:rm|mv|cp|tee|touch) ")


def looks_like_a_change(command: str) -> bool:
    """Tell at a glance whether a command may change files, which spares most from parsing."""
    return bool(_MAY_CHANGE.search(command))
