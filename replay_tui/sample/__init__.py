"""The sample project: three weeks of two agents' work on a small shop.

Its transcripts are scripted. Everything on its screens is computed from them, through the same
API as for any other project.
"""

import tempfile
from datetime import timedelta
from pathlib import Path

from replay_tui.api.errors import InputError
from replay_tui.api.project import Project
from replay_tui.sample import owner
from replay_tui.sample.scripted import Script
from replay_tui.sample.story import tell_story
from replay_tui.sample.writing import write_files, write_repository

_MARKER = ".nooa/sample"
_CANDIDATE_FILE = "candidate.toml"
_CANDIDATE = """\
# Would we have missed anything by waiting for five failures instead of three?
[config.tool_failure]
params = { min_count = 5 }
"""


def is_sample(root: Path) -> bool:
    return (root / _MARKER).exists()


def sample_candidate(root: Path) -> Path | None:
    path = root / _CANDIDATE_FILE
    return path if is_sample(root) and path.exists() else None


def write_sample(folder: Path) -> Project:
    """Write the sample project, and give it with its clock set to the evening of its last run."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder. Give a new one for the sample.")
    folder.mkdir(parents=True, exist_ok=True)
    project, story = Project(folder), tell_story()
    for name, started_at, script in story.runs:
        project = project.at(started_at.replace(hour=18, minute=0))
        _import(project, script)
        owner.record_fixes(project, script.id, name)
        project.loop.run()
        project = project.at(project.now() + timedelta(minutes=20))
        owner.review_queue(project)
    owner.triage_fixes(project)
    write_repository(folder, story.main, story.worktrees)
    owner.dismiss_recorded_commit(project)
    write_files(folder, {_CANDIDATE_FILE: _CANDIDATE, _MARKER: ""})
    return project


def _import(project: Project, script: Script) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        transcript = Path(scratch, "session.jsonl")
        transcript.write_text(script.transcript())
        project.import_transcripts(transcript)
