"""How long it takes to try one new rule on a project of your own. It changes nothing there.

python benchmarks/rule_speed.py CLONE PATTERN

CLONE has its transcripts imported. The rule denies edits that add a line with PATTERN.
"""

import gc
import sys
from collections.abc import Callable
from statistics import median
from time import perf_counter

from harness.costs import OURS, cost_of
from harness.wording import verdict

from replay_tui import Project, ReplayRequest

ROUNDS = 5
MOST_SECONDS = 2


def seconds_of(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def one_round(root: str, pattern: str) -> dict[str, float]:
    rule = {"match": {"added": pattern}, "guard": "deny"}
    loop, other = Project(root).loop, Project(root).loop
    first, second = (ReplayRequest(config={name: rule}) for name in ("first", "second"))
    return {
        "--version": cost_of([*OURS, "--version"], root).seconds,
        "count its calls": seconds_of(lambda: other.try_rule("rule", rule)),
        "first replay, with every analyzer": seconds_of(lambda: loop.replay(first)),
        "replay of the next new rule": seconds_of(lambda: loop.replay(second)),
    }


def main(root: str, pattern: str) -> None:
    gc.set_threshold(200_000)  # As the program's own `main` does.
    rounds = [one_round(root, pattern) for _ in range(ROUNDS)]
    medians = {name: median(each[name] for each in rounds) for name in rounds[0]}
    unit = medians.pop("--version")
    for name, seconds in medians.items():
        target = f"Target of {MOST_SECONDS} s: {verdict(seconds, MOST_SECONDS)}"
        ratio = f"{seconds / unit:.0f} × --version"
        print(f"{name}: {seconds:.2f} s, {ratio}. {target}")


if __name__ == "__main__":
    main(*sys.argv[1:])
