"""What the other calls of a command line do to a check's output."""

import re
from collections.abc import Sequence

from replay_tui.core.effects.shell.arguments import Arguments
from replay_tui.core.effects.shell.parsing import Call, printed_by

_GREPS = ("grep", "egrep", "rg")
_KEEP_THE_END = ("tail", "tee", "cat", "sort", "uniq", "tr")
_PRINT_FILES = (*_GREPS, "cat", "head", "tail", "sed", "git", "gh", "curl")
_HEAD_COUNT = re.compile(r"head (?:-n ?|--lines=|-)(\d+)")
_EXIT_CODE = re.compile(r"\$\?|\$\{\?\}")
_FIRST_EXIT_CODE = re.compile(r"\$\{(?:PIPESTATUS\[0\]|pipestatus\[1\])\}")


def cuts_the_end(calls: Sequence[Call], output: str) -> bool:
    """Tell whether a `head` may have dropped lines: the output is as long as it allows."""
    lines = output.strip("\n").count("\n") + 1
    for call in calls:
        if call.program == "head":
            count = _HEAD_COUNT.match(" ".join(call.words))
            # A harness trims blank lines from both ends.
            if "-c" in call.words or lines >= (int(count[1]) if count else 10) - 1:
                return True
    return False


def would_show_any_output(calls: Sequence[Call]) -> bool:
    """Tell whether the first call surely ran, and some of whatever it printed would be seen."""
    first, *rest = calls
    return (
        first.redirections == ["2>&1"]
        and calls[-1].position.exit_code_counts
        and all(
            call.is_piped_to and call.program in (*_KEEP_THE_END, "head") and not call.redirections
            for call in rest
        )
    )


def may_drop_failures(calls: Sequence[Call]) -> bool:
    """Tell whether a filter could drop a line that says FAIL, and keep one that says ok."""
    for call in calls:
        if call.program in _GREPS:
            names_failures = "fail" in " ".join(call.words).lower()
            if names_failures == Arguments(call, "").has("-v"):
                return True
        elif call.is_piped_to and call.program not in (*_KEEP_THE_END, "head"):
            return True
    return False


def prints_other_text(calls: Sequence[Call]) -> bool:
    """Tell whether the line also prints a file or a log that it has not just written."""
    written = {path for call in calls for path, _ in call.outputs}
    written |= {word for call in calls if call.program == "tee" for word in call.words[1:]}
    return any(
        call.program in _PRINT_FILES
        and not (call.is_piped_to or call.outputs)
        and written.isdisjoint(call.words)
        for call in calls
    )


def echoed_success(calls: Sequence[Call], text: str) -> bool | None:
    """Tell whether the first call succeeded, by an `echo` after it. None where none says.

    It knows `&& echo ok`, `|| echo failed`, `; echo $?` and `| tail; echo ${PIPESTATUS[0]}`.
    """
    first, *rest = calls
    after_pipes = [call for call in rest if not call.is_piped_to]
    if not after_pipes or after_pipes[0].program != "echo":
        return None
    line = (printed_by(after_pipes[0]) or "").strip()
    operator = first.position.followed_by
    before, *after = (_FIRST_EXIT_CODE if operator == "|" else _EXIT_CODE).split(line)
    if after:
        code = re.search(rf"(?m)^{re.escape(before)}(\d+){re.escape(after[0])}$", text)
        return int(code[1]) == 0 if code else None
    if line and operator in ("&&", "||") and f"\n{line}\n" in text + "\n":
        return operator == "&&"
    return None
