"""Pointing paths away from the user's folders, and at their copies."""

import re
from collections.abc import Mapping
from pathlib import Path


def relocate(text: str, places: Mapping[Path, Path]) -> str:
    """Replace each of the folders in a text with its new place. The innermost folder counts."""
    new = {str(old): str(place) for old, place in places.items()}
    olds = "|".join(map(re.escape, sorted(new, key=len, reverse=True)))
    return re.sub(rf"(?<![\w.-])(?:{olds})(?![\w.@+-])", lambda old: new[old[0]], text)
