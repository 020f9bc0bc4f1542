"""Listing, searching and patching, and the partial repair that is kept."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from replay_tui.core.execution.sandbox import why_no_sandbox
from replay_tui.rescue.files.guards import Refused
from replay_tui.rescue.files.patching import patched_files
from tests.rescue.support import RIGHT, WRONG, call, write
from tests.support import git

FLAGS = ["--no-sandbox"] if why_no_sandbox() else []
KEY = "ghp_" + "k3stRel9" * 4 + "Ab1c"
RENAME = "diff --git a/run.sh b/bin/go.sh\nrename from run.sh\nrename to bin/go.sh\n"


def patched(content, *hunk):
    patch = "\n".join(["--- a/f", "+++ b/f", "@@ -1 +1 @@", *hunk, ""])
    return patched_files(patch, lambda _: content)["f"]


def test_the_model_lists_and_searches_through_the_guards(repository, model, rescue, root, tmp_path):
    (tmp_path / "outside.txt").write_text("needle outside\n")
    (root / "out.txt").symlink_to(tmp_path / "outside.txt")
    (root / "alias.txt").symlink_to(".env")
    files = {f"many/{n:03}.txt": "hay\n" for n in range(320)}
    files |= {".env": "needle\n", "z/deep.py": f"x = 1\nneedle = '{KEY}'\n"}
    repository(files)
    calls = [
        write("needle = 2\n", "new.py"),
        call("list_files"),
        call("list_files", start=301),
        call("list_files", glob="*.py"),
        call("search_files", regex="need.e"),
        call("search_files", regex=KEY[:9]),
        call("search_files", regex="hay", glob="many/"),
        call("search_files", regex="("),
    ]
    model.agent = [*calls, 400]
    rescue()
    _, first, rest, python, needles, key, hay, invalid = model.tool_answers()
    assert ("start=301" in first, "z/deep.py" in first, "z/deep.py" in rest) == (True, False, True)
    assert not any(name in first + rest for name in (".env", "alias.txt", "out.txt"))
    assert python.split() == ["calc.py", "new.py", "test_calc.py", "z/deep.py"]
    assert needles.splitlines() == ["new.py:1: needle = 2", "z/deep.py:2: needle = '[REDACTED]'"]
    assert (key, len(hay.splitlines())) == ("No line matches.", 101)
    assert "not a regular expression" in invalid


def test_a_drifted_patch_and_a_renamed_script_are_committed(repository, model, rescue, root):
    (root / "run.sh").touch(0o755)
    repository({"run.sh": "#!/bin/sh\n"})
    drifted = (
        "--- a/calc.py\n+++ b/calc.py\n@@ -1,5 +1,5 @@\n def add(a, b):\n-    return a - b\n"
        "+    return a + b\n \n \n def twice(a):\n"
    )
    model.agent = [call("apply_patch", patch=each) for each in (drifted, RENAME)] + ["Done."]
    branch = rescue().branch
    assert git("show", f"{branch}:calc.py") == RIGHT
    assert git("ls-tree", branch, "bin/go.sh").startswith("100755")


@given(st.sets(st.integers(0, 8), min_size=1, max_size=2), st.sets(st.integers(0, 8), max_size=3))
def test_a_drifted_hunk_is_merged_as_git_merges_it(tmp_path, changed, drifted):
    def text(marked, mark):
        return "".join(f"line {n}{mark * (n in marked)}\n" for n in range(9))

    sides = {"now": text(drifted, "?"), "base": text((), ""), "wanted": text(changed, "!")}
    for name, content in sides.items():
        (tmp_path / name).write_text(content)
    merge = ["git", "merge-file", "--stdout", *sides]
    by_git = subprocess.run(merge, cwd=tmp_path, capture_output=True, text=True)
    hunk = [f"-line {n}\n+line {n}!" if n in changed else f" line {n}" for n in range(9)]
    if by_git.returncode:
        with pytest.raises(Refused, match="does not apply"):
            patched(sides["now"], *hunk)
    else:
        assert patched(sides["now"], *hunk) == by_git.stdout


def test_a_drifted_hunk_goes_only_where_it_fits_best():
    twins = "f\r\na\r\nb\r\nc\r\ng\r\na\r\nb\r\nc"
    assert patched(twins, " g", " a", "-b", "+B", " c", " ?") == twins[:-4] + "B\r\nc"
    with pytest.raises(Refused, match="does not apply"):
        patched(twins, " ?", " a", "-b", "+B", " c")


def test_the_best_partial_repair_is_kept_and_applies(repository, model, cli, root):
    wrong, half = (each.replace("2 * a", "3 * a").replace("\n", "\r\n") for each in (WRONG, RIGHT))
    (root / "run.sh").touch(0o755)
    repository({"calc.py": wrong.rstrip(), "run.sh": "#!/bin/sh\n"}, max_iterations=2)
    model.agent = [write(half), call("apply_patch", patch=RENAME), "Done.", write("x = 1\n"), "No."]
    ran = cli("rescue", *FLAGS)
    assert (ran.code, "1 more test passes, and 1 test failed" in ran.out) == (1, True)
    command = ran.out.partition("with: replay-tui ")[2].partition(" | git apply")[0]
    subprocess.run(["git", "apply"], input=cli(*command.split()).out.encode(), check=True)
    assert (root / "calc.py").read_bytes() == half.encode()
    assert (root / "bin/go.sh").stat().st_mode & 0o100


def test_an_untested_change_is_kept_when_the_model_fails(repository, model, rescue, cli):
    repository()
    model.agent = [write(RIGHT), 400]
    result = rescue()
    assert (result.outcome, result.partial_summary) == ("model_error", "It was not tested.")
    assert cli.json("rescue", "--patch", "last")["patch"] == result.partial_patch
    model.agent = [400]
    assert rescue().partial_patch == ""
    assert "kept no partial repair" in cli.error("rescue", "--patch", "last")[2]
