"""How right and how short the short answer of `impact` is on a real project, and how long it takes.

python benchmarks/impact_short_answer.py CLONE TABLE

CLONE has its transcripts imported, and is only read. TABLE comes from a type checker, and has the
tab-separated columns `call`, `name` and `uses`: the `meta.callId` of a call, a name that it
declared, and every use of that at HEAD as `PATH:LINE=CALL`, with `-` if the writer is not known.
"""

import csv
import json
import resource
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median

from harness.costs import OURS
from harness.wording import share

from replay_tui import Project

Writers = dict[str, str]
"""The call that wrote each use of a name, by `PATH:LINE`."""


def read_table(path: Path) -> dict[str, dict[str, Writers]]:
    names: dict[str, dict[str, Writers]] = defaultdict(dict)
    with path.open(newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            names[row["call"]][row["name"]] = dict(u.rsplit("=", 1) for u in row["uses"].split())
    return names


def clocks() -> dict[str, float]:
    """Read the clock, and the CPU time of all child processes, which a busy machine alters less."""
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {"Elapsed": time.perf_counter(), "CPU": used.ru_utime + used.ru_stime}


def timed(root: Path, *arguments: str) -> tuple[bytes, dict[str, float]]:
    start = clocks()
    output = subprocess.check_output([*OURS, *arguments], cwd=root)
    return output, {clock: end - start[clock] for clock, end in clocks().items()}


def main(root: Path, table: Path) -> None:
    steps = {node.meta.get("callId"): node for node in Project(root).nodes()}
    counts, lengths, graded, seconds, starts = Counter[str](), [], [], [], []
    for call, names in read_table(table).items():
        step = steps[call]
        output, took = timed(root, "impact", step.id, "--json")
        answer = json.loads(output)
        seconds.append(took)
        starts.append(timed(root, "--version")[1])
        lengths.append(len(answer["changes"]))
        graded.append(sum(each["grade"] != "order" for each in answer["impact"]))
        for name, writers in names.items():
            found = {f"{u['path']}:{u['line']}" for u in answer["uses"] if u["name"] == name}
            counts.update(right=len(found & writers.keys()), found=len(found), uses=len(writers))
        known = {steps[w] for own in names.values() for w in own.values() if w not in ("-", call)}
        later = {each.id for each in known if each.created_at > step.created_at}
        counts.update(dependents=len(later), listed=len(later.intersection(answer["changes"])))
    print(f"{len(seconds)} calls")
    print("Recall of uses:", share(counts["right"], counts["uses"]))
    print("Precision of uses:", share(counts["right"], counts["found"]))
    print("Dependent calls found in changes:", share(counts["listed"], counts["dependents"]))
    print(f"Length of changes: median {median(lengths):g}, most {max(lengths):,}")
    print(f"Steps graded above order: median {median(graded):g}, most {max(graded):,}")
    for clock in clocks():
        own, start = [each[clock] for each in seconds], median(each[clock] for each in starts)
        print(
            f"{clock} time of the whole process: median {median(own):.2f} s, worst "
            f"{max(own):.2f} s. The median is {median(own) / start:.1f} times that of --version."
        )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
