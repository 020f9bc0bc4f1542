"""Compare the links that content gives with those that trailers and git's output give.

    python benchmarks/commit_accuracy.py PROJECT

PROJECT is a clone whose commits have `Entire-Checkpoint` trailers, with its runs imported.
"""

import sys
from collections import defaultdict

from harness.wording import share

from replay_tui import Project
from replay_tui.api.results.commits import Share


def shares_by_commit(project: Project) -> dict[str, dict[str, Share]]:
    shares: dict[str, dict[str, Share]] = defaultdict(dict)
    with project.snapshot()._commits() as commits:
        tops = [run.id for run in project.runs() if not run.parent]
        for run, links in commits.of_runs(tops).items():
            for link in links:
                shares[link.commit][run] = link.share
    return shares


def report(name: str, hits: int, total: int) -> None:
    print(f"{name}: {share(hits, total)}")


def compare(commits: list[dict[str, Share]], source: str) -> None:
    """Print the agreement on the commits for which `source` names a run."""
    judged = [runs for runs in commits if any(source in s.known_by for s in runs.values())]
    found = [[s for s in runs.values() if "content" in s.known_by] for runs in judged]
    links = [link for each in found for link in each]
    agreed = [link for link in links if source in link.known_by]
    largest = [max(each, key=lambda s: s.lines_added + s.lines_removed) for each in found if each]
    print(f"By {source}")
    report("  commits that content links too", len(largest), len(judged))
    report(
        "  of those, with the main run named",
        sum(source in s.known_by for s in largest),
        len(largest),
    )
    report("  content links whose run is named", len(agreed), len(links))
    lines = [sum(link.lines_added for link in each) for each in (agreed, links)]
    report("  linked lines whose run is named", *lines)


if __name__ == "__main__":
    linked = list(shares_by_commit(Project(sys.argv[1])).values())
    compare(linked, "trailer")
    compare(linked, "output")
