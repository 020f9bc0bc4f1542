"""How often `blame` is right on a real project, how much it answers, and how long it takes.

python benchmarks/blame_accuracy.py CLONE TABLE

CLONE has its transcripts imported, and is only read. TABLE has the tab-separated columns `path`,
`line` and `call`: a line at HEAD, and the `meta.callId` of the one call that added it, or `-` if
no call holds that text.
"""

import csv
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from harness.costs import OURS, cost_of, median_of
from harness.wording import share

from replay_tui import Project

ROUNDS = 5
LONG_FILE = 2_000
AGENT_TRAILERS = (
    r"^Entire-Checkpoint:",
    r"^Co-authored-by:.*(claude|codex|copilot|cursor|gemini)",
)


def git(root: Path, *arguments: str) -> str:
    identity = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid")
    command = ["git", *identity, *arguments]
    return subprocess.check_output(command, cwd=root, text=True, errors="replace")


def read_table(path: Path) -> dict[str, dict[int, str]]:
    calls: dict[str, dict[int, str]] = defaultdict(dict)
    with path.open(newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            calls[row["path"]][int(row["line"])] = row["call"]
    return calls


def accuracy(root: Path, calls: dict[str, dict[int, str]]) -> str:
    project, counts = Project(root), Counter[str]()
    call_of = {node.id: node.meta.get("callId") for node in project.nodes()}
    for path, expected in calls.items():
        lines = project.blame_lines(path).lines
        for number, call in expected.items():
            line = lines[number - 1]
            if call == "-":
                counts.update(others=1, exact=line.match == "exact", named=line.step is not None)
            else:
                counts.update(written=1, right=call_of.get(line.step or "") == call)
    return (
        f"{share(counts['right'], counts['written'])} written lines get their call; "
        f"{share(counts['exact'], counts['others'])} others are called exact, "
        f"and {counts['named']:,} get a step at all"
    )


def squashed(root: Path, copy: Path) -> Path:
    """Make a copy whose whole history is one commit, with the same store."""
    git(root, "clone", "--quiet", "--shared", ".", str(copy))
    commit = git(copy, "commit-tree", "-m", "Everything", "HEAD^{tree}").strip()
    git(copy, "checkout", "--quiet", "--detach", commit)
    shutil.copytree(root / ".nooa", copy / ".nooa")
    return copy


def coverage(root: Path, paths: list[str]) -> str:
    """Count the answers for all of today's lines whose commit says that an agent helped."""
    patterns = [f"--grep={trailer}" for trailer in AGENT_TRAILERS]
    by_agents = set(git(root, "log", "--format=%H", "-i", "-E", *patterns).split())
    project, counts = Project(root), Counter[str]()
    with_a_step = set()
    lines = [line for path in paths for line in project.blame_lines(path).lines]
    lines = [line for line in lines if line.commit in by_agents]
    for line in lines:
        counts[line.match or ("unsure" if line.candidates else "no step")] += 1
        with_a_step |= {line.commit} if line.step else set()
    recorded = [line for line in lines if line.commit in with_a_step]
    answered = sum(line.step is not None for line in lines)
    return (
        f"{share(answered, len(lines))} lines get a step ({dict(counts.most_common())}); "
        f"in the commits of which any line does, {share(answered, len(recorded))}"
    )


def speed(root: Path, path: str, size: int) -> str:
    ours, gits = (
        median_of(cost_of([*program, "blame", "--", path], str(root)) for _ in range(ROUNDS))
        for program in (OURS, ["git"])
    )
    return f"{path}, {size:,} lines: {ours.seconds:.2f} s, and git blame {gits.seconds:.2f} s"


def main(root: Path, table: Path) -> None:
    calls = read_table(table)
    print("As it is:", accuracy(root, calls))
    with tempfile.TemporaryDirectory() as folder:
        print("Squashed:", accuracy(squashed(root, Path(folder, "copy")), calls))
    counts = (row.rpartition(":") for row in git(root, "grep", "-I", "-c", "").splitlines())
    sizes = {path: int(count) for path, _, count in counts}
    print("In agent-made commits:", coverage(root, list(sizes)))
    for path in sorted(sizes, key=lambda path: abs(sizes[path] - LONG_FILE))[:3]:
        print(speed(root, path, sizes[path]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
