"""What `import` can read. The readers load only when this is called."""


def format_names() -> list[str]:
    """List the names that `import --format` takes."""
    from replay_tui.importers.formats import FORMATS

    return [known.name for known in FORMATS]
