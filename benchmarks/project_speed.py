"""How quickly a project of your own opens and answers. Nothing is written but its cache.

python benchmarks/project_speed.py FOLDER [NOW]

NOW is the time to look back from, for a history that ended more than a week ago.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

from harness.costs import OURS, compile_product, cost_of
from harness.explorer import EMPTY_NOTICE, launch_cost
from harness.stalls import longest_stalls
from harness.wording import verdict

from replay_tui import Project
from replay_tui.sample import write_sample

ROUNDS = 5
MOST_EXTRA_SECONDS, MOST_STARTS = 1.5, 5
COMMANDS = ("digest", "runs --by day", "runs --by branch")


def in_turns(unit: Callable[[], float], trial: Callable[[], float]) -> tuple[float, float]:
    """Give the median seconds of each. They alternate, since a shared machine's speed drifts."""
    trial()  # The first fills the caches.
    units, trials = zip(*((unit(), trial()) for _ in range(ROUNDS)), strict=True)
    return median(units), median(trials)


def print_row(name: str, unit: float, seconds: float, remark: str) -> None:
    print(f"  {name:20}{seconds:7.2f} s{unit:7.2f} s{seconds / unit:7.1f} ×   {remark}", flush=True)


def report_launch(root: str) -> None:
    print(f"Until usable, against an empty store. Target: {MOST_EXTRA_SECONDS} s more at most")
    with tempfile.TemporaryDirectory() as empty:
        unit, seconds = in_turns(
            lambda: launch_cost(empty, EMPTY_NOTICE).seconds, lambda: launch_cost(root).seconds
        )
    extra = seconds - unit
    result = verdict(extra, MOST_EXTRA_SECONDS)
    print_row("explorer", unit, seconds, f"{result}: {extra:.2f} s more")


def report_command(command: str, root: str) -> None:
    unit, seconds = in_turns(
        lambda: cost_of([*OURS, "--version"], root).seconds,
        lambda: cost_of([*OURS, *command.split()], root).seconds,
    )
    print_row(command, unit, seconds, verdict(seconds, MOST_STARTS * unit))


def report_keys(root: str) -> None:
    print("The longest that a key blocks the screen, against the sample")
    with tempfile.TemporaryDirectory() as folder:
        units = longest_stalls(write_sample(Path(folder)))
    project = Project(root, now=os.environ.get("REPLAY_TUI_NOW"))
    for activity, stall in longest_stalls(project).items():
        print_row(activity, units[activity].seconds, stall.seconds, f"after {stall.key}")


def main(root: str, now: str = "") -> None:
    if now:
        os.environ["REPLAY_TUI_NOW"] = now
    compile_product()
    report_launch(root)
    print(f"Commands, against --version. Target: {MOST_STARTS} × at most")
    for command in COMMANDS:
        report_command(command, root)
    report_keys(root)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3) or not Path(sys.argv[1], ".nooa/replay.json").exists():
        sys.exit(f"Name a project's folder, with a history in its .nooa/.\n\n{__doc__}")
    main(*sys.argv[1:])
