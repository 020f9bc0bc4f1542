"""How long `review` takes on a range of your own. Nothing is written but the project's cache.

python benchmarks/review_speed.py CLONE RANGE

CLONE has its transcripts imported.
"""

import sys

from harness.costs import OURS, compile_product, cost_of, median_of
from harness.wording import verdict

from replay_tui import Project

ROUNDS = 5
MOST_SECONDS = 5


def main(root: str, range_text: str) -> None:
    compile_product()
    review = Project(root).review(range_text)  # This also fills the caches.
    print(f"{len(review.files):,} files, {review.added:,} added lines")
    commands = [*OURS, "--version"], [*OURS, "review", "--", range_text]
    # They alternate, since a shared machine's speed drifts.
    rounds = [[cost_of(command, root) for command in commands] for _ in range(ROUNDS)]
    start, cost = map(median_of, zip(*rounds, strict=True))
    print(
        f"review: {cost.seconds:.2f} s, {cost.per(start).seconds:.0f} × --version, "
        f"{cost.memory / 1024:.0f} MB. "
        f"Target of {MOST_SECONDS} s: {verdict(cost.seconds, MOST_SECONDS)}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
