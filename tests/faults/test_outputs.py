"""Files that the user names: a failed write loses nothing, and what is not a file still works."""

import json
import os
import resource
import stat
import subprocess

import pytest

from tests.faults.support import capped
from tests.loop.support import eight_days
from tests.support import COMMAND, every_byte, process

WRITERS = [
    ["block", "extract"],
    ["loop", "replay", "--config", "candidate.toml"],
    ["memory", "export", "A"],
]


@pytest.fixture(params=WRITERS, ids=lambda words: " ".join(words[:2]))
def writer(request, project, root):
    """A command that lacks only the name of its output."""
    eight_days(project)
    project.memory.record([{"audit_id": "A", "event_type": "observation"}])
    (root / "candidate.toml").write_text("[config.tool_failure.params]\nmin_count = 5\n")
    (root / "out").mkdir()
    return [*request.param, "--now", "2026-03-01", "--out"]


@pytest.fixture
def content(writer, cli, root):
    assert cli(*writer, "plain").code == 0
    return (root / "plain").read_bytes()


@pytest.mark.parametrize("before", [{"file": b"the last good one"}, {}], ids=["old", "new"])
def test_a_full_disk_leaves_the_folder_as_it_was(writer, root, before):
    for name, data in before.items():
        (root / "out" / name).write_bytes(data)
    done = process(*writer, "out/file", preexec_fn=capped(resource.RLIMIT_FSIZE, 200))
    assert (done.returncode, "Cannot write out/file" in done.stderr) == (1, True)
    assert every_byte(root / "out") == before


def test_a_link_is_followed_and_the_file_keeps_its_mode(writer, content, cli, root):
    file = root / "out" / ("long" * 63)
    file.touch()
    file.chmod(0o640)
    (root / "link").symlink_to(file)
    assert cli(*writer, "link").code == 0
    assert (root / "link").is_symlink()
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (content, 0o640)


def test_a_named_pipe_is_written_to(writer, content, cli):
    os.mkfifo("pipe")
    with subprocess.Popen(["cat", "pipe"], stdout=subprocess.PIPE) as reader:
        assert cli(*writer, "pipe").code == 0
        assert reader.communicate()[0] == content
    assert stat.S_ISFIFO(os.lstat("pipe").st_mode)


def test_standard_output_is_written_to_when_it_is_a_pipe(writer, content):
    assert process(*writer, "/dev/stdout").stdout == content.decode()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_standard_output_is_added_to_when_it_is_a_file(writer, content, root, name):
    with (root / "log").open("wb", buffering=0) as log:
        log.write(b"before\n")
        subprocess.run([*COMMAND, *writer, name, "--json"], stdout=log, check=True)
    start, _, answer = (root / "log").read_bytes().partition(content)
    assert (start, json.loads(answer)["ok"]) == (b"before\n", True)


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can give a file away.")
def test_a_file_keeps_its_owner(project, root):
    (root / "theirs").touch()
    os.chown("theirs", 1234, 5678)
    project.blocks.extract("theirs")
    status = (root / "theirs").stat()
    assert (status.st_uid, status.st_gid, status.st_size > 0) == (1234, 5678, True)


def as_a_user(*arguments):
    """Run a command without root's right to ignore modes."""
    drop = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    return subprocess.run([*drop, *COMMAND, *arguments], capture_output=True, text=True)


def test_a_read_only_file_is_refused(root):
    (root / "kept").write_text("kept")
    (root / "kept").chmod(0o444)
    assert "Cannot write kept: Permission" in as_a_user("block", "extract", "--out", "kept").stderr
    assert (root / "kept").read_text() == "kept"


def test_a_file_in_a_read_only_folder_is_written_in_place(root):
    (root / "out").mkdir()
    (root / "out/file").touch()
    (root / "out").chmod(0o555)
    assert as_a_user("block", "extract", "--out", "out/file").returncode == 0
    assert json.loads((root / "out/file").read_text())["kind"] == "header"
