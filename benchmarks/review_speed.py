"""How long `review` takes on a range of your own. Nothing is written but the project's cache.

python benchmarks/review_speed.py CLONE RANGE

CLONE has its transcripts imported.
"""

import compileall
import sys
from pathlib import Path

from costs import OURS, cost_of, median_of

import replay_tui
from replay_tui import Project

ROUNDS = 5
MOST_SECONDS = 5


def main(root: str, range_text: str) -> None:
    compileall.compile_dir(Path(replay_tui.__file__).parent, quiet=1)
    review = Project(root).review(range_text)  # This also fills the caches.
    print(f"{len(review.files):,} files, {review.added:,} added lines")
    commands = [*OURS, "--version"], [*OURS, "review", "--", range_text]
    # They alternate, since a shared machine's speed drifts.
    rounds = [[cost_of(command, root) for command in commands] for _ in range(ROUNDS)]
    start, cost = map(median_of, zip(*rounds, strict=True))
    verdict = "met" if cost.seconds <= MOST_SECONDS else "MISSED"
    print(
        f"review: {cost.seconds:.2f} s, {cost.per(start).seconds:.0f} × --version, "
        f"{cost.memory / 1024:.0f} MB. Target of {MOST_SECONDS} s: {verdict}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
