"""What the shop's commands print."""

from replay_tui.api.text import count_of
from replay_tui.sample.codebase import LINE_LENGTH

_RED, _GREEN, _BOLD, _PLAIN = "\x1b[31m", "\x1b[32m", "\x1b[1m", "\x1b[0m"

NO_PYTHON = "bash: python: command not found"


def passing(count: int) -> str:
    dots = "." * count
    return f"{_GREEN}{dots:<40}[100%]\n{_BOLD}{count} passed{_PLAIN}{_GREEN} in 0.21s{_PLAIN}"


def failing(test: str, line: str, cause: str, passed: int) -> str:
    path, name = test.split("::")
    return (
        f"{_GREEN}{'.' * passed}{_RED}{'F':<{40 - passed}}[100%]{_PLAIN}\n"
        f"{_RED}{_BOLD}{f' {name} ':_^46}{_PLAIN}\n\n"
        f">       {line}\n{_RED}{_BOLD}E       {cause}{_PLAIN}\n\n"
        f"{_RED}FAILED{_PLAIN} {path}::{_BOLD}{name}{_PLAIN}\n"
        f"{_RED}{_BOLD}1 failed{_PLAIN}, {_GREEN}{passed} passed{_RED} in 0.24s{_PLAIN}"
    )


def no_fixture(test: str, passed: int) -> str:
    return failing(test, f"def {test.split('::')[1]}(db):", "fixture 'db' not found", passed)


def long_lines(files: dict[str, str]) -> str:
    faults = [
        f"{path}:{number}:{LINE_LENGTH + 1}: E501 Line too long ({len(line)} > {LINE_LENGTH})"
        for path, content in files.items()
        for number, line in enumerate(content.splitlines(), start=1)
        if path.endswith(".py") and len(line) > LINE_LENGTH
    ]
    return "\n".join([*faults, f"Found {count_of(len(faults), 'error')}."])
