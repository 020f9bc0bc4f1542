"""How often `impact --patch` undoes an edit whose added lines all stand.

python benchmarks/undo_accuracy.py CLONE [COUNT [SEED]]

CLONE has its transcripts imported, and is only read. A line stands if `blame` gives it to the edit
in the working tree. Blank lines, white space and lines that the edit also removed do not count.
An edit is undone if its patch has no conflict, `git apply` accepts it, and the files then have
that many fewer of each standing line. Edits of which only some lines stand are measured apart.
"""

import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from replay_tui import Project
from replay_tui.core.effects.actions import read_actions
from replay_tui.core.model.edits import ChangedLines
from replay_tui.core.store.store import Store


def bare(lines: list[str]) -> Counter[str]:
    return Counter(filter(None, ("".join(line.split()) for line in lines)))


def git(root: Path, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    command = ["git", *arguments]
    return subprocess.run(
        command, cwd=root, input=stdin, capture_output=True, text=True, errors="surrogateescape"
    )


def standing_lines(project: Project) -> dict[str, dict[str, list[str]]]:
    """Give the text of each step's lines in the working tree, by file."""
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path in git(project.root, "grep", "-Ilz", "").stdout.split("\0")[:-1]:
        for line in project.blame_lines(path).lines:
            if line.step and line.match != "reworded":
                found[line.step][path].append(line.text)
    return found


class Standing(NamedTuple):
    """The files in which an edit's lines stand, and those of its added lines that do."""

    paths: list[str]
    lines: Counter[str]
    is_whole: bool


def standing_edits(project: Project) -> dict[str, Standing]:
    store, found = Store(project.root), {}
    with read_actions(store, store.graph()) as actions:
        for step, files in sorted(standing_lines(project).items()):
            changes = [ChangedLines.of(edit) for edit in actions.of(actions.graph[step]).edits]
            added = bare([line for change in changes for line in change.added])
            added -= bare([line for change in changes for line in change.removed])
            if standing := added & bare([line for lines in files.values() for line in lines]):
                found[step] = Standing(list(files), standing, standing == added)
    return found


def lines_in(root: Path, paths: list[str]) -> Counter[str]:
    files = (root / path for path in paths if (root / path).exists())
    return bare([line for file in files for line in file.read_text(errors="replace").split("\n")])


def outcome_of(root: Path, patch: str, paths: list[str], added: Counter[str]) -> str:
    """Apply a patch to a copy of the files, and count what it removed."""
    if git(root, "apply", "--check", stdin=patch).returncode:
        return "git apply refuses it"
    listing = git(root, "apply", "--numstat", "-z", stdin=patch).stdout.split("\0")[:-1]
    with tempfile.TemporaryDirectory() as folder:
        for path in {*paths, *(row.split("\t", 2)[2] for row in listing)}:
            if (root / path).exists():
                Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(root / path, Path(folder, path))
        git(Path(folder), "apply", stdin=patch).check_returncode()
        removed = lines_in(root, paths) - lines_in(Path(folder), paths)
    return "undone" if added <= removed else "some of its lines are left"


def measure(project: Project, sample: dict[str, Standing]) -> None:
    outcomes, seconds, widened = Counter[str](), [], 0
    for step, (paths, lines, _) in sample.items():
        began = time.process_time()
        undo = project.undo_patch(step)
        seconds.append(time.process_time() - began)
        conflict = next(iter(undo.conflicts.values()), "")
        outcome = conflict.partition(" (line")[0] or outcome_of(
            project.root, undo.patch, paths, lines
        )
        outcomes[outcome] += 1
        widened += bool(undo.dependents)
        if outcome != "undone":
            print(f"{step}: {outcome}", file=sys.stderr)
    for outcome, number in outcomes.most_common():
        print(f"{number / len(sample):7.1%} {number:5,}  {outcome}")
    print(f"  Patches that also undo a later edit: {widened:,}")
    print(f"  CPU time: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")


def main(root: Path, count: int = 300, seed: int = 1) -> None:
    project = Project(root)
    edits = standing_edits(project)
    for is_whole, which in ((True, "all"), (False, "only some")):
        steps = [step for step, standing in edits.items() if standing.is_whole == is_whole]
        sample = random.Random(seed).sample(steps, min(count, len(steps)))
        print(f"{len(sample):,} of the {len(steps):,} edits of whose added lines {which} stand:")
        if sample:
            measure(project, {step: edits[step] for step in sample})


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
