"""Real shapes of transcript that release 0.1.0 misread, each with its right answer."""

import json
import shlex
import shutil

import jq
import pytest

from tests.support import shared_table


def import_case(cli, case, tmp_path, monkeypatch):
    if (case / "ROOT").exists():
        monkeypatch.chdir(moved_home(case, tmp_path / "claude_config_dir", tmp_path))
        cli.json("import")
    elif (case / "1.jsonl").exists():
        for stage in ("1.jsonl", "2.jsonl"):
            cli.json("import", shutil.copyfile(case / stage, tmp_path / "growing.jsonl"))
    else:
        cli.json("import", case)


def moved_home(case, home, top):
    """Copy a home folder as if its project were under `top`, and give that project."""
    recorded = (case / "ROOT").read_text(encoding="utf-8").strip()
    root = top / recorded.lstrip("/")
    root.mkdir(parents=True)
    dashed_top = "".join(sign if sign.isalnum() else "-" for sign in str(top))
    for path in case.glob("projects/*/*.jsonl"):
        copy = home / "projects" / (dashed_top + path.parent.name) / path.name
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(path.read_text().replace(json.dumps(recorded), json.dumps(str(root))))
    return root


@pytest.mark.parametrize("row", shared_table("misread/expected.tsv"), ids=lambda row: row["case"])
def test_a_row_holds(cli, shared, tmp_path, monkeypatch, row):
    import_case(cli, shared / "misread" / row["case"], tmp_path, monkeypatch)
    answer = json.loads(cli(*shlex.split(row["command"])).out)
    assert jq.all(row["expected"], answer) == [True]
