import os
import resource

from tests.support import session, write_lines

KILLS = int(os.environ.get("REPLAY_TUI_KILLS", "2"))


def transcript(root, name="new", size=1):
    run = session(name)
    for number in range(size):
        run.bash(f"echo {name} {number}", f"{name} says {number}")
    return write_lines(root.parent / f"{name}.jsonl", run.records)


def capped(limit, size):
    return lambda: resource.setrlimit(limit, (size, size))
