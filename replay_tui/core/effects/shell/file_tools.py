"""Programs that read, write and move files."""

import posixpath
import re
from collections.abc import Callable, Iterator

from replay_tui.core.effects.effects import Effect
from replay_tui.core.effects.patches import parse_patch
from replay_tui.core.effects.shell.arguments import Arguments
from replay_tui.core.effects.shell.parsing import unescaped
from replay_tui.core.model.edits import Edit

Handler = Callable[[Arguments], Iterator[Effect]]

_GREP_VALUES = (
    *("-e", "-f", "-A", "-B", "-C", "-m", "-g", "-t", "-T"),
    *("--glob", "--type", "--include", "--exclude", "--exclude-dir", "--regexp"),
)
_SUBSTITUTION = re.compile(r"s([/|#@,:])((?:\\.|(?!\1)[^\\\n])+)\1((?:\\.|(?!\1)[^\\\n])*)\1g?")


def _read(arguments: Arguments) -> Iterator[Effect]:
    counts = ("-n", "-c") if arguments.program in ("head", "tail") else ("-d", "-k", "-f", "-t")
    if files := arguments.operands(counts):
        yield arguments.effect("read", files)


def _filter(arguments: Arguments) -> Iterator[Effect]:
    """Give the effect of a filter such as `awk`, whose first operand is its own program."""
    if files := arguments.operands(("-F", "-v"))[1:]:
        yield arguments.effect("write" if "inplace" in arguments.words else "read", files)


def _grep(arguments: Arguments) -> Iterator[Effect]:
    operands = arguments.operands(_GREP_VALUES)
    starts_with_pattern = not (arguments.has("--files") or arguments.values("-e", "-f"))
    places = operands[1:] if starts_with_pattern else operands
    if places or not arguments.call.is_piped_to:
        yield arguments.effect("list" if arguments.has("--files") else "search", places or ["."])


def _list(arguments: Arguments) -> Iterator[Effect]:
    yield arguments.effect("list", arguments.operands(("-L", "-I")) or ["."])


def _find(arguments: Arguments) -> Iterator[Effect]:
    words = arguments.words
    top = words[0] if words and words[0][:1] not in "-(!" else "."
    programs = arguments.values("-exec", "-execdir")
    if "-delete" in words or any(
        FILE_TOOLS.get(name) not in (_read, _grep, _list) for name in programs
    ):
        yield arguments.effect("unknown")
    else:
        yield arguments.effect("search" if programs else "list", [top])


def _sed(arguments: Arguments) -> Iterator[Effect]:
    scripts = arguments.values("-e", "--expression")
    operands = arguments.operands(("-e", "--expression", "-f"))
    files = operands if scripts or "-f" in arguments.words else operands[1:]
    is_in_place = any(re.match(r"-[a-zA-Z]*i|--in-place", word) for word in arguments.words)
    if not is_in_place:
        if files:
            yield arguments.effect("read", files)
        return
    changes = [_literal_substitution(script) for script in scripts or operands[:1]]
    for path in files:
        if changes and all(changes) and not re.search(r"[*?$]", path):
            for old, new in filter(None, changes):
                yield arguments.editing(Edit(path, old, new, everywhere=True))
        else:
            yield arguments.effect("write", [path])


def _literal_substitution(script: str) -> tuple[str, str] | None:
    """Give the old and the new text of an `s` command that uses no pattern."""
    match = _SUBSTITUTION.fullmatch(script.strip())
    if match is None:
        return None
    old, new = match[2], match[3]
    uses_pattern = re.search(r"\\[\w(){}|+?<>]", old) or re.search(
        r"[*\[^$]", re.sub(r"\\.", "", old)
    )
    if uses_pattern or re.search(r"(?<!\\)&|\\\d", new):
        return None
    return re.sub(r"\\(.)", r"\1", old), re.sub(r"\\(\W)", r"\1", unescaped(new))


def _perl(arguments: Arguments) -> Iterator[Effect]:
    is_in_place = any(re.match(r"-[0-9pnl]*i", word) for word in arguments.words)
    operands = arguments.operands()
    if is_in_place:
        yield arguments.effect("write", operands[1:])
    else:
        yield arguments.effect("run", operands[:1])


def _tee(arguments: Arguments) -> Iterator[Effect]:
    for path in arguments.operands():
        yield written(arguments, path, arguments.call.stdin, arguments.has("-a", "--append"))


def written(arguments: Arguments, path: str, text: str | None, is_appended: bool) -> Effect:
    """Give the effect of writing to a file: an edit if the text is known, and else a `write`."""
    if text is None or "$" in path:
        return arguments.effect("write", [path])
    return arguments.editing(Edit(path, new=text, action="replace" if is_appended else "write"))


def apply_patch(arguments: Arguments) -> Iterator[Effect]:
    edits = parse_patch(arguments.call.stdin or "\n".join(arguments.words))
    yield from map(arguments.editing, edits) if edits else [arguments.effect("unknown")]


def remove(arguments: Arguments) -> Iterator[Effect]:
    yield arguments.effect("delete", arguments.operands())


def move(arguments: Arguments) -> Iterator[Effect]:
    for source, target in _sources_and_targets(arguments):
        yield arguments.effect("move", [source, target])


def _copy(arguments: Arguments) -> Iterator[Effect]:
    for source, target in _sources_and_targets(arguments):
        yield arguments.effect("copy", [source, target])


def _sources_and_targets(arguments: Arguments) -> Iterator[tuple[str, str]]:
    *sources, target = arguments.operands() or [""]
    is_folder = len(sources) > 1 or target.endswith(("/", "."))
    for source in sources:
        yield source, posixpath.join(target, posixpath.basename(source)) if is_folder else target


def _send(arguments: Arguments) -> Iterator[Effect]:
    *sources, target = arguments.operands(("-e", "-P", "-i")) or [""]
    if ":" in target:
        yield arguments.effect("publish", sources)
    else:
        yield from _copy(arguments)


def _touch(arguments: Arguments) -> Iterator[Effect]:
    yield arguments.effect("write", arguments.operands())


_NAMES: dict[Handler, str] = {
    _read: "cat head tail less more nl wc bat diff cmp sort uniq cut tac od xxd hexdump strings"
    " md5sum sha256sum shasum",
    _filter: "awk gawk jq yq",
    _grep: "grep egrep fgrep rg ag ack",
    _list: "ls tree du stat file fd eza realpath readlink",
    _find: "find",
    _sed: "sed gsed",
    _perl: "perl",
    _tee: "tee",
    apply_patch: "apply_patch applypatch patch",
    remove: "rm unlink rmdir",
    move: "mv",
    _copy: "cp ln",
    _send: "scp rsync",
    _touch: "touch",
}
FILE_TOOLS = {name: handler for handler, names in _NAMES.items() for name in names.split()}
