"""Results in words, the same in every benchmark."""


def share(count: int, total: int) -> str:
    return f"{count / max(total, 1):.1%} ({count:,} of {total:,})"


def verdict(measured: float, most: float) -> str:
    """Say whether a figure is within its target."""
    return "met" if measured <= most else "MISSED"
