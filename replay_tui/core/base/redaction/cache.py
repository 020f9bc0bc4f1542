"""The texts that were redacted last. A transcript holds most texts two or three times."""

_MOST_CHARACTERS = 2_000_000
_CHARACTERS_PER_ENTRY = 100
_LONGEST_HASHED = 1000


class RecentTexts:
    """Maps texts to their redacted forms, and starts again when it has grown to a few megabytes."""

    def __init__(self) -> None:
        self._entries: dict[str | int, tuple[str, str]] = {}
        self._characters = 0

    def get(self, text: str) -> str | None:
        """Give the redacted form, or None if it is not known. A clean text is returned itself."""
        entry = self._entries.get(_key(text))
        if entry is None or entry[0] != text:
            return None
        return text if entry[1] is entry[0] else entry[1]

    def put(self, text: str, redacted: str) -> None:
        if self._characters > _MOST_CHARACTERS:
            self.clear()
        self._characters += len(text) + _CHARACTERS_PER_ENTRY
        self._entries[_key(text)] = text, redacted

    def clear(self) -> None:
        self._entries.clear()
        self._characters = 0


def _key(text: str) -> str | int:
    # Hashing a long text takes half as long as searching it, and few have the same length.
    return text if len(text) <= _LONGEST_HASHED else len(text)
