"""A disk, a folder or a neighbour that is not as it should be."""

import resource
import subprocess

import pytest

from replay_tui.core.execution.sandbox import why_no_sandbox
from tests.faults.support import capped, transcript
from tests.loop.support import eight_days
from tests.support import COMMAND, every_byte, process, write_lines
from tests.tui.support import explore, settle

WRITES = [["add", "one more"], ["import", "../new.jsonl"], ["loop", "run"]]


@pytest.mark.slow
@pytest.mark.parametrize("arguments", WRITES, ids=" ".join)
def test_a_write_that_runs_out_of_room_halfway_leaves_no_trace(project, root, arguments):
    eight_days(project)
    transcript(root)
    ledger = (root / ".nooa/ledger.jsonl").read_bytes()
    room = len(ledger) + 20 if arguments[0] == "loop" else 1000
    nodes = project.nodes()
    done = process(*arguments, preexec_fn=capped(resource.RLIMIT_FSIZE, room))
    assert (done.returncode, ".nooa/" in done.stderr, "Traceback" in done.stderr) == (
        1,
        True,
        False,
    )
    assert (project.nodes(), project.check()) == (nodes, [])
    assert (root / ".nooa/ledger.jsonl").read_bytes() == ledger
    assert process(*arguments).returncode == 0


@pytest.mark.skipif(why_no_sandbox() is not None, reason="needs bubblewrap to mount it read-only")
def test_a_read_only_store_can_be_read_and_says_why_it_cannot_be_written(project, root):
    project.import_transcripts(transcript(root, "old"))
    transcript(root)

    def read_only(*arguments):
        mounted = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", root, root, *COMMAND]
        return subprocess.run([*mounted, *arguments], capture_output=True, text=True)

    assert "old says 0" in read_only("search", "says").stdout
    assert read_only("check").returncode == 0
    for arguments in WRITES:
        done = read_only(*arguments)
        assert (done.returncode, "Read-only file system" in done.stderr) == (1, True)


def test_damaged_evidence_is_named_and_left_and_the_way_out_works(project, root, cli):
    project.import_transcripts(transcript(root, "old"))
    path = root / ".nooa/evidence.db"
    path.write_bytes(b"not a database, " * 100)
    before = every_byte(root / ".nooa")
    for arguments in (["search", "says"], ["import", transcript(root)]):
        code, _, message = cli.error(*arguments)
        assert (code, "evidence.db" in message, "Move it away" in message) == (1, True, True)
    assert every_byte(root / ".nooa") == before
    assert cli.json("show")["summary"]["steps"] == 1
    path.unlink()
    cli.json("import", root.parent / "old.jsonl")
    assert (project.check(), len(project.search("says"))) == ([], 1)


def test_missing_evidence_is_said_and_importing_restores_all_but_attachments(project, root, cli):
    path = transcript(root, "old")
    project.import_transcripts(path)
    project.memory.record([{"audit_id": "A-1", "event_type": "observation"}], evidence=[b"a log"])
    assert cli("check").err == ""
    (root / ".nooa/evidence.db").unlink()
    for arguments in (["search", "says"], ["impact", "last:1"]):
        assert "evidence.db is missing" in cli(*arguments).err
    assert "Restored the evidence of 1 step." in cli("import", path).out
    checked = cli("check")
    assert (checked.code, "A-1" in checked.err, cli("search", "says").err) == (0, True, "")


def test_a_ledger_line_that_a_newer_release_may_have_written_is_not_just_to_be_deleted(
    project, root
):
    (event,) = project.memory.record([{"audit_id": "A-1", "event_type": "observation"}])
    write_lines(root / ".nooa/ledger.jsonl", [event.to_json() | {"event_type": "annotation"}])
    assert "upgrade" in project.check()[0].message


def test_a_closed_standard_output_does_not_fail_a_write(project):
    done = subprocess.run(["sh", "-c", '"$@" >&-', "sh", *COMMAND, "add", "A"], capture_output=True)
    assert (done.returncode, done.stderr, len(project.nodes())) == (0, b"", 1)


@pytest.mark.slow
async def test_writers_an_import_and_an_open_explorer_at_once(project, root):
    project.add("first")
    commands = [["add", f"step {number}"] for number in range(4)]
    commands += [["import", transcript(root, name, 200)] for name in ("one", "one", "two")]
    async with explore(project) as pilot:
        writers = [
            subprocess.Popen([*COMMAND, *each], stdout=subprocess.DEVNULL) for each in commands
        ]
        while any(writer.poll() is None for writer in writers):
            await pilot.press("j")
        await settle(pilot)
        assert len(pilot.app.session.state.snapshot.nodes()) == 405
    assert ({writer.returncode for writer in writers}, project.check()) == ({0}, [])
