"""Keeps what this version stores and offers, for every later one to be tested against.

python -m tests.releases.record
"""

import contextlib
import json
import shutil
import tempfile
from pathlib import Path

from replay_tui import Project, __version__
from tests.importers.formats.examples import CART, EXAMPLES, lines
from tests.loop.support import candidate, eight_days, fail, run_pass, set_policy
from tests.releases.surface import GUARD, contents_of, copy_of, surface_on
from tests.support import NOW, day, session


def write_history(project):
    """A run of each format, a sub-agent, a late result, a forgotten run and steps from `add`."""
    Path("transcripts").mkdir()
    for name, example in EXAMPLES.items():
        Path("transcripts", f"{name}.json").write_text(example.text)
    delegating, leaking = session("delegating", cart=CART), session("leaking")
    with delegating.agent("Review", "Review the total.", "It is right."):
        delegating.read("cart.py")
    delegating.bash("make", "done")
    leaking.bash("cat notes", "not to be kept")
    Path("transcripts/leaking.json").write_text(lines(leaking.records))
    for records in (delegating.records[:-1], delegating.records):
        Path("transcripts/delegating.json").write_text(lines(records))
        project.import_transcripts("transcripts")
    project.forget(leaking.id, confirm=True)
    resumed = lines(record | {"sessionId": "resumed"} for record in leaking.records)
    Path("transcripts/resumed.json").write_text(resumed)
    project.add("Build", command="make dist", files=["cart.py"], tags=["release"], summary="Ünï")
    project.add("Publish", command="twine upload dist/*", after="Build")
    project.fix("Build", "Rebuild")
    project.triage.record("Rebuild", "redo", ["Publish"], note="After the rebuild.")


def write_judgements(project):
    """Passes, reviews, an adoption, a waiting finding, and audits, of which one is private."""
    set_policy(project, f"# Ours.\n[config.stuck_loop]\nenabled = false\n{GUARD}")
    eight_days(project)
    evening = project.at(day(8, 20))
    report = evening.loop.replay(candidate(min_count=5))
    report.save("report.json")
    evening.loop.adopt(report, by="a maintainer")
    fail(project, day(9), 5)
    run_pass(project, 9)
    seen = {"audit_id": "LOGIN", "event_type": "observation", "summary": "The login is flaky"}
    seen |= {"check": {"command": "pytest -k login", "exit_code": 1}, "environment": {"CI": "1"}}
    memory = project.at(day(10)).memory
    (first,) = memory.record([seen], evidence=[b"a log", b"\xff not text"])
    memory.record([seen | {"claim_level": "CONFIRMED", "supersedes": first.event_id}])
    private = {"audit_id": "OURS", "event_type": "observation", "visibility": "private"}
    memory.record([private], evidence=[b"a private log"])
    memory.export_packet("LOGIN", "packet.json")


def write_project(root):
    project = Project(root, now=day(11))
    write_judgements(project)
    write_history(project)
    project.blocks.extract("block.jsonl", with_evidence=True, source="shop")
    Path(".nooa/environment.toml").write_text('pass_variables = ["SHOP_KEY"]\n')
    Path("cart.py").write_text(CART)
    Path("torn.jsonl").write_text(EXAMPLES["codex"].text + "{torn\n")
    Path("candidate.toml").write_text(
        'step = "per-pass"\nconfig.tool_failure.params.min_count = 3\n'
    )


def record(release):
    with tempfile.TemporaryDirectory() as scratch:
        written, copy = Path(scratch, "shop"), Path(scratch, "copy/shop")
        written.mkdir()
        with contextlib.chdir(written):
            write_project(written)
        (written / ".nooa").rename(written / "store")
        left_out = shutil.ignore_patterns("cache", ".gitignore")
        shutil.copytree(written, release / "project", ignore=left_out)
        project = copy_of(release, copy)
        (release / "contents.json").write_text(json.dumps(contents_of(project.at(NOW))) + "\n")
        (release / "surface.txt").write_text("\n".join(sorted(surface_on(project))) + "\n")


if __name__ == "__main__":
    record(Path(__file__).with_name(__version__))
