"""The lines that would use a name which a patch has removed."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from posixpath import dirname

from replay_tui.core.base.text import split_lines
from replay_tui.core.model.opcodes import opcodes
from replay_tui.impact.names.codebase import Codebase
from replay_tui.impact.names.uses import Name, NameUse, is_defined, names_changed, uses_of
from replay_tui.impact.short_answer import Use
from replay_tui.impact.working_tree import WorkingTree


def still_used(tree: WorkingTree, root: Path, changed: Mapping[str, str | None]) -> list[Use]:
    """Find the uses that a patch leaves dangling, numbered by their lines before the patch."""
    today, patched = tree.codebase, Codebase(root, changed)
    uses = uses_of(patched, _removed_names(today, patched, changed))
    uses += (use for path in changed for use in _uses_of_removed_imports(today, patched, path))
    numbers = {path: _numbers_today(today, patched, path) for path in {use.path for use in uses}}
    kept = (use for use in uses if use.line in numbers[use.path])
    return tree.with_writers([use._replace(line=numbers[use.path][use.line]) for use in kept])


def _removed_names(
    today: Codebase, patched: Codebase, changed: Mapping[str, str | None]
) -> Iterator[Name]:
    for path in changed:
        # In Go, a name that goes back to another file of its folder is still the same name.
        is_go = path.endswith(".go")
        homes = [p for p in changed if p == path or (is_go and dirname(p) == dirname(path))]
        for name in names_changed(today, path, today.read(path) or "", patched.read(path) or ""):
            is_kept = any(is_defined(patched, name._replace(path=home)) for home in homes)
            if is_defined(today, name) and not is_kept:
                yield name


def _uses_of_removed_imports(today: Codebase, patched: Codebase, path: str) -> Iterator[NameUse]:
    before, after = today.parsed(path), patched.parsed(path)
    if before is None or after is None:
        return
    removed = {each.local for each in before.imports} - {each.local for each in after.imports}
    for name in sorted(removed):
        if not after.definitions_of(name):
            lines = {each.line for each in after.mentions(name) if not each.qualifier}
            yield from (NameUse(path, line, name, False) for line in sorted(lines))


def _numbers_today(today: Codebase, patched: Codebase, path: str) -> dict[int, int]:
    """Map the number of each line that the patch leaves alone to its number before."""
    after, before = (split_lines(codebase.read(path) or "") for codebase in (patched, today))
    return {
        index + 1: index - start + start_today + 1
        for tag, start, end, start_today, _ in opcodes(after, before)
        if tag == "equal"
        for index in range(start, end)
    }
