"""Matching a file's lines with recorded ones in which a secret was replaced."""

from collections.abc import Iterable

from replay_tui.core.base.redaction import MARK, Redactor
from replay_tui.core.base.text import split_lines
from replay_tui.core.model.edits import Edit


def as_recorded(lines: list[str], edits: Iterable[Edit]) -> list[str]:
    """Redact a file's lines as its recorded edits were, so that the two compare equal."""
    texts = [text for edit in edits for text in (edit.before or "", edit.old, edit.new)]
    if not any(MARK in text for text in texts):
        return lines
    recorded = {line.strip() for text in texts for line in split_lines(text)}
    marked = sorted(line for line in recorded if MARK in line)

    def recorded_form(line: str, redacted: str) -> str:
        if line.strip() in recorded:
            return line
        if redacted != line and any(form in redacted for form in marked):
            return redacted
        # The import may have known the secret from another place in its transcript.
        form = next((form for form in marked if _fits(line.strip(), form)), None)
        return line if form is None else line.replace(line.strip(), form)

    return list(map(recorded_form, lines, Redactor().text("\n".join(lines)).split("\n")))


def _fits(line: str, form: str) -> bool:
    """Tell whether a line is `form`, with one word in place of its mark."""
    head, _, tail = form.partition(MARK)
    fits_around = bool(head or tail) and line.startswith(head) and line.endswith(tail)
    return fits_around and len(line[len(head) : len(line) - len(tail)].split()) == 1
